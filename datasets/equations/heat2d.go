package equations

import (
	"errors"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/field"
)

// Heat2D is u_t = Nu ∇²u on the periodic square [-1, 1)², without its end points. The solution is
// exact: random sines, each fading at its own rate.
type Heat2D struct {
	Nu      Range // 0 to 100.
	MaxMode int   // The most periods that an initial sine has along an axis, 1 to 16.
	Sampling
}

// DefaultHeat2D returns 100 frames of 32 × 32 points up to t = 2. With Points = 64 it is the data
// of the masked autoencoder's paper.
func DefaultHeat2D() Heat2D {
	return Heat2D{Nu: Range{0.002, 0.02}, MaxMode: 3, Sampling: cpuSampling2D}
}

// Validate reports every setting that is out of range.
func (e Heat2D) Validate() error {
	return errors.Join(e.Nu.validate("Nu", 0, 100), validateMaxMode(e.MaxMode), e.validate(2, maxTime))
}

func (e Heat2D) miniature() Equation {
	e.Sampling = e.shrunk()
	return e
}

func (e Heat2D) recipe() recipe {
	r := recipe{name: "heat-2d", boundary: field.Periodic, grid: e.periodicGrid(2, -1, length2D), onDemand: true}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := drawSines(rng, 2, e.MaxMode)
		nu := e.Nu.draw(rng)
		return coefficients{{"nu", nu}}, exact(func(u []float32) { initial.evolve(u, r.grid, length2D, false, diffusion(nu)) })
	}
	return r
}
