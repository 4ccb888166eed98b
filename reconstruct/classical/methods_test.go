package classical_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

// forEachMethod runs a test of what all the methods that need no training promise.
func forEachMethod(t *testing.T, test func(*testing.T, field.Reconstructor)) {
	for _, m := range []field.Reconstructor{classical.Nearest{}, classical.Linear{}, classical.Cubic{}, classical.GaussianProcess{}} {
		t.Run(fmt.Sprintf("%T", m), func(t *testing.T) { test(t, m) })
	}
}

func unitGrid(sizes ...int) (g field.Grid) {
	for k, n := range sizes {
		g = append(g, field.Span("txyz"[k:k+1], 0, 1, n))
	}
	return g
}

func ripple(p []float64) float64 {
	var phase float64
	for k, x := range p {
		phase += x * []float64{-2, 3, 1.5, 1}[k]
	}
	return math.Sin(phase) + 0.3*math.Cos(2*p[len(p)-1])
}

func rmse(m field.Reconstructor, r field.Readings, truth *field.Field) float64 {
	return must(field.Score(must(must(m.Reconstruct(context.Background(), r)).On(truth.Grid)), truth)).RMSE
}

func TestEveryNumberOfAxes(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m field.Reconstructor) {
		for _, grid := range []field.Grid{unitGrid(200), unitGrid(30, 30), unitGrid(9, 10, 11), unitGrid(5, 6, 6, 6)} {
			truth := must(field.FromFunc(grid, ripple))
			r := must(field.Sample(truth, field.Random{Rate: 0.25, Seed: 1}))
			fit := must(m.Reconstruct(t.Context(), r))
			if e := must(field.Score(must(fit.On(grid)), truth)); !(e.Relative < 0.4) {
				t.Errorf("%d axes: the relative error is %g", len(grid), e.Relative)
			}
			for _, p := range r.Points[:20] {
				if got := must(fit.At(p.At))[0]; !(math.Abs(got-p.Value) < 1e-4) {
					t.Fatalf("%d axes: got %g at the reading %v", len(grid), got, p)
				}
			}
			if far := must(fit.At(slices.Repeat([]float64{1e300}, len(grid))))[0]; !(math.Abs(far) < 3) {
				t.Errorf("%d axes: got %g far outside the readings", len(grid), far)
			}
		}
	})
}

func TestUnitsOrderAndCoresDoNotMatter(t *testing.T) {
	forEachMethod(t, func(t *testing.T, m field.Reconstructor) {
		truth := must(field.FromFunc(unitGrid(9, 17, 12), ripple))
		floats.AddScaled(truth.Values, 0.05, noise(truth.Grid, 1).Values)
		fill := func(f *field.Field, prepare func([]field.Reading)) []float64 {
			r := must(field.Sample(f, field.Random{Rate: 0.15, Seed: 1}))
			prepare(r.Points)
			return must(must(m.Reconstruct(t.Context(), r)).On(f.Grid)).Values
		}
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		want := fill(truth, func([]field.Reading) {})
		runtime.GOMAXPROCS(3)
		truth.Grid = field.Grid{field.Span("t", 5, 5.7, 9), field.Span("x", -1e4, 7e4, 17), field.Span("y", 0, 3e-9, 12)}
		floats.Scale(1e-200, truth.Values)
		got := fill(truth, slices.Reverse)
		if floats.Scale(1e200, got); !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("the results differ by %g", floats.Distance(got, want, math.Inf(1)))
		}
	})
}

