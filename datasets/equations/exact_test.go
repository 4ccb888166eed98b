package equations

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/goursat-lab/goursat/datasets/equations/internal/spectral"
	"github.com/goursat-lab/goursat/field"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantBelow(t *testing.T, what string, got, limit float64) {
	t.Helper()
	if t.Logf("%s: %.2g", what, got); !(got < limit) {
		t.Errorf("%s is %.3g, want below %g", what, got, limit)
	}
}

// follow solves p from the first frame of an exact solution u(t, x[, y]), and returns the largest error.
func follow(t *testing.T, p spectral.Problem, g field.Grid, solution func(p []float64) float64) float64 {
	t.Helper()
	want := must(field.FromFunc(g, solution))
	transform := spectral.NewTransform(len(g)-1, len(g[1].Coords))
	p.Initial = spectral.NewSpectrum(transform.Axes, transform.N/2-1)
	transform.Forward(p.Initial, must(want.Frame(0)).Values)
	got := make([]float32, g.Len())
	if err := solvePeriodic(g, "", p)(t.Context(), got); err != nil {
		t.Fatal(err)
	}
	return maxError(widen(got), want.Values)
}

func TestKdVSoliton(t *testing.T) {
	eq := DefaultKdVBurgers()
	eq.Forced, eq.Points, eq.End = false, 200, 0.5
	// The solution is 2 sech²(x - 4t) for gamma = 1. This one is narrower, so its tails do not meet.
	wantBelow(t, "the error", follow(t, eq.problem(nil, 6, 0, 0.25), eq.periodicGrid(1, 0, 16), func(p []float64) float64 {
		return 2 / math.Pow(math.Cosh(2*math.Remainder(p[1]-15-4*p[0], 16)), 2)
	}), 1e-4)
}

func TestKdVBurgersColeHopf(t *testing.T) {
	eq := DefaultKdVBurgers()
	eq.Forced, eq.Points = false, 400
	const alpha, beta, k = 3, 0.2, math.Pi / 4
	wantBelow(t, "the error", follow(t, eq.problem(nil, alpha, beta, 0), eq.periodicGrid(1, 0, 16), func(p []float64) float64 {
		g := math.Exp(-beta * k * k * p[0])
		return 2 * beta * k / alpha * g * math.Sin(k*p[1]) / (1.05 + g*math.Cos(k*p[1]))
	}), 1e-5)
}

func TestBurgers2DObliqueColeHopf(t *testing.T) {
	eq := DefaultBurgers2D()
	eq.Frames, eq.Points, eq.Tolerance = 10, 96, 1e-5
	const nu, cx, cy, kx, ky = 0.01, 0.5, 0.9, math.Pi, 2 * math.Pi
	wantBelow(t, "the error", follow(t, eq.problem(nil, nu, cx, cy), eq.periodicGrid(2, -1, 2), func(p []float64) float64 {
		g, phase := math.Exp(-nu*(kx*kx+ky*ky)*p[0]), kx*p[1]+ky*p[2]
		return 2 * nu * (kx*kx + ky*ky) / (cx*kx + cy*ky) * g * math.Sin(phase) / (1.5 + g*math.Cos(phase))
	}), 1e-5)
}

func TestNavierStokesExactSolutions(t *testing.T) {
	eq := DefaultNavierStokes()
	eq.Frames, eq.Points, eq.Resolution = 5, 16, 16
	const nu, rate = 1e-3, 8 * math.Pi * math.Pi * 1e-3
	g := eq.periodicGrid(2, 0, 1)
	wantBelow(t, "the error of a Taylor-Green vortex", follow(t, eq.problem(nil, nu, 0), g, func(p []float64) float64 {
		return math.Sin(2*math.Pi*p[1]) * math.Sin(2*math.Pi*p[2]) * math.Exp(-rate*p[0])
	}), 1e-6)
	wantBelow(t, "the error of a start from rest", follow(t, eq.problem(nil, nu, 0.01), g, func(p []float64) float64 {
		sin, cos := math.Sincos(2 * math.Pi * (p[1] + p[2]))
		return 0.01 * (sin + cos) * (1 - math.Exp(-rate*p[0])) / rate
	}), 1e-6)
	// Advection vanishes in those two. Here it is all there is, to first order in t.
	eq.End = 1e-3
	wantBelow(t, "the error of two crossed shears", follow(t, eq.problem(nil, 0, 0), eq.periodicGrid(2, 0, 1), func(p []float64) float64 {
		x, y := 2*math.Pi*p[1], 4*math.Pi*p[2]
		return math.Cos(x) + math.Cos(y) + 1.5*p[0]*math.Sin(x)*math.Sin(y)
	}), 2e-6)
}

func TestNavierStokesInitialField(t *testing.T) {
	eq := DefaultNavierStokes()
	eq.Frames, eq.Points, eq.Resolution, eq.End = 1, 16, 16, 0
	var all []float64
	for i := range 200 {
		all = append(all, sample(t, eq, 1, i).Values...)
	}
	wantBelow(t, "the error of the standard deviation", math.Abs(stat.StdDev(all, nil)-0.185), 0.008)
}

