package store

import (
	"os"
	"slices"
	"testing"
)

func TestReadingPartOfARun(t *testing.T) {
	ctx, spec := WithDir(t.Context(), t.TempDir()), Spec{Kind: "part"}
	if Has(ctx, spec) {
		t.Error("an empty store has the run")
	}
	result, err := Do(ctx, spec, func(*Run) (Artifact, error) {
		return Artifact{Tensors: map[string]Tensor{"u": {Shape: []int{2, 2}, Data: []float32{1, 2, 3, 4}}}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if !Has(ctx, spec) || Has(WithForce(ctx), spec) {
		t.Error("want the run to be found, unless forced")
	}
	values, err := result.OnDisk()
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float32, 2)
	if err := values.ReadAt(got, 1); err != nil || !slices.Equal(got, []float32{2, 3}) {
		t.Errorf("got %v and %v, want 2 and 3", got, err)
	}
	if values.ReadAt(got, 3) == nil {
		t.Error("reading past the end gave no error")
	}
	if err := os.Remove(result.TensorsPath()); err != nil || Has(ctx, spec) {
		t.Errorf("a run without its tensors counts as there (%v)", err)
	}
}
