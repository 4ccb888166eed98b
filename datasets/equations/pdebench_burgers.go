package equations

import (
	"errors"
	"math"
	"math/rand/v2"
)

// PDEBenchBurgers is u_t + u u_x = (Nu/π) u_xx on the periodic domain [0, 1), solved by the
// Cole-Hopf transform. The waves steepen into fronts, which drift at the mean of u and fade.
//
// With one seed, its samples start from the same initial conditions as those of [PDEBenchAdvection].
type PDEBenchBurgers struct {
	Nu float64 // As in PDEBench's file names, 0.001 to 10. The diffusivity is Nu/π.
	PDEBenchCut
}

// DefaultPDEBenchBurgers returns Nu = 0.01, with 100 frames up to t = 1.98 of 128 points in x < 0.25.
func DefaultPDEBenchBurgers() PDEBenchBurgers {
	return PDEBenchBurgers{Nu: 0.01, PDEBenchCut: defaultCut()}
}

// Validate reports every setting that is out of range.
func (e PDEBenchBurgers) Validate() error {
	// Below this Nu, the transform of a strong initial condition does not fit in float64.
	return errors.Join(inRange("Nu", e.Nu, 0.001, 10), e.validate())
}

func (e PDEBenchBurgers) miniature() Equation {
	e.PDEBenchCut = e.shrunk()
	return e
}

func (e PDEBenchBurgers) recipe() recipe {
	grid, solver := e.grid(), newColeHopf(e.Nu/math.Pi, e.Interval)
	r := recipe{name: "pdebench-burgers", boundary: e.boundary(), grid: grid, probes: profileProbes}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		p := drawProfile(rng)
		return coefficients{{"alpha", 1}, {"nu", e.Nu / math.Pi}}, exact(func(u []float32) { solver.solve(p.at, grid[1].Coords, u) })
	}
	return r
}