func TestInviscidBurgersFollowsCharacteristics(t *testing.T) {
	eq := DefaultBurgers()
	eq.Forced, eq.Frames, eq.End = false, 2, 0.5 // No shock forms before 1/max|u_x|.
	for i := range 3 {
		initial := drawSines(source(1, i), 1, 2)
		f := sample(t, eq, 1, i)
		want := must(field.FromFunc(f.Grid, func(p []float64) (u float64) {
			for range 60 { // u = u0(x - u t).
				x := p[1] - u*p[0]
				u = 0
				for _, w := range initial {
					u += real(w.amplitude * cmplx.Rect(1, math.Pi/8*float64(w.x)*x))
				}
			}
			return u
		}))
		wantBelow(t, "the error", maxError(f.Values, want.Values), 1e-6)
	}
}

func TestWaveBounces(t *testing.T) {
	for boundary, sign := range map[field.Boundary]float64{field.Dirichlet: -1, field.Neumann: 1} {
		eq := DefaultWave()
		eq.Boundary, eq.Frames, eq.Points, eq.End = boundary, 33, 161, 16
		f := sample(t, eq, 1, 0)
		frame := func(i int) []float64 { return slices.Clone(must(f.Frame(i)).Values) }
		x0 := Range{-4, 4}.draw(source(1, 0))
		pulse := must(field.FromFunc(f.Grid[1:], func(p []float64) float64 { return math.Exp(-(p[0] - x0) * (p[0] - x0)) }))
		wantBelow(t, "the error at the start", maxError(frame(0), pulse.Values), 2e-7)
		if moved := floats.MaxIdx(frame(1)) - floats.MaxIdx(frame(0)); moved != -10 {
			t.Errorf("the pulse moved by %d points, want -10", moved)
		}
		mirrored := frame(16)
		slices.Reverse(mirrored)
		floats.Scale(sign, mirrored)
		wantBelow(t, "the error after one bounce", maxError(mirrored, pulse.Values), 2e-7)
		wantBelow(t, "the error after a period", maxError(frame(32), pulse.Values), 2e-7)
	}
}

func TestWallsHold(t *testing.T) {
	for _, boundary := range []field.Boundary{field.Dirichlet, field.Neumann} {
		heat, wave := DefaultHeat(), DefaultWave()
		heat.Boundary, heat.Points, wave.Boundary, wave.Points = boundary, 1601, boundary, 1601
		for _, eq := range []Equation{heat, wave} {
			f := sample(t, eq, 1, 0)
			var worst float64
			for u := range slices.Chunk(f.Values, 1601) {
				if boundary == field.Dirichlet {
					worst = max(worst, math.Abs(u[0]), math.Abs(u[1600]))
				} else {
					worst = max(worst, math.Abs(3*u[0]-4*u[1]+u[2])/0.02, math.Abs(3*u[1600]-4*u[1599]+u[1598])/0.02)
				}
			}
			wantBelow(t, f.Label.Equation+" at a "+boundary.String()+" wall", worst, 1e-4)
		}
	}
}

// A stencil takes central differences at one point of a one-channel field.
type stencil struct {
	*field.Field
	index int
}

func (s stencil) u() float64 { return s.Values[s.index] }

func (s stencil) c(name string) float64 { return must(s.Label.Coefficient(name)) }

// d returns a derivative along an axis, to second order.
func (s stencil) d(axis, order int) (sum float64) {
	weights := [][5]float64{1: {0, -0.5, 0, 0.5, 0}, {0, 1, -2, 1, 0}, {-0.5, 1, 0, -1, 0.5}, {1, -4, 6, -4, 1}}
	stride, coords := s.Grid[axis+1:].Len(), s.Grid[axis].Coords
	for k, w := range weights[order] {
		sum += w * s.Values[s.index+(k-2)*stride]
	}
	return sum / math.Pow(coords[1]-coords[0], float64(order))
}

// forcing returns d(t, x) of sample 0 of seed 1.
func (s stencil) forcing() (d float64) {
	p := s.Grid.Point(s.index)
	for _, w := range drawSines(source(1, 0), 1, 2) {
		d += real(w.amplitude * cmplx.Rect(1, w.frequency*p[0]+math.Pi/8*float64(w.x)*p[1]))
	}
	return d
}

