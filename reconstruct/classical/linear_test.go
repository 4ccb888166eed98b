package classical_test

import (
	"context"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"pgregory.net/rapid"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func linear(r field.Readings) *field.Reconstruction {
	return must(classical.Linear{}.Reconstruct(context.Background(), r))
}

func reading(t, x, value float64) field.Reading {
	return field.Reading{At: []float64{t, x}, Value: value}
}

func noise(g field.Grid, seed uint64) *field.Field {
	rng := rand.New(rand.NewPCG(seed, 1))
	return must(field.FromFunc(g, func([]float64) float64 { return rng.NormFloat64() }))
}

func TestPlanesAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		planes := [2]func(t, x float64) float64{
			func(t, x float64) float64 { return 1 + 0.01*t - 3*x },
			func(t, x float64) float64 { return x - 0.02*t },
		}
		grid := field.Grid{field.Span("t", 100, 300, 11), field.Span("x", -1, 0.3, 17)}
		r := field.Readings{Channels: make([]field.Channel, 2)}
		if rapid.Bool().Draw(t, "has a grid") {
			r.Grid = grid
		}
		for c, plane := range planes {
			at := [][]float64{{100, -1}, {100, 0.3}, {300, -1}, {300, 0.3}}
			for range rapid.IntRange(0, 50).Draw(t, "count") {
				at = append(at, []float64{rapid.Float64Range(100, 300).Draw(t, "t"), rapid.Float64Range(-1, 0.3).Draw(t, "x")})
			}
			for _, p := range at {
				r.Points = append(r.Points, field.Reading{At: p, Channel: c, Value: plane(p[0], p[1])})
			}
		}
		for i, got := range must(linear(r).On(grid)).Values {
			p := grid.Point(i / 2)
			if want := planes[i%2](p[0], p[1]); !(math.Abs(got-want) < 1e-10) {
				t.Fatalf("channel %d at %v is %g, want %g", i%2, p, got, want)
			}
		}
	})
}

func TestFixedSensorsInterpolateEachFrame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		uneven := func(name string, first float64, least int) field.Axis {
			coords := rapid.SliceOfN(rapid.Float64Range(0.01, 1), least, 40).Draw(t, name)
			floats.AddConst(first, floats.CumSum(coords, coords))
			return field.Axis{Name: name, Coords: coords}
		}
		grid := field.Grid{uneven("t", 1.7e9, 1), uneven("x", -3, 17)}
		truth, stride := noise(grid, 1), rapid.IntRange(1, 16).Draw(t, "stride")
		r := must(field.Sample(truth, field.Regular{Stride: stride}))
		if rapid.Bool().Draw(t, "has no grid") {
			r.Grid = nil
		}
		got, xs := must(linear(r).On(grid)).Values, grid[1].Coords
		for i := range grid[0].Coords {
			var sensors, values []float64
			for j := 0; j < len(xs); j += stride {
				sensors, values = append(sensors, xs[j]), append(values, truth.Values[i*len(xs)+j])
			}
			var frame interp.PiecewiseLinear
			if err := frame.Fit(sensors, values); err != nil {
				t.Fatal(err)
			}
			for j, x := range xs {
				if got, want := got[i*len(xs)+j], frame.Predict(x); !(math.Abs(got-want) < 1e-8) {
					t.Fatalf("frame %d, point %d is %g, want %g", i, j, got, want)
				}
			}
		}
	})
}

func TestUnitsAndOrderDoNotMatter(t *testing.T) {
	var results [][]float64
	for i, grid := range []field.Grid{
		{field.Span("t", 0, 39, 40), field.Span("x", 0, 29, 30)},
		{field.Span("t", 5, 5.07, 40), field.Span("x", -1e4, 7e4, 30)},
	} {
		r := must(field.Sample(noise(grid, 1), field.Random{Rate: 0.1, Seed: 1}))
		if i == 1 {
			slices.Reverse(r.Points)
		}
		results = append(results, must(linear(r).On(grid)).Values)
	}
	if !floats.EqualApprox(results[0], results[1], 1e-9) {
		t.Errorf("the results differ by %g", floats.Distance(results[0], results[1], math.Inf(1)))
	}
}

