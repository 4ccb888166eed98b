package coefficients

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/goursat-lab/goursat/field"
)

func mustFit(t rapid.TB, f *field.Field) *Result {
	t.Helper()
	r, err := Fit(f)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// worstError is relative, or for a coefficient that should be zero, its term's share of u_t.
func worstError(r *Result, want ...float64) (worst float64) {
	for j, e := range r.Estimates() {
		if want[j] == 0 {
			worst = max(worst, e.Share)
		} else {
			worst = max(worst, math.Abs(e.Value/want[j]-1))
		}
	}
	return worst
}

var solitonGrid = field.Grid{field.Span("t", -0.3, 0.3, 100), field.Span("x", -8, 8, 200)}

func TestExactSolutions(t *testing.T) {
	g, burgers := unit(100, 128), []float64{0, 1, 0.01, 0}
	island := func(p []float64) float64 {
		if math.Hypot(p[0]-0.4, p[1]-0.6) < 0.15 {
			return math.NaN()
		}
		return shocks(1, 0.01)(p)
	}
	for _, tc := range []struct {
		name      string
		grid      field.Grid
		u         function
		want      []float64
		tolerance float64
	}{
		{"advection", g, linear(-0.4, 0, 0, 0), []float64{-0.4, 0, 0, 0}, 1e-7},
		{"heat", g, linear(0, 0, 0.02, 0), []float64{0, 0, 0.02, 0}, 1e-7},
		{"three linear terms", g, linear(0.4, 0, 0.01, 0.002), []float64{0.4, 0, 0.01, 0.002}, 1e-7},
		{"Burgers", g, shocks(1, 0.01), burgers, 1e-7},
		{"KdV", solitonGrid, solitons, []float64{0, 6, 0, 1}, 1e-7},
		{"fronts thinner than a cell", g, shocks(1, 0.001), []float64{0, 1, 0.001, 0}, 0.02},
		{"noise", g, noisy(shocks(1, 0.01), 0.01, 1), burgers, 0.02},
		{"one value in twenty missing", g, gappy(shocks(1, 0.01), 0.05), burgers, 1e-4},
		{"a hole", g, island, burgers, 1e-3},
		{"uneven grid", uneven(unit(100, 128)), shocks(1, 0.01), burgers, 2e-3},
		{"2D linear", unit(21, 32, 40), linear(0.4, -0.7, 0.01, 0), []float64{0.4, -0.7, 0, 0, 0.01}, 1e-4},
		{"2D nonlinear", unit(16, 40, 32), steepening, []float64{0.3, -0.2, 0.05, 0.09, 0}, 1e-3},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := mustFit(t, sample(t, tc.grid, tc.u))
			if !(worstError(r, tc.want...) < tc.tolerance) || !(r.Residual < tc.tolerance) || len(r.Warnings) > 0 {
				t.Errorf("want %v within %g, and no warning; got\n%v", tc.want, tc.tolerance, r)
			}
		})
	}
}

func TestConvergence(t *testing.T) {
	for _, tc := range []struct {
		name  string
		grid  func(n int) field.Grid
		order float64
	}{
		{"even", func(n int) field.Grid { return unit(n, n) }, 6},
		{"uneven", func(n int) field.Grid { return uneven(unit(n, n)) }, 3.5},
	} {
		errorAt := func(n int) float64 {
			return worstError(mustFit(t, sample(t, tc.grid(n), linear(0.4, 0, 0.01, 0.002))), 0.4, 0, 0.01, 0.002)
		}
		coarse, fine := errorAt(16), errorAt(64)
		order := math.Log2(coarse/fine) / 2
		t.Logf("%s: order %.1f, from errors %.1e and %.1e", tc.name, order, coarse, fine)
		if !(order > tc.order) {
			t.Errorf("%s: want an order above %g", tc.name, tc.order)
		}
	}
}

func TestStandardErrorsMatchTheScatter(t *testing.T) {
	const trials = 40
	want, squares := []float64{0, 1, 0.02, 0}, make([]float64, 4)
	for seed := range uint64(trials) {
		for j, e := range mustFit(t, sample(t, unit(40, 48), noisy(shocks(1, 0.02), 0.003, seed))).Estimates() {
			z := (e.Value - want[j]) / e.StdErr
			squares[j] += z * z / trials
		}
	}
	for j, square := range squares {
		t.Logf("coefficient %d is off by %.2f standard errors (RMS)", j, math.Sqrt(square))
		if !(square > 0.5*0.5 && square < 1.7*1.7) {
			t.Errorf("coefficient %d: want about 1", j)
		}
	}
}

