package experiments_test

import (
	"context"
	"math"
	"testing"

	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/field"
)

// planted answers 0 ± 1 everywhere, and names the sensor whose readings are highest.
type planted struct{}

func (planted) Reconstruct(_ context.Context, r field.Readings) (*field.Reconstruction, error) {
	constant := func(v float64) func([]float64) ([]float64, error) {
		return func(points []float64) ([]float64, error) {
			values := make([]float64, len(points)/2)
			for i := range values {
				values[i] = v
			}
			return values, nil
		}
	}
	fit := field.NewReconstruction(2, nil, constant(0))
	fit.Posterior.SD = constant(1)
	for _, s := range r.Sensors() {
		if r.Points[s.Readings[0]].Value > 50 {
			fit.Faults.Sensors = append(fit.Faults.Sensors, field.Bias{Sensor: s.Name})
		}
	}
	return fit, nil
}

func TestSparseReconstructionPools(t *testing.T) {
	levels := func(points int, values ...float64) (data field.Fields) {
		for _, v := range values {
			f, _ := field.FromFunc(field.Grid{field.Span("t", 0, 1, 10), field.Span("x", 0, 1, points)}, func([]float64) float64 { return v })
			data = append(data, f)
		}
		return data
	}
	table, err := experiments.SparseReconstruction{
		Test: levels(8, 1, 7), Strides: []int{2}, Methods: []experiments.Method{{Name: "planted", Reconstructor: planted{}}},
		Finer: []experiments.Resampled{{Name: "fine", Test: levels(16, 2, 14)}}, Intervals: true, Damage: experiments.Damage{Bias: 100},
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for metric, want := range map[string]float64{"RMSE": 5, "RMSE, fine": 10, "coverage": 0.5, "named": 1} {
		if got, err := table.Column(metric); err != nil || math.Abs(got[0]-want) > 1e-12 {
			t.Errorf("%s is %v (%v), want %g", metric, got, err, want)
		}
	}
}

func TestDamage(t *testing.T) {
	r := field.Readings{Points: make([]field.Reading, 20000)}
	damaged, _ := experiments.Damage{Noise: 0.01, Spikes: 0.1, SpikeSize: 4}.Apply(r, 1)
	var spikes, squares float64
	for i, p := range damaged.Points {
		if math.Abs(p.Value) > 1.9 {
			spikes++
		} else {
			squares += p.Value * p.Value
		}
		if r.Points[i].Value != 0 {
			t.Fatal("the readings themselves were changed")
		}
	}
	if noise := math.Sqrt(squares / (20000 - spikes)); math.Abs(spikes/2000-1) > 0.1 || math.Abs(noise/0.01-1) > 0.05 {
		t.Errorf("%g spikes, and noise of %g", spikes, noise)
	}
}
