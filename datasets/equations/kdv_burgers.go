package equations

import (
	"errors"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/datasets/equations/internal/spectral"
	"github.com/goursat-lab/goursat/field"
)

// KdVBurgers is u_t + Alpha u u_x - Beta u_xx + Gamma u_xxx = d(t, x) on the periodic domain
// [0, 16), without its end point. It starts from random sines, which are also the forcing d.
//
// The waves steepen; Beta rounds their fronts and Gamma breaks them into ripples. With both near
// zero the fronts are too sharp to resolve, which is an error: use [Burgers] for shocks.
type KdVBurgers struct {
	Alpha, Beta, Gamma Range   // Each within ±100; Beta is not negative.
	Forced             bool    // Otherwise d = 0.
	MaxMode            int     // The most periods that an initial sine has in the domain, 1 to 16.
	Tolerance          float64 // The relative error that the solver aims for, 1e-10 to 0.1.
	Sampling
}

// DefaultKdVBurgers returns the pretraining data of the masked autoencoder's paper: forced, with 250
// frames of 100 points up to t = 2.
func DefaultKdVBurgers() KdVBurgers {
	return KdVBurgers{
		Alpha: Range{0, 6}, Beta: Range{0.1, 0.4}, Gamma: Range{0, 1},
		Forced: true, MaxMode: 2, Tolerance: 1e-5, Sampling: paperSampling1D,
	}
}

// Validate reports every setting that is out of range.
func (e KdVBurgers) Validate() error {
	return errors.Join(
		e.Alpha.validate("Alpha", -100, 100), e.Beta.validate("Beta", 0, 100), e.Gamma.validate("Gamma", -100, 100),
		validateMaxMode(e.MaxMode), validateTolerance(e.Tolerance), e.validate(1, maxTime))
}

func (e KdVBurgers) miniature() Equation {
	e.Sampling = e.shrunk()
	return e
}

func (e KdVBurgers) recipe() recipe {
	r := recipe{name: "kdv-burgers", boundary: field.Periodic, grid: e.periodicGrid(1, 0, length1D)}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := drawSines(rng, 1, e.MaxMode)
		alpha, beta, gamma := e.Alpha.draw(rng), e.Beta.draw(rng), e.Gamma.draw(rng)
		return coefficients{{"alpha", alpha}, {"beta", beta}, {"gamma", gamma}},
			solvePeriodic(r.grid, "raise Beta or Tolerance, or lower Alpha", e.problem(initial, alpha, beta, gamma))
	}
	return r
}

func (e KdVBurgers) problem(initial sines, alpha, beta, gamma float64) spectral.Problem {
	return spectral.Problem{
		Length:    length1D,
		Linear:    func(k, _ float64) complex128 { return complex(-beta*k*k, gamma*k*k*k) },
		Nonlinear: convection(alpha, 0, initial.when(e.Forced)),
		Initial:   initial.spectrum(1),
		Tolerance: e.Tolerance,
	}
}
