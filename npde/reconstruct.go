package npde

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
)

// Reconstruct finds the most probable field given readings anywhere in the model's domain. The
// weights stay fixed, and only the windows' codes are fitted. The result is kept in the run store.
func (m *Model) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	r, err := r.Clean()
	if err != nil {
		return nil, err
	}
	o, err := m.eval.observe(r, m.eval.units)
	if err != nil {
		return nil, fmt.Errorf("npde: %w", err)
	}
	fit, err := m.reconstruct(ctx, r, o)
	if err != nil {
		return nil, fmt.Errorf("npde: reconstructing from %d readings: %w", len(r.Points), err)
	}
	return fit, nil
}

// searchState is what a stored search holds beside its codes.
type searchState struct {
	Misfit    []float64
	Converged bool
}

func (m *Model) reconstruct(ctx context.Context, r field.Readings, o observations) (*field.Reconstruction, error) {
	spec, err := m.searchSpec(r)
	if err != nil {
		return nil, err
	}
	result, err := store.Do(ctx, spec, func(*store.Run) (store.Artifact, error) {
		compare := func(codes []float64) (comparison, error) { return m.eval.compare(nn.Convert[float32](codes), o) }
		f, err := search{m.prior, o.sites, m.varianceFloor(), compare}.run(ctx)
		if err != nil {
			return store.Artifact{}, err
		}
		state, err := json.Marshal(searchState{f.misfit, f.converged})
		codes := store.Tensor{Shape: []int{m.prior.windows, m.prior.latent}, Data: nn.Convert[float32](f.codes)}
		return store.Artifact{Tensors: map[string]store.Tensor{codesName: codes}, State: state}, err
	})
	if err != nil {
		return nil, err
	}
	var state searchState
	if err := json.Unmarshal(result.State, &state); err != nil {
		return nil, err
	}
	channels := r.Channels
	if channels == nil {
		channels = m.state.Channels
	}
	fit, err := m.eval.reconstruction(result.Tensors[codesName].Data, channels)
	if err != nil {
		return nil, err
	}
	fit.Loss, fit.Converged = state.Misfit, state.Converged
	return fit, nil
}

// varianceFloor is the least variance that a reading is taken to have. The model's errors at nearby
// points are alike, so it is a few times their own.
func (m *Model) varianceFloor() float64 { return max(4*m.state.Misfit, 1e-6) }

func (m *Model) searchSpec(r field.Readings) (store.Spec, error) {
	e := m.eval
	code, err := nn.Fingerprint(func(s nn.Scope, in []*Node) []*Node {
		return append(e.sense(s, in[1:]), e.solve(s, in[0]))
	}, nn.Floats(e.windows, e.Latent), nn.Floats(chunk, e.Latent), nn.Floats(chunk, e.channels), nn.Floats(chunk, 1))
	if err != nil {
		return store.Spec{}, err
	}
	plain, err := searchProbe()
	// A run's key does not pin its weights: a forced training on a GPU gives others.
	var weights [][]float64
	for _, name := range slices.Sorted(maps.Keys(m.run.Tensors)) {
		weights = append(weights, nn.Convert[float64](m.run.Tensors[name].Data))
	}
	return store.Spec{
		Kind: "npde-codes", Version: 1, Config: struct{ VarianceFloor float64 }{m.varianceFloor()},
		Inputs: []string{m.run.Manifest.Key, store.HashValues(weights...), store.HashReadings(r)}, Code: code + "-" + plain,
	}, err
}

// observations are readings on a lattice, with one entry per site.
type observations struct {
	sites   []site    // Sorted by window.
	values  []float32 // Standardised.
	channel []float32 // One-hot, [sites, channels].
}

// observe places clean readings on the lattice.
func (n network) observe(r field.Readings, u []units) (observations, error) {
	var o observations
	if axes := len(r.Points[0].At); axes != 2 {
		return o, fmt.Errorf("the readings have %d coordinates, want 2: time, then space", axes)
	}
	if r.NumChannels() != n.channels {
		return o, fmt.Errorf("the readings have %d channel(s) and the model %d; list all of the model's in Readings.Channels", r.NumChannels(), n.channels)
	}
	for i, p := range r.Points {
		if err := n.check(p.At); err != nil {
			return o, fmt.Errorf("%w; convert the readings to the model's coordinates, or leave such ones out", err)
		}
		o.sites = n.appendSites(o.sites, i, p.At)
	}
	slices.SortStableFunc(o.sites, func(a, b site) int { return cmp.Compare(a.window, b.window) })
	o.channel = make([]float32, len(o.sites)*n.channels)
	for i, s := range o.sites {
		p := r.Points[s.point]
		o.values = append(o.values, u[p.Channel].standardise(p.Value))
		o.channel[i*n.channels+p.Channel] = 1
	}
	return o, nil
}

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
