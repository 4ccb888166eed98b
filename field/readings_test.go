package field

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestReadingsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := &Field{Grid: grids.Draw(t, "grid"), Channels: make([]Channel, rapid.IntRange(0, 3).Draw(t, "channels"))}
		n := f.Grid.Len() * f.NumChannels()
		f.Values = rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.Just(nan)), n, n).Draw(t, "values")
		f.Values[n-1] = 1
		if got := must(must(f.Readings()).On(f.Grid)); !same(got.Values, f.Values) {
			t.Fatalf("got %v, want %v", got.Values, f.Values)
		}
	})
}

func TestOnAveragesAtTheNearestPoint(t *testing.T) {
	var r Readings
	for _, p := range [][2]float64{{-1.9, 1}, {0.4, 3}, {0.2, nan}, {2.1, 7}, {8.1, 100}, {-2.1, 100}} {
		r.Points = append(r.Points, Reading{At: p[:1], Value: p[1]})
	}
	got := must(r.On(Grid{{Coords: []float64{0, 1, 3, 6}}}))
	if want := []float64{2, nan, 7, nan}; !same(got.Values, want) {
		t.Errorf("got %v, want %v", got.Values, want)
	}
}

func TestCleanSkipsAMissingFirstReading(t *testing.T) {
	r := Readings{Points: []Reading{{Value: nan}, {At: []float64{1, 2}, Value: 3}}}
	clean, err := r.Clean()
	if err != nil || len(clean.Points) != 1 || clean.Points[0].Value != 3 || !math.IsNaN(r.Points[0].Value) {
		t.Errorf("got %v (error %v) and left %v, want the second reading and no change", clean.Points, err, r.Points)
	}
}

func TestHigherRateAddsPoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g, seed, high := grids.Draw(t, "grid"), rapid.Uint64().Draw(t, "seed"), rapid.Float64Range(0.01, 1).Draw(t, "rate")
		few, many := must(Random{high / 2, seed}.Pick(g)), must(Random{high, seed}.Pick(g))
		if distinct := len(slices.Compact(slices.Clone(many))); math.Abs(float64(distinct)-high*float64(g.Len())) > 0.5 {
			t.Fatalf("picked %d of %d points", distinct, g.Len())
		}
		for _, i := range few {
			if !slices.Contains(many, i) {
				t.Fatalf("%v is not within %v", few, many)
			}
		}
	})
}

func TestRandomFavoursNoPoint(t *testing.T) {
	var counts [10]int
	for seed := range uint64(2000) {
		for _, i := range must(Random{0.3, seed}.Pick(Grid{Span("x", 0, 1, 10)})) {
			counts[i]++
		}
	}
	if slices.Min(counts[:]) < 520 || slices.Max(counts[:]) > 680 { // Four standard deviations.
		t.Errorf("the points were picked %v times, want about 600 each", counts)
	}
}

func TestRegularStridesEverySpaceAxis(t *testing.T) {
	got := must(Regular{Stride: 2}.Pick(Grid{Span("t", 0, 1, 2), Span("y", 0, 1, 3), Span("x", 0, 1, 4)}))
	if want := []int{0, 2, 8, 10, 12, 14, 20, 22}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