// A change of units or origin changes the coefficients as dimensional analysis says.
func TestUnits(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		power := func(name string) float64 { return math.Pow(10, rapid.Float64Range(-8, 8).Draw(rt, name)) }
		second, metre, kelvin := power("time"), power("length"), power("value")
		start, offset := second*rapid.Float64Range(-1e4, 1e4).Draw(rt, "start"), kelvin*rapid.Float64Range(-300, 300).Draw(rt, "offset")
		f := sample(t, unit(32, 40), func(p []float64) float64 { return offset + kelvin*shocks(1, 0.03)(p) })
		f.Grid = field.Grid{field.Span("t", start, start+second, 32), field.Span("x", 0, metre, 40)}
		r, alpha := mustFit(rt, f), metre/second/kelvin
		if !(math.Abs(r.Nonlinear[0].Value/alpha-1) < 1e-3 && math.Abs(r.Diffusion.Value/(0.03*metre*metre/second)-1) < 1e-3 &&
			math.Abs(r.Advection[0].Value+alpha*offset) < 1e-3*alpha*(kelvin+math.Abs(offset))) {
			rt.Fatalf("got\n%v", r)
		}
	})
}

func forced(p []float64) float64 {
	return linear(0.4, 0, 0, 0)(p) + 3*math.Sin(5*p[1])*math.Sin(6*p[0])
}

// hyperdiffused obeys u_t + 0.1 u_x = −1e-6 u_xxxx.
func hyperdiffused(p []float64) (u float64) {
	for _, k := range []float64{5, 9, 14, 45} {
		u += math.Exp(-1e-6*k*k*k*k*p[0]) * math.Sin(k*(p[1]-0.1*p[0]+1))
	}
	return u
}

func TestWarnings(t *testing.T) {
	g, waves := unit(64, 64), linear(0.4, 0, 0, 0)
	indexed := sample(t, g, waves)
	indexed.Grid = field.Grid{g[0], field.Span("x", 0, 63, 64)}
	for want, f := range map[string]*field.Field{
		"coordinates of x are 0, 1, 2":       indexed,
		"only on average":                    sample(t, unit(64, 128), hyperdiffused),
		"forced":                             sample(t, g, forced),
		"noise or a coarse grid accounts":    sample(t, g, noisy(waves, 1, 1)),
		"cannot tell gamma from c and alpha": sample(t, solitonGrid, soliton),
		"cannot tell gamma from c,":          sample(t, g, func(p []float64) float64 { return math.Sin(9 * (p[1] - p[0])) }),
		"term of cy does not show":           sample(t, unit(16, 32, 16), func(p []float64) float64 { return waves(p[:2]) }),
		"term of c does not show":            sample(t, g, func(p []float64) float64 { return p[0] }),
		"x may be under-resolved":            sample(t, unit(64, 12), linear(0.4, 0, 0.01, 0.002)),
		"were missing and interpolated":      sample(t, g, gappy(waves, 0.5)),
	} {
		r := mustFit(t, f)
		if !slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, want) }) || strings.Contains(r.String(), "NaN") {
			t.Errorf("want a warning with %q; got\n%v", want, r)
		}
	}
}

func TestSingleWaveGetsTheSimplestEquation(t *testing.T) {
	r := mustFit(t, sample(t, solitonGrid, soliton))
	if !(worstError(r, 4, 0, 0, 0) < 1e-6) || !math.IsInf(r.Dispersion.StdErr, 1) {
		t.Errorf("want c = 4, and gamma not fitted; got\n%v", r)
	}
}

func TestRefusals(t *testing.T) {
	g, waves := unit(32, 32), linear(0.4, 0, 0, 0)
	for want, f := range map[string]*field.Field{
		"nil":                     nil,
		"one or two axes":         sample(t, unit(32), func(p []float64) float64 { return p[0] }),
		"at least 8 points":       sample(t, unit(7, 32), waves),
		"2 channels":              {Grid: g, Channels: make([]field.Channel, 2), Values: make([]float64, 2*g.Len())},
		"every value":             sample(t, g, gappy(waves, 1)),
		"too much":                sample(t, g, gappy(waves, 0.95)),
		"is 3 everywhere":         sample(t, g, func([]float64) float64 { return 3 }),
		"does not change in time": sample(t, g, func(p []float64) float64 { return math.Sin(5 * p[1]) }),
		"too large":               sample(t, g, func(p []float64) float64 { return math.Copysign(math.MaxFloat64, waves(p)) }),
	} {
		if _, err := Fit(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Whatever the values and the grid, the result is an error or has no NaN, and the field is untouched.
func TestArbitraryFields(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		g := unit(rapid.SliceOfN(rapid.IntRange(8, 12), 2, 3).Draw(rt, "shape")...)
		if rapid.Bool().Draw(rt, "uneven") {
			g = uneven(g)
		}
		pattern := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e100, 1e100), rapid.Just(math.NaN())), 1, 30).Draw(rt, "pattern")
		f := &field.Field{Grid: g, Values: slices.Repeat(pattern, g.Len())[:g.Len()], Label: labelOf("burgers", []string{"nu"}, 0.1)}
		if r, err := Fit(f); err == nil && strings.Contains(r.String(), "NaN") {
			rt.Fatalf("got\n%v", r)
		}
		for i, v := range f.Values {
			if math.Float64bits(v) != math.Float64bits(pattern[i%len(pattern)]) {
				rt.Fatalf("value %d became %g", i, v)
			}
		}
	})
}
