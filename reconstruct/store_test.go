package reconstruct_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct"
	"github.com/goursat-lab/goursat/runs"
)

func TestASecondCallDoesNotCrossValidateAgain(t *testing.T) {
	ctx := runs.WithStore(t.Context(), t.TempDir())
	_, r := sample(wave, field.Regular{Stride: 6})
	methods := append(oracles(0.1), gp)
	counted := methods[0].Reconstructor.(*oracle)
	first := must(auto(methods...).Combine(ctx, r))
	before := counted.fits
	second := must(auto(methods...).Combine(ctx, r))
	if before != 13 || counted.fits != before+1 || first.Table.String() != second.Table.String() || !slices.Equal(must(first.SD(plane)).Values, must(second.SD(plane)).Values) {
		t.Errorf("after %d fits, a second call made %d more, and gave\n%vfor\n%v", before, counted.fits-before, second.Table, first.Table)
	}
	counted.errors[0] = 0.3
	near(t, "a changed method's error", must(auto(methods...).Combine(ctx, r)).Table.Rows[0].RMSE[0], 0.3, 0.03)
}

func TestABrokenStoreDoesNotChangeTheAnswer(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	broken := runs.WithStore(t.Context(), filepath.Join(file, "runs"))
	_, r := sample(wave, field.Regular{Stride: 6})
	want, got := must(cheap().Reconstruct(t.Context(), r)), must(cheap().Reconstruct(broken, r))
	if !slices.Equal(must(got.On(plane)).Values, must(want.On(plane)).Values) {
		t.Error("the field differs")
	}
	if _, err := reconstruct.DefaultAuto(nil).Reconstruct(broken, r); err == nil {
		t.Error("the Neural PDE, which needs the store, was left out")
	}
}

func TestEvaluateIsOnAndCanBeStopped(t *testing.T) {
	_, r := sample(wave, field.Random{Rate: 0.05})
	fit, large := must(linear.Reconstruct(t.Context(), r)), field.Grid{field.Span("t", 0, 1, 700), field.Span("x", 0, 1, 400)}
	if !floats.EqualApprox(must(reconstruct.Evaluate(t.Context(), fit, large)).Values, must(fit.On(large)).Values, 1e-10) {
		t.Error("the field differs")
	}
	ctx, cancel := context.WithCancel(t.Context())
	seen := 0
	stopping := field.NewReconstruction(2, nil, func(points []float64) ([]float64, error) {
		seen += len(points) / 2
		cancel()
		return make([]float64, len(points)/2), nil
	})
	if _, err := reconstruct.Evaluate(ctx, stopping, large); !errors.Is(err, context.Canceled) || seen > large.Len()/2 {
		t.Errorf("got %v, after %d of %d points", err, seen, large.Len())
	}
}
