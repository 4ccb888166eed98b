package npde

import (
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/internal/nn"
)

// sense takes h [rows, Latent], one-hot channels and observed values [rows, 1]. It returns the residual,
// the loss and its slope, all [rows, 1], and each prediction's gradient in its h.
func (n network) sense(s nn.Scope, in []*Node) []*Node {
	h, channel, observed := in[0], in[1], in[2]
	predicted := ReduceAndKeep(Mul(n.decode(s, h, inPlace), channel), ReduceSum, 1)
	loss := n.misfit(predicted, observed)
	return []*Node{Sub(predicted, observed), loss, Gradient(ReduceAllSum(loss), predicted)[0], Gradient(ReduceAllSum(predicted), h)[0]}
}

// compare holds the field that the codes stand for against the observations.
func (e *evaluator) compare(codes []float32, o observations) (comparison, error) {
	s, err := e.states(codes)
	if err != nil {
		return comparison{}, err
	}
	var all [4][]float32
	for from := 0; from < len(o.sites); from += chunk {
		to := min(from+chunk, len(o.sites))
		out, err := e.run("sense", e.sense,
			padded(s.at(o.sites[from:to], 0), e.Latent), padded(o.channel[from*e.channels:to*e.channels], e.channels), padded(o.values[from:to], 1))
		if err != nil {
			return comparison{}, err
		}
		for k := range all {
			all[k] = append(all[k], out[k][:len(out[k])/chunk*(to-from)]...)
		}
	}
	return comparison{
		nn.Convert[float64](all[0]), nn.Convert[float64](all[1]), nn.Convert[float64](all[2]),
		func() (*mat.Dense, error) { return e.jacobian(codes, s, o.sites, all[3]) },
	}, nil
}

// jacobian returns the derivative [sites, Latent] of each prediction in its window's code, given its
// gradient in h. Windows are independent, so nudging one element of every code at once gives a whole
// column of the smooth solver's derivative by a finite difference.
func (e *evaluator) jacobian(codes []float32, base states, sites []site, gradients []float32) (*mat.Dense, error) {
	const nudge = 2e-3 // Between float32's noise and the solver's curvature, for codes of order 1.
	d, blas := e.Latent, blas32.Implementation()
	jacobian, before := mat.NewDense(len(sites), d, nil), base.at(sites, 0)
	group := min(d, max(1, 128/e.windows)) // Columns per solve: a batch that stays in cache.
	for first := 0; first < d; first += group {
		nudged, columns := slices.Repeat(codes, group), min(group, d-first)
		for k := range columns {
			for b := range e.windows {
				nudged[(k*e.windows+b)*d+first+k] += nudge
			}
		}
		s, err := e.states(nudged)
		if err != nil {
			return nil, err
		}
		for k := range columns {
			change := s.at(sites, k)
			blas.Saxpy(len(change), -1, before, 1, change, 1)
			for i := range sites {
				jacobian.Set(i, first+k, float64(blas.Sdot(d, gradients[i*d:], 1, change[i*d:], 1))/nudge)
			}
		}
	}
	return jacobian, nil
}