func TestFewReadings(t *testing.T) {
	var track []field.Reading
	for i := range 50 {
		track = append(track, reading(0.1*float64(i), 1+0.07*float64(i), float64(i*i)))
	}
	for _, tc := range []struct {
		name           string
		readings, want []field.Reading
	}{
		{"one", []field.Reading{reading(1, 2, 3)}, []field.Reading{reading(1, 2, 3), reading(-9, 1e300, 3)}},
		{"repeated", []field.Reading{reading(1, 2, 3), reading(1, 2, 4), reading(1, 2, 8), reading(1, 2, math.NaN())}, []field.Reading{reading(0, 0, 5)}},
		{"one sensor", []field.Reading{reading(0, 5, 0), reading(4, 5, 8), reading(2, 5, 2)},
			[]field.Reading{reading(1, 5, 1), reading(3, -7, 5), reading(9, 5, 8)}},
		{"one frame", []field.Reading{reading(5, 0, 0), reading(5, 4, 8)}, []field.Reading{reading(5, 1, 2), reading(0, 3, 6), reading(5, -1, 0)}},
		{"straight track", track, []field.Reading{reading(1.05, 1.735, 110.5), reading(3.05, 3.135, 930.5)}},
		{"triangle", []field.Reading{reading(0, 0, 1), reading(1, 0, 2), reading(0, 1, 3), reading(0, 1, 5)},
			[]field.Reading{reading(0.5, 0.5, 3), reading(0.9, 0.4, 2), reading(-1, -1, 1), reading(0, 1e300, 4)}},
	} {
		fit := linear(field.Readings{Points: tc.readings})
		for _, want := range tc.want {
			if got := must(fit.At(want.At))[0]; !(math.Abs(got-want.Value) < 1e-7) {
				t.Errorf("%s: got %g at %v, want %g", tc.name, got, want.At, want.Value)
			}
		}
	}
}

// SciPy's griddata gives 1.6375 m/s. Ties between the diagonals of a square move the last digits.
func TestFreewayMatchesSciPy(t *testing.T) {
	const dir = "../../../shared/data/"
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no sample data: %v", err)
	}
	sel := datasets.Selection{Axes: []string{"x", "t"}}
	truth := must(datasets.Load(dir+"NGSIM_full.npy", sel))
	r := must(must(datasets.Load(dir+"NGSIM_80missing.npy", sel)).Readings())
	e := must(field.Score(must(linear(r).On(truth.Grid)), must(truth.Without(r))))
	if t.Logf("RMSE %.4f m/s on %d cells", e.RMSE, e.Count); e.Count != 58479 || !(math.Abs(e.RMSE-1.6375) < 0.005) {
		t.Error("want 1.6375 m/s on 58479 cells")
	}
}

// BenchmarkLinear takes 100,000 readings in the unit square to a million points.
func BenchmarkLinear(b *testing.B) {
	const n = 100_000
	grid := field.Grid{field.Span("t", 0, 1, 1000), field.Span("x", 0, 1, 1000)}
	rng := rand.New(rand.NewPCG(1, 1))
	for name, place := range map[string]func(i int) (t, x float64){
		"scattered":   func(int) (t, x float64) { return rng.Float64(), rng.Float64() },
		"lattice":     func(i int) (t, x float64) { return float64(i/100) / 999, float64(i%100) / 99 },
		"two sensors": func(i int) (t, x float64) { return float64(i/2*2) / n, 0.2 + 0.5*float64(i%2) },
		"parabola":    func(i int) (t, x float64) { return float64(i) / n, math.Pow(float64(i)/n, 2) },
		"fan":         func(i int) (t, x float64) { return float64((i+n/2)%n) / n, 0.7 - 0.5*float64(min(i, 1)) },
	} {
		r := field.Readings{Grid: grid}
		for i := range n {
			t, x := place(i)
			r.Points = append(r.Points, reading(t, x, t+x))
		}
		b.Run(name+"/mesh", func(b *testing.B) {
			for b.Loop() {
				linear(r)
			}
		})
		b.Run(name+"/evaluate", func(b *testing.B) {
			fit := linear(r)
			for b.Loop() {
				must(fit.On(grid))
			}
		})
	}
}
