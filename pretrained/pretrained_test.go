//go:build !portable

package pretrained_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/pretrained"
	"github.com/goursat-lab/goursat/reconstruct/classical"
	"github.com/goursat-lab/goursat/runs"
)

func Example() {
	model, err := pretrained.Burgers()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Grid().Shape())
	// Output: [100 128]
}

func TestModelsBeatInterpolation(t *testing.T) {
	ctx := runs.WithStore(t.Context(), t.TempDir())
	for name, tc := range map[string]struct {
		open     func() (*npde.Model, error)
		equation equations.Equation
		share    float64 // Of linear interpolation's error, at most.
	}{
		"advection": {pretrained.Advection, equations.DefaultPDEBenchAdvection(), 0.25},
		"burgers":   {pretrained.Burgers, equations.DefaultPDEBenchBurgers(), 0.6},
	} {
		model, err := tc.open()
		if err != nil {
			t.Fatal(err)
		}
		data, err := equations.Generate(ctx, tc.equation, 2, 3)
		if err != nil {
			t.Fatal(err)
		}
		table, err := experiments.SparseReconstruction{
			Test: data, Rates: []float64{0.02},
			Methods: []experiments.Method{{Name: "npde", Reconstructor: model}, {Name: "linear", Reconstructor: classical.Linear{}}},
		}.Run(ctx)
		if err != nil {
			t.Fatal(err)
		}
		if !(table.Rows[0].Values[0] < tc.share*table.Rows[1].Values[0]) {
			t.Errorf("%s:\n%v", name, table)
		}
	}
}

// The model misses a few readings of these two validation trajectories by far: at a rough start, and at a front.
func TestFrontsAreNotSpikes(t *testing.T) {
	ctx := runs.WithStore(t.Context(), t.TempDir())
	model, err := pretrained.Burgers()
	if err != nil {
		t.Fatal(err)
	}
	data, err := equations.Generate(ctx, equations.DefaultPDEBenchBurgers(), 52, experiments.ValidationSeed)
	if err != nil {
		t.Fatal(err)
	}
	for _, sample := range []int{2, 51} {
		truth, err := data.At(sample)
		if err != nil {
			t.Fatal(err)
		}
		readings, err := field.Sample(truth, field.Regular{Stride: 4})
		if err != nil {
			t.Fatal(err)
		}
		readings.Points[1000].Value += 3
		fit, err := model.Reconstruct(ctx, readings)
		if err != nil {
			t.Fatal(err)
		}
		if spikes := fit.Faults.Spikes; len(spikes) != 1 || spikes[0].Value != readings.Points[1000].Value {
			t.Errorf("trajectory %d has the spikes %v, want the planted one alone", sample, spikes)
		}
	}
}
