package experiments

import (
	"math"
	"testing"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/runs"
)

func TestAblationsRunAtEveryLevel(t *testing.T) {
	ctx := runs.WithStore(t.Context(), t.TempDir())
	for _, at := range []func(Budget) Ablation{SizeAblation, MaskAblation, PatchAblation, AugmentationAblation, ResolutionAblation, RecipeAblation} {
		if err := at(Full).Config.Validate(); err != nil {
			t.Error(err)
		}
		a := at(Smoke)
		a.Config.Encoder.Depth, a.Config.Decoder.Depth, a.Config.Batch = 1, 1, 8
		table, err := a.Run(ctx)
		if err != nil {
			t.Fatal(err)
		}
		seen := map[float64]bool{}
		for _, row := range table.Rows {
			if row.Err != nil || !(row.Values[0] > 0 && row.Values[0] < row.Values[1]) || seen[row.Values[0]] {
				t.Fatalf("a level failed, or changed nothing:\n%v", table)
			}
			seen[row.Values[0]] = true
		}
	}
}

// A filler that is off by 0.1 wherever it guesses has a known error by both measures.
func TestMaskedMeasures(t *testing.T) {
	ctx := runs.WithStore(t.Context(), t.TempDir())
	heat := equations.DefaultHeat()
	heat.Frames, heat.Points = 50, 20
	data, err := Mixture(ctx, 1, 1, heat, heat)
	if err != nil {
		t.Fatal(err)
	}
	cfg := mae.Default1D()
	cfg.Steps = 0
	model, err := mae.Train(ctx, data, cfg)
	if err != nil {
		t.Fatal(err)
	}
	calls := 0
	all, hidden, err := DefaultMaskedReconstruction(model, data).score(ctx, data, 0, func(*field.Field) (*field.Field, error) {
		f, err := firstFrames(data, calls, 40)
		calls++
		for i := range f.Values {
			f.Values[i] += 0.1
		}
		return f, err
	})
	if err != nil || math.Abs(all-0.0075) > 1e-9 || math.Abs(hidden-0.01) > 1e-9 {
		t.Errorf("the errors are %g and %g (%v), want 0.0075 and 0.01", all, hidden, err)
	}
}

// heat + Burgers − still is exact to first order in time, so halving the time quarters its error.
func TestArithmeticSolutionsShareTheirStart(t *testing.T) {
	ctx, c := runs.WithStore(t.Context(), t.TempDir()), DefaultLatentArithmetic(nil)
	c.Samples, c.Frames = 2, 9
	solutions, err := c.Solutions(ctx)
	if err != nil {
		t.Fatal(err)
	}
	s := solutions[1]
	gap := func(frame int) (worst float64) {
		for i := 100 * frame; i < 100*(frame+1); i++ {
			worst = max(worst, math.Abs(s.Heat.Values[i]+s.Burgers.Values[i]-s.Still.Values[i]-s.Viscous.Values[i]))
		}
		return worst
	}
	if order := math.Log2(gap(8) / gap(4)); !(math.Abs(order-2) < 0.1) {
		t.Errorf("the error has order %.2f in time, want 2", order)
	}
}
