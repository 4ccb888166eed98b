package coefficients_test

import (
	"testing"

	"github.com/goursat-lab/goursat/datasets/coefficients"
	"github.com/goursat-lab/goursat/datasets/equations"
)

// The generators and the fit share no numerics, so each checks the other, and the labels between.
func TestGeneratedData(t *testing.T) {
	t.Setenv("GOURSAT_RUNS", t.TempDir())
	kdv, heat, burgers, burgers2D := equations.DefaultKdVBurgers(), equations.DefaultHeat(), equations.DefaultBurgers(), equations.DefaultBurgers2D()
	kdv.Forced, heat.Forced, burgers.Forced = false, false, false
	burgers.Nu, burgers2D.Nu = equations.Range{Min: 0.1, Max: 0.2}, equations.Range{Min: 0.05, Max: 0.1}
	burgers2D.Tolerance = 1e-3
	for want, all := range map[coefficients.Verdict][]equations.Equation{
		coefficients.Obeys: {
			kdv, heat, burgers, burgers2D, equations.DefaultAdvection(), equations.DefaultAdvection2D(), equations.DefaultHeat2D(),
			equations.DefaultPDEBenchAdvection(), equations.DefaultPDEBenchBurgers(),
		},
		coefficients.Undecided:  {equations.DefaultHeat()}, // It is forced.
		coefficients.Unlabelled: {equations.DefaultWave()},
	} {
		for _, equation := range all {
			data, err := equations.Generate(t.Context(), equation, 1, 1)
			if err != nil {
				t.Fatal(err)
			}
			f, err := data.At(0)
			if err != nil {
				t.Fatal(err)
			}
			if fit, err := coefficients.Fit(f); err != nil || fit.Verdict != want {
				t.Errorf("%T: want the verdict %v; got %v\n%v", equation, want, err, fit)
			}
		}
	}
}
