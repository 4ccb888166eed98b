package field

import (
	"math"
	"testing"
)

func TestScoreInAnyUnits(t *testing.T) {
	for _, u := range []float64{1, 1e-200, 1e200} {
		got := must(Score(line(9*u, 4*u, 99*u), line(6*u, 8*u, nan)))
		miss := math.Abs(got.RMSE/u-5/math.Sqrt2) + math.Abs(got.Relative-0.5) + math.Abs(got.Max/u-4)
		if !(miss < 1e-14) || got.Count != 2 {
			t.Errorf("in units of %g got %+v, want RMSE 5/√2, Relative 0.5, Max 4 and Count 2", u, got)
		}
	}
}

func TestScoreAgainstZero(t *testing.T) {
	if got := must(Score(line(0), line(0))); got != (Errors{Count: 1}) {
		t.Errorf("an exact estimate scored %+v", got)
	}
	if got := must(Score(line(2), line(0))); got != (Errors{RMSE: 2, Relative: inf, Max: 2, Count: 1}) {
		t.Errorf("a wrong estimate scored %+v", got)
	}
}

func TestScoreAcceptsCoordinatesRoundedToFloat32(t *testing.T) {
	exact := &Field{Grid: Grid{{Coords: []float64{0.1}}, {Coords: []float64{0.1, 0.2}}}, Values: []float64{1, 2}}
	x := float64(float32(0.1))
	rounded := &Field{Grid: Grid{{Coords: []float64{x}}, {Coords: []float64{x, 2 * x}}}, Values: exact.Values}
	if _, err := Score(rounded, exact); err != nil {
		t.Error(err)
	}
}

func TestWithoutHidesOnlyTheObservedChannel(t *testing.T) {
	f := &Field{Grid: Grid{Span("x", 0, 1, 2)}, Channels: make([]Channel, 2), Values: []float64{1, 2, 3, 4}}
	rest := must(f.Without(Readings{Channels: f.Channels, Points: []Reading{{At: []float64{0.9}, Channel: 1}}}))
	if !same(rest.Values, []float64{1, 2, 3, nan}) || f.Values[3] != 4 {
		t.Errorf("got %v and left %v", rest.Values, f.Values)
	}
}
