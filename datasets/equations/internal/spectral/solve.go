package spectral

import (
	"context"
	"fmt"
	"math"
)

// A Problem is u_t = L u + N(u, t), with its initial condition at t = 0.
type Problem struct {
	Length    float64                         // The period of each axis.
	Linear    func(kx, ky float64) complex128 // The factor by which L multiplies exp(i k·x).
	Nonlinear func(g *Grid) Term              // Called for each grid that the solver moves to.
	Initial   Spectrum

	// Tolerance is the error to aim for, relative to the largest root mean square of u so far.
	Tolerance float64
	// MinPoints is the fewest points per axis that the solver may use.
	MinPoints int
	// Fixed keeps to MinPoints, with modes up to its DealiasedMode. Otherwise the grid follows the solution.
	Fixed bool
}

func (p Problem) wavenumber(mode int) float64 { return 2 * math.Pi * float64(mode) / p.Length }

const (
	maxSteps     = 1_000_000
	shortestStep = 1e-10 // As a share of the last time.
	largestValue = 1e30  // Well inside float32.

	stepShare = 0.5 // The share of the tolerance that the estimated error of one step may take.
)

// Solve calls frame with the solution at each of the times, which increase from 0 or later. The
// spectrum is valid during that call only.
func Solve(ctx context.Context, p Problem, times []float64, frame func(i int, u Spectrum)) error {
	end := times[len(times)-1]
	s, err := newSolver(p, end)
	if err != nil {
		return err
	}
	for i, until := range times {
		for s.t < until {
			if err := ctx.Err(); err != nil {
				return err
			}
			if s.steps++; s.step < shortestStep*end {
				return fmt.Errorf("the solution blows up, or stops being a number, at t = %.4g", s.t)
			} else if s.steps > maxSteps {
				return fmt.Errorf("%d steps reach only t = %.4g", maxSteps, s.t)
			}
			if err := s.advance(until); err != nil {
				return err
			}
		}
		frame(i, s.u)
	}
	return nil
}

// A solver chooses a stepper's grid and step as the solution evolves.
type solver struct {
	*stepper
	problem Problem
	level   int // The grid's place on the ladder.
	lowest  int // The lowest level that may be used.
	t, step float64
	steps   int
	scale   float64   // The largest norm so far.
	tails   []float64 // tails[r] is the squared norm of ring r and all beyond it.
}

func newSolver(p Problem, end float64) (*solver, error) {
	s := &solver{problem: p, step: end / 100}
	var err error
	if p.Fixed {
		s.stepper, err = newStepper(p, p.MinPoints, DealiasedMode(p.MinPoints), p.Initial, 0)
		return s, err
	}
	rings := make([]int, len(p.Initial.V))
	for i := range rings {
		rings[i] = p.Initial.ring(i)
	}
	s.measure(p.Initial, rings)
	if s.scale = math.Sqrt(s.tails[0]); !(s.scale < largestValue) {
		return nil, fmt.Errorf("the initial condition has size %g", s.scale)
	}
	s.lowest = lowestLevel(p)
	for s.level = s.lowest; !s.resolves(s.level, 1); s.level++ {
		if points(s.level) >= MaxPoints(p.Initial.Axes) {
			return nil, fmt.Errorf("the initial condition is too rough for %d points, or not periodic", points(s.level))
		}
	}
	s.stepper, err = newStepper(p, points(s.level), highestMode(s.level), p.Initial, 0)
	return s, err
}

// advance tries one step towards until. If that fails, it prepares a shorter step or a finer grid.
func (s *solver) advance(until float64) error {
	left := math.Ceil((until - s.t) / s.step * (1 - 1e-9))
	h := (until - s.t) / left
	estimate := s.try(s.t, h)
	s.measure(s.next, s.rings)
	norm := math.Sqrt(s.tails[0])
	excess := estimate / (stepShare*s.problem.Tolerance*max(s.scale, norm) + math.SmallestNonzeroFloat64)
	if math.IsNaN(excess + norm*0) { // An infinite norm counts too.
		s.step = h / 5
		return nil
	}
	suggested := h * min(max(0.85/math.Sqrt(math.Sqrt(excess)), 0.2), 4)
	if excess > 1 {
		s.step = suggested
		return nil
	}
	if norm > largestValue {
		return fmt.Errorf("the solution blows up at t = %.4g", s.t)
	}
	if !s.problem.Fixed && !s.resolves(s.level, 1) {
		if points(s.level) >= MaxPoints(s.u.Axes) {
			return fmt.Errorf("the solution gets too sharp for %d points, or blows up, at t = %.4g", points(s.level), s.t)
		}
		return s.moveTo(s.level + 1)
	}

	s.accept()
	s.scale = max(s.scale, norm)
	if s.t += h; left == 1 {
		s.t = until
	}
	// A new step needs new weights, so it changes between frames, or where that gains much.
	if left == 1 || suggested > 2*h {
		s.step = suggested
	}
	if s.level > s.lowest && s.resolves(s.level-1, 0.7) {
		return s.moveTo(s.level - 1)
	}
	return nil
}

func (s *solver) measure(u Spectrum, rings []int) {
	s.tails = append(s.tails[:0], make([]float64, u.K+1)...)
	for i, c := range u.V {
		s.tails[rings[i]] += squared(c)
	}
	for r := u.K; r > 0; r-- {
		s.tails[r-1] += s.tails[r]
	}
}

// resolves reports whether what was last measured has at most margin times the tolerance in a
// level's outer modes.
func (s *solver) resolves(level int, margin float64) bool {
	ring, allowed := firstOuterMode(level), margin*s.problem.Tolerance
	return ring >= len(s.tails) || s.tails[ring] <= allowed*allowed*max(s.scale*s.scale, s.tails[0])
}

func (s *solver) moveTo(level int) (err error) {
	s.level = level
	s.stepper, err = newStepper(s.problem, points(level), highestMode(level), s.u, s.t)
	return err
}
