package field_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

func TestCRPSIsItsIntegral(t *testing.T) {
	at := func(v float64) *field.Field {
		return &field.Field{Grid: field.Grid{field.Span("t", 0, 0, 1)}, Values: []float64{v}}
	}
	const mean, truth, step = 1, 1.75, 1e-3
	for _, sd := range []float64{0, 0.3, 2} {
		var want float64
		for x := -20 + step/2; x < 20; x += step {
			gap := math.Erfc((mean-x)/sd/math.Sqrt2) / 2
			if x > truth {
				gap--
			}
			want += gap * gap * step
		}
		if c, err := field.ScoreSD(at(mean), at(sd), at(truth)); err != nil || !(math.Abs(c.CRPS-want) < 1e-6) {
			t.Errorf("SD %g: got %+v and %v, want a CRPS of %g", sd, c, err, want)
		}
	}
	for _, bad := range []*field.Field{nil, at(-1), at(math.NaN())} {
		if _, err := field.ScoreSD(at(0), bad, at(1)); err == nil {
			t.Errorf("the standard deviation %v was accepted", bad)
		}
	}
}

func TestTrueErrorBarsCoverAndBeatAConstant(t *testing.T) {
	g, rng := field.Grid{field.Span("t", 0, 1, 20000)}, rand.New(rand.NewPCG(1, 1))
	zero, _ := field.FromFunc(g, func([]float64) float64 { return 0 })
	sd, _ := field.FromFunc(g, func(p []float64) float64 { return p[0] })
	truth, _ := field.FromFunc(g, func(p []float64) float64 { return p[0] * rng.NormFloat64() })
	truth.Values[7] = math.NaN()
	c, err := field.ScoreSD(zero, sd, truth)
	if err != nil || math.Abs(c.Coverage-0.9) > 0.01 || !(c.CRPS < c.ConstantCRPS) || c.Count != 19999 {
		t.Errorf("got %+v and %v", c, err)
	}
}

func TestFixedSensorsSeeEveryFrame(t *testing.T) {
	g := field.Grid{field.Span("t", 0, 1, 2), field.Span("x", 0, 2, 3), field.Span("y", 0, 10, 2)}
	got, err := field.Fixed{Positions: [][]float64{{1.9, 1}, {0, 10}, {2, 0}}}.Pick(g)
	if want := []int{1, 4, 7, 10}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	for _, bad := range [][]float64{{1}, {9, 0}, {math.NaN(), 0}} {
		if _, err := (field.Fixed{Positions: [][]float64{bad}}).Pick(g); err == nil {
			t.Errorf("the position %v was accepted", bad)
		}
	}
}
