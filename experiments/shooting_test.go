package experiments_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

// By Euler's method all orders of the Neural PDE add up the same terms. The target has no symmetry that
// would hide swapped axes.
func TestOnlyTheNeuralPDEAgreesInAllSixOrders(t *testing.T) {
	c := experiments.DefaultPathIndependence3D(experiments.Smoke)
	c.Target = func(x, y, z float64) float64 { return math.Sin(x-y/2) * math.Cos(z/3+x) }
	c.Points, c.Width, c.Steps, c.Solver = 4, 8, 400, npde.Euler
	p, err := c.Run(runs.WithStore(t.Context(), t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	ok := len(p.PDE) == 6 && p.ODE[0].RMSE < 0.1 && math.Abs(float64(p.ODEWeights)/float64(p.PDEWeights)-1) < 0.12
	for i := 1; i < len(p.PDE); i++ {
		ok = ok && p.PDE[i].RMSE < 0.1 && p.PDE[i].Gap < 1e-4 && p.ODE[i].Gap > 0.1
	}
	if !ok {
		t.Errorf("got\n%v", p)
	}
}

func TestMultipleShootingTable(t *testing.T) {
	c, ctx := experiments.DefaultMultipleShooting(experiments.Smoke), runs.WithStore(t.Context(), t.TempDir())
	c.Cuts, c.Seeds, c.Model.Encoder = c.Cuts[:2], []uint64{1, 2}, false
	table, err := c.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	windows, _ := table.Column("window")
	gaps, _ := table.Column("seam gap")
	if !slices.Equal(windows, []float64{5, 5, 9, 9}) || !(gaps[0] > 0 && gaps[1] != gaps[0] && math.IsNaN(gaps[2])) {
		t.Errorf("want seams in windows of 5 alone, got\n%v", table)
	}
	if again, err := c.Run(ctx); err != nil || again.String() != table.String() {
		t.Errorf("a second run gave %v\n%v\nwant the stored times of\n%v", err, again, table)
	}
	c.Cuts[0].Overlap = 0
	if _, err := c.Run(ctx); err == nil || !strings.Contains(err.Error(), "Overlap is 0") {
		t.Errorf("got %v, want a refusal before any training", err)
	}
}