// Each sample must satisfy its PDE with the coefficients of its label: put in finite differences,
// the terms cancel but for a remainder that falls with the square of the spacing.
func TestSamplesObeyTheirLabels(t *testing.T) {
	const T, X, Y = 0, 1, 2
	burgers := func(s stencil) []float64 {
		return []float64{s.d(T, 1), s.c("alpha") * s.u() * s.d(X, 1), -s.c("nu") * s.d(X, 2), -s.forcing()}
	}
	for _, tc := range []struct {
		eq          func(Sampling) Equation
		points      int
		centre, gap float64 // Of five frames.
		terms       func(stencil) []float64
	}{
		{func(s Sampling) Equation { e := DefaultKdVBurgers(); e.Sampling = s; return e }, 150, 1, 0.025, func(s stencil) []float64 {
			return []float64{s.d(T, 1), s.c("alpha") * s.u() * s.d(X, 1), -s.c("beta") * s.d(X, 2), s.c("gamma") * s.d(X, 3), -s.forcing()}
		}},
		{func(s Sampling) Equation { e := DefaultHeat(); e.Sampling = s; return e }, 50, 1, 0.1, func(s stencil) []float64 {
			return []float64{s.d(T, 1), -s.c("nu") * s.d(X, 2), -s.forcing()}
		}},
		{func(s Sampling) Equation { e := DefaultHeat(); e.Sampling, e.Boundary = s, field.Neumann; return e }, 50, 1, 0.1, func(s stencil) []float64 {
			return []float64{s.d(T, 1), -s.c("nu") * s.d(X, 2)}
		}},
		{func(s Sampling) Equation { e := DefaultBurgers(); e.Sampling = s; return e }, 100, 0.5, 0.1, burgers},
		{func(s Sampling) Equation { e := viscousBurgers(); e.Sampling = s; return e }, 100, 1, 0.1, burgers},
		{func(s Sampling) Equation { e := DefaultAdvection(); e.Sampling = s; return e }, 55, 1, 0.02, func(s stencil) []float64 {
			return []float64{s.d(T, 1), s.c("c") * s.d(X, 1)}
		}},
		{func(s Sampling) Equation { e := DefaultWave(); e.Sampling = s; return e }, 200, 4, 0.1, func(s stencil) []float64 {
			return []float64{s.d(T, 2), -s.c("c") * s.c("c") * s.d(X, 2)}
		}},
		{func(s Sampling) Equation { e := DefaultKuramotoSivashinsky(); e.Sampling = s; return e }, 200, 60, 0.2, func(s stencil) []float64 {
			return []float64{s.d(T, 1), s.c("alpha") * s.u() * s.d(X, 1), s.c("nu") * s.d(X, 2), s.d(X, 4)}
		}},
		{func(s Sampling) Equation { e := DefaultHeat2D(); e.Sampling = s; return e }, 40, 1, 0.05, func(s stencil) []float64 {
			return []float64{s.d(T, 1), -s.c("nu") * (s.d(X, 2) + s.d(Y, 2))}
		}},
		{func(s Sampling) Equation { e := DefaultAdvection2D(); e.Sampling = s; return e }, 40, 1, 0.002, func(s stencil) []float64 {
			return []float64{s.d(T, 1), s.c("cx") * s.d(X, 1), s.c("cy") * s.d(Y, 1)}
		}},
		{func(s Sampling) Equation { e := DefaultBurgers2D(); e.Sampling, e.Tolerance = s, 1e-4; return e }, 80, 0.05, 0.01, func(s stencil) []float64 {
			return []float64{s.d(T, 1), s.u() * (s.c("cx")*s.d(X, 1) + s.c("cy")*s.d(Y, 1)), -s.c("nu") * (s.d(X, 2) + s.d(Y, 2))}
		}},
	} {
		var name string
		remainder := func(refinement int) float64 {
			reach := 2 * tc.gap / float64(refinement)
			f := sample(t, tc.eq(Sampling{5, tc.points * refinement, tc.centre - reach, tc.centre + reach}), 1, 0)
			name = f.Label.Equation + ", " + f.Label.Boundary.String()
			n, size := tc.points*refinement, f.Grid[1:].Len()
			inside := func(j int) bool { return j >= 2 && j < n-2 }
			var left, all float64
			for i := range size {
				if inside(i%n) && (size == n || inside(i/n)) {
					terms := tc.terms(stencil{f, 2*size + i})
					left, all = left+floats.Sum(terms)*floats.Sum(terms), all+floats.Dot(terms, terms)
				}
			}
			return math.Sqrt(left / all)
		}
		coarse, fine := remainder(1), remainder(2)
		if order := math.Log2(coarse / fine); !(math.Abs(order-2) < 0.25 && fine < 0.02) {
			t.Errorf("%s: the remainder goes from %.2g to %.2g of the terms, at order %.2f; want order 2", name, coarse, fine, order)
		}
	}
}

func TestPeriodicEquationsKeepAZeroMean(t *testing.T) {
	flow := DefaultNavierStokes()
	flow.End, flow.Frames, flow.Resolution = 5, 5, 16
	kdv, chaos := DefaultKdVBurgers(), DefaultKuramotoSivashinsky()
	for _, eq := range []Equation{kdv, chaos, flow} {
		f := sample(t, eq, 1, 0)
		last := must(f.Frame(len(f.Grid[0].Coords) - 1)).Values
		wantBelow(t, f.Label.Equation+": the last mean", math.Abs(stat.Mean(last, nil)), 1e-6)
	}
}
