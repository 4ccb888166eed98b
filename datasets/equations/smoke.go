package equations

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/datasets/equations/internal/staggered"
	"github.com/goursat-lab/goursat/field"
)

// Smoke is a density ρ that lifts an incompressible flow v in the closed box [0, 32]²:
//
//	ρ_t + v·∇ρ = 0,   v_t + v·∇v = -∇p + Nu ∇²v + (0, Buoyancy ρ),   ∇·v = 0.
//
// The channels are density, vx and vy, at the centres of Points × Points cells, so no point lies on
// a wall. The flow starts at rest, and ρ as the absolute value of a smooth random field.
//
// The scheme is that of PDEArena's data: semi-Lagrangian, of first order, and on the grid that is
// recorded. Its numerical diffusion shapes the flow, so Points and Step change the solution, and the
// total density is not conserved.
type Smoke struct {
	Buoyancy Range   // Within ±10.
	Nu       Range   // 0 to 1.
	Step     float64 // The longest time step, 0.01 to 10.
	Sampling
}

// DefaultSmoke returns 56 frames of 32 × 32 cells, from t = 12 to 94.5. With Points = 128 it is the
// data of the masked autoencoder's paper.
func DefaultSmoke() Smoke {
	return Smoke{
		Buoyancy: Range{0.2, 0.5}, Nu: Range{0.01, 0.01}, Step: 1.5,
		Sampling: Sampling{Frames: 56, Points: 32, Start: 12, End: 94.5},
	}
}

// Validate reports every setting that is out of range.
func (e Smoke) Validate() error {
	var coarse error
	if e.Points >= 2 && e.Points < 4 {
		coarse = fmt.Errorf("equations: Points is %d, want 4 or more, since smoke is solved on that grid", e.Points)
	}
	return errors.Join(
		e.Buoyancy.validate("Buoyancy", -10, 10), e.Nu.validate("Nu", 0, 1), inRange("Step", e.Step, 0.01, 10),
		coarse, e.validate(2, maxTime))
}

func (e Smoke) miniature() Equation {
	e.Sampling = e.shrunk()
	return e
}

const smokeBox = 32

func (e Smoke) recipe() recipe {
	half := smokeBox / 2 / float64(e.Points)
	r := recipe{
		name: "smoke", boundary: field.Wall, grid: e.grid(2, half, smokeBox-half),
		channels: []field.Channel{{Name: "density"}, {Name: "vx"}, {Name: "vy"}},
	}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		// Beyond mode 4 these amplitudes are lost in float32.
		noise := drawNoise(rng, 4, func(m float64) float64 { return math.Pow(m, -12) })
		buoyancy, nu := e.Buoyancy.draw(rng), e.Nu.draw(rng)
		return coefficients{{"buoyancy", buoyancy}, {"nu", nu}}, func(ctx context.Context, u []float32) error {
			return e.solve(ctx, e.fill(noise, r.grid[1:]), r.grid[0].Coords, buoyancy, nu, u)
		}
	}
	return r
}

// fill returns a box whose density is the absolute value of the noise, scaled to unit variance.
func (e Smoke) fill(noise sines, space field.Grid) *staggered.Box {
	var variance float64
	for _, w := range noise {
		variance += (real(w.amplitude)*real(w.amplitude) + imag(w.amplitude)*imag(w.amplitude)) / 2
	}
	box := staggered.NewBox(e.Points, smokeBox)
	noise.tabulate(space, smokeBox).addTo(box.Density.Values, func(w sine) complex128 {
		// The table measures from the first centre, half a cell from the corner.
		return w.amplitude * cmplx.Rect(1/math.Sqrt(variance), math.Pi*float64(w.x+w.y)/float64(e.Points))
	})
	for i, v := range box.Density.Values {
		box.Density.Values[i] = math.Abs(v)
	}
	return box
}

func (e Smoke) solve(ctx context.Context, box *staggered.Box, times []float64, buoyancy, nu float64, u []float32) error {
	now := 0.0
	for _, t := range times {
		steps := math.Ceil((t - now) / e.Step * (1 - 1e-9))
		for range int(steps) {
			if err := ctx.Err(); err != nil {
				return err
			}
			box.Step((t-now)/steps, nu, buoyancy)
		}
		for i, density := range box.Density.Values {
			vx, vy := box.Velocity(i/e.Points, i%e.Points)
			u[0], u[1], u[2] = float32(density), float32(vx), float32(vy)
			u = u[3:]
		}
		now = t
	}
	return nil
}
