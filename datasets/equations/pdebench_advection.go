package equations

import (
	"errors"
	"math/rand/v2"
)

// PDEBenchAdvection is u_t + Speed u_x = 0 on the periodic domain [0, 1), solved exactly.
//
// Initial conditions have the distribution of PDEBench's, though not its samples: a constant plus
// one or two sine waves. One in ten is folded by an absolute value, and one in ten is windowed.
type PDEBenchAdvection struct {
	Speed float64 // PDEBench's beta, -1000 to 1000.
	PDEBenchCut
}

// DefaultPDEBenchAdvection returns speed 0.4, with 100 frames up to t = 1.98 of 128 points in x < 0.25.
func DefaultPDEBenchAdvection() PDEBenchAdvection {
	return PDEBenchAdvection{Speed: 0.4, PDEBenchCut: defaultCut()}
}

// Validate reports every setting that is out of range.
func (e PDEBenchAdvection) Validate() error {
	return errors.Join(inRange("Speed", e.Speed, -1000, 1000), e.validate())
}

func (e PDEBenchAdvection) miniature() Equation {
	e.PDEBenchCut = e.shrunk()
	return e
}

func (e PDEBenchAdvection) recipe() recipe {
	grid := e.grid()
	r := recipe{name: "pdebench-advection", boundary: e.boundary(), grid: grid, onDemand: true, probes: profileProbes}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		p := drawProfile(rng)
		return coefficients{{"c", e.Speed}}, exact(func(u []float32) {
			for i, t := range grid[0].Coords {
				for j, x := range grid[1].Coords {
					u[i*e.Points+j] = float32(p.at(x - e.Speed*t))
				}
			}
		})
	}
	return r
}
