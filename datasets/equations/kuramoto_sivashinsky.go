package equations

import (
	"errors"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/datasets/equations/internal/spectral"
	"github.com/goursat-lab/goursat/field"
)

// KuramotoSivashinsky is u_t + u u_x + Nu u_xx + u_xxxx = 0 on the periodic domain [0, 64), without
// its end point. It starts from random sines.
//
// Short waves grow out of the long ones, and from about t = 30 the pattern is chaotic. Set Start to
// keep only that part. Chaos amplifies every error, so Tolerance bounds the error of a short
// stretch of time, not of the whole solution.
type KuramotoSivashinsky struct {
	Nu        Range   // 0 to 10.
	MaxMode   int     // The most periods that an initial sine has in the domain, 1 to 16.
	Tolerance float64 // The relative error that the solver aims for, 1e-10 to 0.1.
	Sampling
}

// DefaultKuramotoSivashinsky returns the data of the masked autoencoder's paper: 100 frames of 100
// points up to t = 100.
func DefaultKuramotoSivashinsky() KuramotoSivashinsky {
	return KuramotoSivashinsky{Nu: Range{0.75, 1.25}, MaxMode: 2, Tolerance: 1e-5, Sampling: Sampling{Frames: 100, Points: 100, End: 100}}
}

// Validate reports every setting that is out of range.
func (e KuramotoSivashinsky) Validate() error {
	return errors.Join(e.Nu.validate("Nu", 0, 10), validateMaxMode(e.MaxMode), validateTolerance(e.Tolerance), e.validate(1, maxTime))
}

func (e KuramotoSivashinsky) miniature() Equation {
	e.Sampling = e.shrunk()
	return e
}

func (e KuramotoSivashinsky) recipe() recipe {
	const length = 64
	r := recipe{name: "kuramoto-sivashinsky", boundary: field.Periodic, grid: e.periodicGrid(1, 0, length)}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := drawSines(rng, 1, e.MaxMode)
		nu := e.Nu.draw(rng)
		return coefficients{{"alpha", 1}, {"nu", nu}}, solvePeriodic(r.grid, "lower Nu or End, or raise Tolerance", spectral.Problem{
			Length:    length,
			Linear:    func(k, _ float64) complex128 { return complex(k*k*(nu-k*k), 0) },
			Nonlinear: convection(1, 0, nil),
			Initial:   initial.spectrum(1),
			Tolerance: e.Tolerance,
		})
	}
	return r
}
