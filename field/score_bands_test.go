package field_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
)

func TestScoreBandsFindsPlantedWaves(t *testing.T) {
	grid := field.Grid{field.Span("t", 0, 1, 3), field.Span("x", 0, 31, 32), field.Span("y", 0, 14, 15)}
	wave := func(p []float64, kx, ky float64) float64 {
		return math.Sqrt2 * math.Cos(2*math.Pi*(kx*p[1]/32+ky*p[2]/15)+p[0])
	}
	zero, _ := field.FromFunc(grid, func([]float64) float64 { return 0 })
	// The wave vectors are 0, 5 and 13 long, and an edge belongs to the band above it.
	estimate, _ := field.FromFunc(grid, func(p []float64) float64 { return 1 + 2*wave(p, 3, -4) + 3*wave(p, 12, 5) })
	got, err := field.ScoreBands(estimate, zero, 5, 12, 14)
	if want := []float64{1, 2, 3, 0}; err != nil || !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	for _, edges := range [][]float64{{0}, {4, 4}, {math.NaN()}} {
		if _, err := field.ScoreBands(estimate, zero, edges...); err == nil {
			t.Errorf("the edges %v were accepted", edges)
		}
	}
}

func TestBandsAddUpToTheRMSE(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		grid := field.Grid{field.Span("t", 0, 1, 2)}
		for range 1 + rng.IntN(3) {
			grid = append(grid, field.Span("", 0, 1, 1+rng.IntN(9)))
		}
		estimate := &field.Field{Grid: grid, Channels: make([]field.Channel, 2)}
		truth := *estimate
		for i := range 2 * grid.Len() {
			estimate.Values, truth.Values = append(estimate.Values, rng.NormFloat64()), append(truth.Values, rng.NormFloat64())
			if i > 0 && rng.IntN(5) == 0 {
				truth.Values[i] = math.NaN()
			}
		}
		whole, _ := field.Score(estimate, &truth)
		bands, err := field.ScoreBands(estimate, &truth, 1, 2.5)
		if err != nil || !(math.Abs(floats.Norm(bands, 2)-whole.RMSE) < 1e-9) {
			t.Errorf("shape %v: the bands %v (%v) do not add up to %g", grid.Shape(), bands, err, whole.RMSE)
		}
	}
}