func TestDegenerateReadings(t *testing.T) {
	series := func(n int, f func(s float64) []float64) (points []field.Reading) {
		for i := range n {
			s := float64(i) / float64(n-1)
			points = append(points, field.Reading{At: f(s), Value: math.Sin(3 * s)})
		}
		return points
	}
	constant := series(200, func(s float64) []float64 { return []float64{s, math.Sin(40 * s)} })
	for i := range constant {
		constant[i].Value = 0.1
	}
	repeats := slices.Repeat([]field.Reading{reading(0, 0, 1), reading(0, 0, 3), reading(1, 1, 7), reading(1, 1, 9)}, 200)
	middle := math.Sin(1.5)
	forEachMethod(t, func(t *testing.T, m field.Reconstructor) {
		for _, tc := range []struct {
			name   string
			points []field.Reading
			at     []float64
			want   float64
		}{
			{"one", []field.Reading{reading(1, 2, 3)}, []float64{-4, 9}, 3},
			{"constant", constant, []float64{0.3, 2}, 0.1},
			{"repeats", repeats, []float64{0, 0}, 2},
			{"one sensor", series(200, func(s float64) []float64 { return []float64{s, 4, 4} }), []float64{0.5, 0, 9}, middle},
			{"one frame", series(200, func(s float64) []float64 { return []float64{4, s} }), []float64{0, 0.5}, middle},
			{"straight track", series(200, func(s float64) []float64 { return []float64{s, 0.7 * s, -s} }), []float64{0.5, 0.35, -0.5}, middle},
			{"slanted plane", series(300, func(s float64) []float64 { return []float64{s, math.Sin(50 * s), s + math.Sin(50*s)} }), []float64{0.5, math.Sin(25), 0.5 + math.Sin(25)}, middle},
		} {
			fit := must(m.Reconstruct(t.Context(), field.Readings{Points: tc.points}))
			if got := must(fit.At(tc.at))[0]; !(math.Abs(got-tc.want) < 0.01) {
				t.Errorf("%s: got %g, want %g", tc.name, got, tc.want)
			}
			if sd, err := fit.SDAt(tc.at); err == nil && !(sd[0] >= 0 && sd[0] < 0.1) {
				t.Errorf("%s: the standard deviation is %g", tc.name, sd[0])
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	one := []field.Reading{reading(0, 0, 1)}
	forEachMethod(t, func(t *testing.T, m field.Reconstructor) {
		for _, tc := range []struct {
			readings field.Readings
			want     string
		}{
			{field.Readings{}, "no readings"},
			{field.Readings{Points: []field.Reading{reading(0, 0, math.Inf(1))}}, "infinite"},
			{field.Readings{Points: []field.Reading{{At: make([]float64, 5)}}}, "want 1 to 4"},
			{field.Readings{Points: one, Channels: make([]field.Channel, 2)}, "channel 1"},
			{field.Readings{Points: []field.Reading{reading(-1e308, 0, 1), reading(1e308, 0, 1)}}, "too wide"},
		} {
			if _, err := m.Reconstruct(t.Context(), tc.readings); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("%+v: got %v, want an error with %q", tc.readings, err, tc.want)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := m.Reconstruct(ctx, field.Readings{Points: one}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
	})
}

func TestNearestMatchesBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	r := field.Readings{Grid: unitGrid(3, 7, 5)} // So distances along the axes count as 2 : 6 : 4.
	for i := range 100 {
		r.Points = append(r.Points, field.Reading{At: []float64{rng.Float64(), rng.Float64(), rng.Float64()}, Value: float64(i)})
	}
	for i, got := range must(must(classical.Nearest{}.Reconstruct(t.Context(), r)).On(r.Grid)).Values {
		q, distances := r.Grid.Point(i), []float64(nil)
		for _, p := range r.Points {
			distances = append(distances, floats.Norm([]float64{2 * (p.At[0] - q[0]), 6 * (p.At[1] - q[1]), 4 * (p.At[2] - q[2])}, 2))
		}
		if want := floats.MinIdx(distances); got != float64(want) {
			t.Fatalf("at %v: got reading %g, want %d", q, got, want)
		}
	}
}

func TestLinearFieldsAreExact(t *testing.T) {
	for _, grid := range []field.Grid{unitGrid(50), unitGrid(20, 21), unitGrid(12, 9, 14), unitGrid(5, 6, 7, 8)} {
		truth := must(field.FromFunc(grid, func(p []float64) float64 { return floats.Dot(p, []float64{1, -2, 3, 0.5}[:len(p)]) }))
		r := must(field.Sample(truth, field.Random{Rate: 0.1, Seed: 1}))
		for i, v := range truth.Values { // The corners put the whole grid in the hull.
			if p := grid.Point(i); !slices.ContainsFunc(p, func(x float64) bool { return x > 0 && x < 1 }) {
				r.Points = append(r.Points, field.Reading{At: p, Value: v})
			}
		}
		for _, m := range []field.Reconstructor{classical.Linear{}, classical.Cubic{}} {
			if e := rmse(m, r, truth); !(e < 1e-8) {
				t.Errorf("%T in %d axes: the error is %g", m, len(grid), e)
			}
		}
	}
}

func TestCubicIsTheNaturalSplineAtFixedSensors(t *testing.T) {
	x := field.Axis{Name: "x"}
	for j := range 25 {
		x.Coords = append(x.Coords, float64(j)+0.4*math.Sin(float64(j)))
	}
	truth := noise(field.Grid{field.Span("t", 0, 1, 6), x}, 1)
	got := must(must(classical.Cubic{}.Reconstruct(t.Context(), must(field.Sample(truth, field.Regular{Stride: 4})))).On(truth.Grid))
	for i := range 6 {
		var sensors, values []float64
		for j := 0; j < 25; j += 4 {
			sensors, values = append(sensors, x.Coords[j]), append(values, truth.Values[25*i+j])
		}
		var spline interp.NaturalCubic
		if err := spline.Fit(sensors, values); err != nil {
			t.Fatal(err)
		}
		for j, at := range x.Coords {
			if got, want := got.Values[25*i+j], spline.Predict(at); !(math.Abs(got-want) < 1e-9) {
				t.Fatalf("frame %d, point %d is %g, want %g", i, j, got, want)
			}
		}
	}
}

// The orders hold away from the edges, where a natural spline has order 2.
func TestOrderOfConvergence(t *testing.T) {
	truth := must(field.FromFunc(field.Grid{field.Span("t", 0.31, 0.69, 41), field.Span("x", 0.31, 0.69, 41)},
		func(p []float64) float64 { return math.Sin(12*p[0]) * math.Cos(9*p[1]) }))
	for _, tc := range []struct {
		method      field.Reconstructor
		shake       float64 // How far the readings are off a lattice, in spacings.
		least, most float64
	}{{classical.Nearest{}, 0.8, 0.8, 1.2}, {classical.Linear{}, 0.8, 1.8, 2.2}, {classical.Cubic{}, 0, 3.8, 4.5}, {classical.Cubic{}, 0.8, 2.5, 4.5}} {
		var errs []float64
		for _, n := range []int{20, 40} {
			rng, r := rand.New(rand.NewPCG(1, 1)), field.Readings{}
			for i := range n * n {
				t, x := (float64(i/n)+tc.shake*rng.Float64())/float64(n), (float64(i%n)+tc.shake*rng.Float64())/float64(n)
				r.Points = append(r.Points, reading(t, x, math.Sin(12*t)*math.Cos(9*x)))
			}
			errs = append(errs, rmse(tc.method, r, truth))
		}
		order := math.Log2(errs[0] / errs[1])
		if t.Logf("%T, shaken by %g: order %.2f", tc.method, tc.shake, order); !(order > tc.least && order < tc.most) {
			t.Errorf("want %g to %g; the errors are %g", tc.least, tc.most, errs)
		}
	}
}
