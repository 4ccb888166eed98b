package equations

import (
	"errors"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/field"
)

// Advection is u_t + C u_x = 0 on the periodic domain [0, 16), without its end point. The solution
// is exact: random sines, moved by C t.
type Advection struct {
	C       Range // Within ±1000.
	MaxMode int   // The most periods that an initial sine has in the domain, 1 to 16.
	Sampling
}

// DefaultAdvection returns the data of the masked autoencoder's paper: 250 frames of 100 points up to
// t = 2.
func DefaultAdvection() Advection {
	return Advection{C: Range{0.1, 5}, MaxMode: 2, Sampling: paperSampling1D}
}

// Validate reports every setting that is out of range.
func (e Advection) Validate() error {
	return errors.Join(e.C.validate("C", -1000, 1000), validateMaxMode(e.MaxMode), e.validate(1, maxTime))
}

func (e Advection) miniature() Equation {
	e.Sampling = e.shrunk()
	return e
}

func (e Advection) recipe() recipe {
	r := recipe{name: "advection", boundary: field.Periodic, grid: e.periodicGrid(1, 0, length1D), onDemand: true}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := drawSines(rng, 1, e.MaxMode)
		c := e.C.draw(rng)
		return coefficients{{"c", c}}, exact(func(u []float32) { initial.evolve(u, r.grid, length1D, false, transport(c, 0)) })
	}
	return r
}
