package field_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

func TestSensors(t *testing.T) {
	f, err := field.FromFunc(field.Grid{field.Span("t", 0, 1, 100), field.Span("z", 0, 1, 9)}, func([]float64) float64 { return 1 })
	if err != nil {
		t.Fatal(err)
	}
	sample := func(m field.Mask) field.Readings {
		r, err := field.Sample(f, m)
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	jittered, named := sample(field.Regular{Stride: 8}), sample(field.Random{Rate: 0.01})
	for i := range jittered.Points {
		jittered.Points[i].At[0] += 1e-6 * float64(i)
	}
	named.Points[2].Sensor, named.Points[5].Sensor = "car", "car"
	for name, tc := range map[string]struct {
		readings field.Readings
		want     []string
		each     int
	}{
		"fixed":      {sample(field.Regular{Stride: 4}), []string{"z=0", "z=0.5", "z=1"}, 100},
		"own clocks": {jittered, []string{"z=0", "z=1"}, 100},
		"scattered":  {sample(field.Random{Rate: 0.3}), nil, 0},
		"named":      {named, []string{"car"}, 2},
	} {
		var got []string
		for _, s := range tc.readings.Sensors() {
			if got = append(got, s.Name); len(s.Readings) != tc.each {
				t.Errorf("%s: %s has %d readings, want %d", name, s.Name, len(s.Readings), tc.each)
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got sensors %q, want %q", name, got, tc.want)
		}
	}
}

func TestPosteriorIsChecked(t *testing.T) {
	grid := field.Grid{field.Span("t", 0, 1, 3)}
	same := func(points []float64) ([]float64, error) { return points, nil }
	r := field.NewReconstruction(1, nil, same)
	if _, err := r.SD(grid); !errors.Is(err, field.ErrNoUncertainty) {
		t.Errorf("SD without a posterior: %v", err)
	}
	if _, err := r.Samples(grid, 1, 0); !errors.Is(err, field.ErrNoUncertainty) {
		t.Errorf("Samples without a posterior: %v", err)
	}
	r.Posterior = field.Posterior{SD: same, Draw: func(points []float64, _ int, _ uint64) ([][]float64, error) {
		return [][]float64{points, {0, math.Inf(1), 0}}, nil
	}}
	if sd, err := r.SDAt([]float64{0.25}); err != nil || sd[0] != 0.25 {
		t.Errorf("SDAt = %v, %v", sd, err)
	}
	for _, count := range []int{0, 1, 2} { // Out of range; too many returned; one infinite.
		if _, err := r.Samples(grid, count, 0); err == nil {
			t.Errorf("Samples accepted a bad result for count %d", count)
		}
	}
}
