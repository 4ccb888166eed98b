//go:build !portable

package pretrained_test

import (
	"fmt"
	"log"
	"testing"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments"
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
