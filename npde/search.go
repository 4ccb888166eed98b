package npde

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/internal/progress"
)

// maxIterations bounds the search for codes; most end in under half as many.
const maxIterations = 40

// A comparison holds predictions against readings, with one entry per site.
type comparison struct {
	residual []float64 // Predicted minus observed, standardised.
	loss     []float64
	slope    []float64 // Of the loss, in the prediction.
	// jacobian returns the derivative of each prediction in its own window's code, [sites, latent].
	jacobian func() (*mat.Dense, error)
}

// A search finds the most probable codes given readings, by the Levenberg-Marquardt method.
//
// It minimises Σ loss / 2σ² + the prior's energy. The variance σ² follows the misfit down to a floor,
// so the first steps settle the large scales under a strong prior, and noisy readings are not chased.
type search struct {
	prior   prior
	sites   []site // Sorted by window.
	floor   float64
	compare func(codes []float64) (comparison, error)
}

// found is the end of a search.
type found struct {
	codes     []float64
	misfit    []float64 // The mean loss at the start and after each iteration.
	residual  []float64 // At the end, per site.
	converged bool
}

func (s search) run(ctx context.Context) (found, error) {
	f := found{codes: slices.Clone(s.prior.mean)}
	now, err := s.compare(f.codes)
	if err != nil {
		return f, err
	}
	meter := progress.Start(ctx, "reconstructing", 0, 1) // The number of iterations is not known beforehand.
	defer meter.Finish()
	precision, damping := s.prior.precision(), 0.0
	f.misfit = append(f.misfit, s.mean(now.loss))
	for iteration := 0; iteration < maxIterations && !f.converged; iteration++ {
		if err := ctx.Err(); err != nil {
			return f, err
		}
		variance := max(s.floor, 2*s.mean(now.loss))
		objective := func(c comparison, codes []float64) float64 { return s.sum(c.loss)/(2*variance) + s.prior.energy(codes) }
		before := objective(now, f.codes)
		if math.IsNaN(before) || math.IsInf(before, 0) {
			return f, errors.New("the loss is not finite; check the readings' units, and any custom loss")
		}
		hessian, gradient, err := s.linearise(now, f.codes, variance, precision)
		if err != nil {
			return f, err
		}
		// Raise the damping until a step gains. If none does, this is a minimum.
		f.converged = true
		for ; damping < 1e9; damping = max(4*damping, 1) {
			codes, ok := dampedStep(f.codes, gradient, hessian, precision, damping)
			if !ok {
				continue
			}
			next, err := s.compare(codes)
			if err != nil {
				return f, err
			}
			if gain := before - objective(next, codes); gain > 0 {
				settled := max(s.floor, 2*s.mean(next.loss)) > 0.95*variance
				f.codes, f.converged, now, damping = codes, settled && gain < 2e-3*before, next, damping/3
				break
			}
		}
		f.misfit = append(f.misfit, s.mean(now.loss))
	}
	meter.Step(1, nil)
	f.residual = now.residual
	return f, nil
}

// sum adds a value per site, counting each reading once.
func (s search) sum(values []float64) float64 {
	var sum float64
	for i, site := range s.sites {
		sum += site.share * values[i]
	}
	return sum
}

func (s search) mean(values []float64) float64 {
	return s.sum(values) / s.sum(slices.Repeat([]float64{1}, len(values)))
}

// linearise returns the readings' Gauss-Newton Hessian, and the gradient of the whole objective.
// A loss other than the square enters by reweighting.
func (s search) linearise(c comparison, codes []float64, variance float64, precision *mat.SymBandDense) (*mat.SymBandDense, []float64, error) {
	jacobian, err := c.jacobian()
	if err != nil {
		return nil, nil, err
	}
	d := s.prior.latent
	var pull mat.VecDense
	pull.MulVec(precision, mat.NewVecDense(len(codes), floats.SubTo(make([]float64, len(codes)), codes, s.prior.mean)))
	gradient, hessian := pull.RawVector().Data, mat.NewSymBandDense(len(codes), d-1, nil)
	first := 0
	for i, site := range s.sites {
		row, weight := jacobian.RawRowView(i), site.share/(2*variance)
		floats.AddScaled(gradient[site.window*d:][:d], weight*c.slope[i], row)
		curvature := 2.0
		if c.residual[i] != 0 {
			curvature = math.Abs(c.slope[i] / c.residual[i])
		}
		floats.Scale(math.Sqrt(weight*curvature), row)
		if i+1 == len(s.sites) || s.sites[i+1].window != site.window {
			addGram(hessian, site.window*d, jacobian.Slice(first, i+1, 0, d).(*mat.Dense))
			first = i + 1
		}
	}
	if norm := floats.Norm(gradient, 1); math.IsNaN(norm) || math.IsInf(norm, 0) {
		return nil, nil, errors.New("the gradient is not finite; check any custom network or loss for a root, logarithm or division at zero")
	}
	return hessian, gradient, nil
}

// dampedStep returns codes − (hessian + (1+damping) precision)⁻¹ gradient, if that can be solved.
func dampedStep(codes, gradient []float64, hessian, precision *mat.SymBandDense, damping float64) ([]float64, bool) {
	system, readings := precision.RawSymBand(), hessian.RawSymBand()
	system.Data = floats.ScaleTo(make([]float64, len(system.Data)), 1+damping, system.Data)
	for i := range system.N {
		floats.Add(system.Data[i*system.Stride:][:readings.K+1], readings.Data[i*readings.Stride:][:readings.K+1])
	}
	factor, ok := lapack64.Pbtrf(system)
	if !ok {
		return nil, false
	}
	step := slices.Clone(gradient)
	lapack64.Pbtrs(factor, blas64.General{Rows: len(step), Cols: 1, Stride: 1, Data: step})
	return floats.SubTo(step, codes, step), true
}
