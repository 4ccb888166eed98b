package equations

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

func customKdVBurgers() Custom {
	eq := DefaultCustom()
	eq.Coefficients = []NamedRange{{"alpha", 0, 6}, {"beta", 0.1, 0.4}, {"gamma", 0, 1}}
	eq.Linear = func(k, _ float64, c []float64) complex128 { return complex(-c[1]*k*k, c[2]*k*k*k) }
	eq.Nonlinear = func(p Point, c []float64) float64 { return -c[0] * p.U * p.Ux }
	return eq
}

func TestCustomAgreesWithKdVBurgers(t *testing.T) {
	builtIn := DefaultKdVBurgers()
	builtIn.Forced = false
	got, want := sample(t, customKdVBurgers(), 1, 0), sample(t, builtIn, 1, 0)
	wantBelow(t, "the relative error", relativeError(got.Values, want.Values), 1e-4)
	if must(got.Label.Coefficient("gamma")) != must(want.Label.Coefficient("gamma")) {
		t.Errorf("got the label %v, want the coefficients of %v", got.Label, want.Label)
	}
}

// The forcing is made so that u = sin(x + 2y - t), and every member of Point enters.
func TestCustomManufacturedSolution2D(t *testing.T) {
	solution := func(t, x, y float64) float64 { return math.Sin(x + 2*y - t) }
	eq := DefaultCustom()
	eq.Axes, eq.Length, eq.Sampling = 2, 2*math.Pi, Sampling{Frames: 3, Points: 10, End: 1}
	eq.Linear = func(kx, ky float64, _ []float64) complex128 { return complex(-0.1*(kx*kx+ky*ky), ky) }
	eq.Initial = func(*rand.Rand) func(x, y float64) float64 {
		return func(x, y float64) float64 { return solution(0, x, y) }
	}
	eq.Nonlinear = func(p Point, _ []float64) float64 {
		sin, cos := math.Sincos(p.X + 2*p.Y - p.T)
		return p.U*(p.Ux+0.5*p.Uy) + 0.01*p.Laplacian - (2*sin*cos - 0.05*sin) + (0.5*sin - 3*cos)
	}
	got := sample(t, eq, 1, 0)
	want := must(field.FromFunc(got.Grid, func(p []float64) float64 { return solution(p[0], p[1], p[2]) }))
	wantBelow(t, "the error", maxError(got.Values, want.Values), 2e-4)
}

// Mode 60 starts too small to need a fine grid, and outgrows the rest.
func TestCustomKeepsModesThatGrow(t *testing.T) {
	eq := DefaultCustom()
	eq.Length, eq.Sampling = 2*math.Pi, Sampling{Frames: 2, Points: 200, End: 14}
	eq.Linear = func(k, _ float64, _ []float64) complex128 { return complex(1-math.Pow(math.Abs(k)-60, 2), 0) }
	eq.Initial = func(*rand.Rand) func(x, y float64) float64 {
		return func(x, _ float64) float64 { return math.Cos(x) + math.Exp(-14)*math.Cos(60*x) }
	}
	wantBelow(t, "the error at x = 0", math.Abs(sample(t, eq, 1, 0).Values[200]-1), 1e-6)
}

func TestEditingAFunctionChangesTheKey(t *testing.T) {
	ctx := privateStore(t)
	base := customKdVBurgers()
	base.Name, base.Frames = "my/équation 1", 3
	first := generate(ctx, t, base, 1, 1).Key()
	if again := generate(ctx, t, &base, 1, 1).Key(); again != first {
		t.Errorf("one equation has the keys %s and %s", first, again)
	}
	seen := map[string]bool{first: true}
	for name, edit := range map[string]func(*Custom){
		"Linear": func(e *Custom) {
			e.Linear = func(k, _ float64, c []float64) complex128 { return base.Linear(k, 0, c) - 1e-9 }
		},
		"a late forcing": func(e *Custom) {
			e.Nonlinear = func(p Point, c []float64) float64 { return base.Nonlinear(p, c) + max(p.T-1.9, 0) }
		},
		"large values": func(e *Custom) {
			e.Nonlinear = func(p Point, c []float64) float64 { return base.Nonlinear(p, c) - max(p.U-20, 0) }
		},
		"Initial": func(e *Custom) {
			e.Initial = func(*rand.Rand) func(x, y float64) float64 { return func(_, _ float64) float64 { return 1 } }
		},
	} {
		eq := base
		edit(&eq)
		key := generate(ctx, t, eq, 1, 1).Key()
		if seen[key] {
			t.Errorf("editing %s kept the key", name)
		}
		seen[key] = true
	}
}

func TestCustomMistakes(t *testing.T) {
	initial := func(f func(x float64) float64) func(*Custom) {
		return func(e *Custom) {
			e.Initial = func(*rand.Rand) func(x, y float64) float64 { return func(x, _ float64) float64 { return f(x) } }
		}
	}
	linear := func(f func(k float64) complex128) func(*Custom) {
		return func(e *Custom) { e.Linear = func(k, _ float64, _ []float64) complex128 { return f(k) } }
	}
	nonlinear := func(f func(p Point, c []float64) float64) func(*Custom) { return func(e *Custom) { e.Nonlinear = f } }
	for _, tc := range []struct {
		want string
		edit func(*Custom)
	}{
		{"Linear is nil", func(e *Custom) { e.Linear = nil }},
		{"Axes is 3", func(e *Custom) { e.Axes = 3 }},
		{`named "Alpha"`, func(e *Custom) { e.Coefficients[1].Name = "Alpha" }},
		{`coefficient "beta" is 1 to 0.4`, func(e *Custom) { e.Coefficients[1].Min = 1 }},
		{"imaginary part", linear(func(k float64) complex128 { return complex(k*k*k, 0) })},
		{"linear term is (-Inf", linear(func(k float64) complex128 { return complex(-1/(k*k), 0) })},
		{"check Linear", linear(func(k float64) complex128 { return complex(k*k, 0) })}, // Backward diffusion.
		{"blows up", func(e *Custom) {
			initial(func(float64) float64 { return 1 })(e)
			e.Nonlinear = func(p Point, _ []float64) float64 { return p.U * p.U }
		}},
		{"stops being a number, at t = 0", nonlinear(func(p Point, _ []float64) float64 { return math.Sqrt(p.U) })},
		{"index out of range", nonlinear(func(_ Point, c []float64) float64 { return c[3] })},
		{"not periodic", initial(func(x float64) float64 { return x })},
		{"initial condition has size NaN", initial(func(x float64) float64 { return math.Log(x - 1) })},
	} {
		eq := customKdVBurgers()
		tc.edit(&eq)
		if _, err := Generate(privateStore(t), eq, 1, 1); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want an error with %q", err, tc.want)
		}
	}
}
