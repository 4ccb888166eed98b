package npde

import (
	"math/rand/v2"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

func TestDefaultFrames(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	readings := func(n int, grid field.Grid, at func(i int) (t, x float64)) field.Readings {
		r := field.Readings{Grid: grid}
		for i := range n {
			t, x := at(i)
			r.Points = append(r.Points, field.Reading{At: []float64{t, x}})
		}
		return r
	}
	ownClocks := func(i int) (t, x float64) { return rng.Float64(), float64(i % 12) }
	array := field.Grid{field.Span("t", 0, 2047, 2048), field.Span("x", 0, 4, 5)}
	for name, tc := range map[string]struct {
		readings field.Readings
		want     int
	}{
		"shared clock":         {readings(12*700, nil, func(i int) (t, x float64) { return float64(i / 12), float64(i % 12) }), 700},
		"own clocks":           {readings(12*300, nil, ownClocks), 300},
		"long, on own clocks":  {readings(12*3000, nil, ownClocks), 512},
		"moving sensors":       {readings(2500, nil, func(int) (t, x float64) { return rng.Float64(), rng.Float64() }), 200},
		"array, one per frame": {readings(2048, array, func(i int) (t, x float64) { return float64(i), float64(i % 5) }), 2048},
	} {
		if got := len(recordGrid(tc.readings, 0, 9)[0].Coords); got != tc.want {
			t.Errorf("%s: got %d frames, want %d", name, got, tc.want)
		}
	}
}
