package equations

import (
	"errors"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/field"
)

// Advection2D is u_t + Cx u_x + Cy u_y = 0 on the periodic square [-1, 1)², without its end points.
// The solution is exact: random sines, moved by (Cx, Cy) t.
type Advection2D struct {
	Cx, Cy  Range // Each within ±1000.
	MaxMode int   // The most periods that an initial sine has along an axis, 1 to 16.
	Sampling
}

// DefaultAdvection2D returns 100 frames of 32 × 32 points up to t = 2. With Points = 64 it is the data
// of the masked autoencoder's paper.
func DefaultAdvection2D() Advection2D {
	return Advection2D{Cx: Range{0.1, 2.5}, Cy: Range{0.1, 2.5}, MaxMode: 3, Sampling: cpuSampling2D}
}

// Validate reports every setting that is out of range.
func (e Advection2D) Validate() error {
	return errors.Join(e.Cx.validate("Cx", -1000, 1000), e.Cy.validate("Cy", -1000, 1000), validateMaxMode(e.MaxMode), e.validate(2, maxTime))
}

func (e Advection2D) miniature() Equation {
	e.Sampling = e.shrunk()
	return e
}

func (e Advection2D) recipe() recipe {
	r := recipe{name: "advection-2d", boundary: field.Periodic, grid: e.periodicGrid(2, -1, length2D), onDemand: true}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := drawSines(rng, 2, e.MaxMode)
		cx, cy := e.Cx.draw(rng), e.Cy.draw(rng)
		return coefficients{{"cx", cx}, {"cy", cy}}, exact(func(u []float32) { initial.evolve(u, r.grid, length2D, false, transport(cx, cy)) })
	}
	return r
}
