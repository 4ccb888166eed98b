package equations

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/datasets/equations/internal/spectral"
	"github.com/goursat-lab/goursat/field"
)

// NavierStokes is the vorticity w of an incompressible flow v on the periodic square [0, 1)², without
// its end points:
//
//	w_t + v·∇w = Nu ∇²w + Amplitude (sin 2π(x+y) + cos 2π(x+y)),   v = (ψ_y, -ψ_x),   -∇²ψ = w.
//
// It starts from a Gaussian random field with a standard deviation of 0.185.
//
// No affordable grid resolves the default viscosities. A hyperviscosity therefore removes what
// reaches the solver's highest modes, which would otherwise pile up as noise. Finer grids agree at
// early times and on the large scales, and the smaller values of Nu leave almost no trace.
type NavierStokes struct {
	Nu        Range // 1e-12 to 1. Unlike other coefficients, its logarithm is uniform.
	Amplitude Range // Within ±10.
	// Resolution is the fewest points per axis of the solver, 16 to 2,048. It takes at least twice
	// Points, and keeps modes up to a third of its points.
	Resolution int
	Tolerance  float64 // The relative error that each time step aims for, 1e-10 to 0.1.
	Sampling
}

// DefaultNavierStokes returns 100 frames of 32 × 32 points up to t = 25. With Points = 64 it has the
// grid of the masked autoencoder's paper.
func DefaultNavierStokes() NavierStokes {
	return NavierStokes{
		Nu: Range{1e-9, 9e-6}, Amplitude: Range{0.001, 0.01},
		Resolution: 64, Tolerance: 1e-3, Sampling: Sampling{Frames: 100, Points: 32, End: 25},
	}
}

// Validate reports every setting that is out of range.
func (e NavierStokes) Validate() error {
	return errors.Join(
		e.Nu.validate("Nu", 1e-12, 1), e.Amplitude.validate("Amplitude", -10, 10),
		inRange("Resolution", e.Resolution, 16, 2048), validateTolerance(e.Tolerance), e.validate(2, maxTime))
}

func (e NavierStokes) miniature() Equation {
	e.Sampling = e.shrunk()
	e.Resolution = 16
	return e
}

func (e NavierStokes) recipe() recipe {
	r := recipe{name: "navier-stokes", boundary: field.Periodic, grid: e.periodicGrid(2, 0, 1), channels: []field.Channel{{Name: "vorticity"}}}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		nu := e.Nu.Min * math.Pow(e.Nu.Max/e.Nu.Min, rng.Float64())
		amplitude := e.Amplitude.draw(rng)
		return coefficients{{"nu", nu}, {"amplitude", amplitude}}, func(ctx context.Context, u []float32) error {
			initial := drawNoise(rng, e.highestMode(), func(m float64) float64 {
				return math.Sqrt2 * math.Pow(7, 1.5) * math.Pow(4*math.Pi*math.Pi*m*m+49, -1.25)
			})
			return solvePeriodic(r.grid, "lower Amplitude or End, or raise Tolerance", e.problem(initial, nu, amplitude))(ctx, u)
		}
	}
	return r
}

func (e NavierStokes) solverPoints() int { return max(e.Resolution, 2*e.Points) }

func (e NavierStokes) highestMode() int { return spectral.DealiasedMode(e.solverPoints()) }

func (e NavierStokes) problem(initial sines, nu, amplitude float64) spectral.Problem {
	cutoff := 2 * math.Pi * float64(e.highestMode())
	return spectral.Problem{
		Length: 1,
		Linear: func(kx, ky float64) complex128 {
			k2 := kx*kx + ky*ky
			return complex(-nu*k2-2*math.Pow(k2/(cutoff*cutoff), 8), 0)
		},
		Nonlinear: vorticityTransport(sines{{x: 1, y: 1, amplitude: complex(amplitude, -amplitude)}}),
		Initial:   initial.spectrum(2),
		Tolerance: e.Tolerance,
		MinPoints: e.solverPoints(),
		Fixed:     true,
	}
}

// vorticityTransport is the term -v·∇w + forcing. Basdevant's form of it takes four transforms:
// v·∇w = (∂xx - ∂yy)(vx vy) + ∂xy (vy² - vx²).
func vorticityTransport(forcing sines) func(*spectral.Grid) spectral.Term {
	return func(g *spectral.Grid) spectral.Term {
		a, b, other := g.NewValues(), g.NewValues(), spectral.NewSpectrum(2, g.K)
		return func(dst, w spectral.Spectrum, t float64) {
			for i, c := range w.V {
				kx, ky := g.Kx[i], g.Ky[i]
				inverse := 1 / max(kx*kx+ky*ky, 1) // Only the mean has |k| below 2π, and it moves nothing.
				dst.V[i], other.V[i] = c*complex(0, ky*inverse), c*complex(0, -kx*inverse)
			}
			g.Inverse(a, dst)
			g.Inverse(b, other)
			for i, vx := range a {
				vy := b[i]
				a[i], b[i] = vx*vy, vy*vy-vx*vx
			}
			g.Forward(dst, a)
			g.Forward(other, b)
			for i, c := range dst.V {
				kx, ky := g.Kx[i], g.Ky[i]
				dst.V[i] = complex(kx*kx-ky*ky, 0)*c + complex(kx*ky, 0)*other.V[i]
			}
			forcing.addTo(dst, t)
		}
	}
}
