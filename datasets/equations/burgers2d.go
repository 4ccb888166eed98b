package equations

import (
	"errors"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/datasets/equations/internal/spectral"
	"github.com/goursat-lab/goursat/field"
)

// Burgers2D is u_t + u (Cx u_x + Cy u_y) = Nu ∇²u, for a scalar u on the periodic square [-1, 1)²,
// without its end points. It starts from random sines, which steepen into fronts and then fade.
//
// The fronts are narrower than the spacing of 32 or 64 points. The solver's own grid resolves them.
type Burgers2D struct {
	Nu        Range   // 0.0001 to 100.
	Cx, Cy    Range   // Each within ±100.
	MaxMode   int     // The most periods that an initial sine has along an axis, 1 to 16.
	Tolerance float64 // The relative error that the solver aims for, 1e-10 to 0.1.
	Sampling
}

// DefaultBurgers2D returns 100 frames of 32 × 32 points up to t = 2. With Points = 64 it is the data
// of the masked autoencoder's paper.
func DefaultBurgers2D() Burgers2D {
	return Burgers2D{Nu: Range{0.0075, 0.015}, Cx: Range{0.5, 1}, Cy: Range{0.5, 1}, MaxMode: 3, Tolerance: 5e-3, Sampling: cpuSampling2D}
}

// Validate reports every setting that is out of range.
func (e Burgers2D) Validate() error {
	return errors.Join(
		e.Nu.validate("Nu", 1e-4, 100), e.Cx.validate("Cx", -100, 100), e.Cy.validate("Cy", -100, 100),
		validateMaxMode(e.MaxMode), validateTolerance(e.Tolerance), e.validate(2, maxTime))
}

func (e Burgers2D) miniature() Equation {
	e.Sampling, e.Tolerance = e.shrunk(), 0.02
	return e
}

func (e Burgers2D) recipe() recipe {
	r := recipe{name: "burgers-2d", boundary: field.Periodic, grid: e.periodicGrid(2, -1, length2D)}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := drawSines(rng, 2, e.MaxMode)
		nu, cx, cy := e.Nu.draw(rng), e.Cx.draw(rng), e.Cy.draw(rng)
		return coefficients{{"nu", nu}, {"cx", cx}, {"cy", cy}},
			solvePeriodic(r.grid, "raise Nu or Tolerance, or lower Cx and Cy", e.problem(initial, nu, cx, cy))
	}
	return r
}

func (e Burgers2D) problem(initial sines, nu, cx, cy float64) spectral.Problem {
	return spectral.Problem{
		Length: length2D, Linear: diffusion(nu), Nonlinear: convection(cx, cy, nil),
		Initial: initial.spectrum(2), Tolerance: e.Tolerance,
	}
}
