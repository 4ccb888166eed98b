package store

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestTrailHoldsComputedAndLoadedRuns(t *testing.T) {
	plain := WithDir(t.Context(), t.TempDir())
	do := func(ctx context.Context, kind string, failure error) {
		_, err := Do(ctx, Spec{Kind: kind, Version: 1}, func(*Run) (Artifact, error) { return Artifact{}, failure })
		if !errors.Is(err, failure) {
			t.Fatal(err)
		}
	}
	do(plain, "loaded", nil)
	do(plain, "unrelated", nil)
	outer := WithTrail(plain)
	do(outer, "loaded", nil)
	do(outer, "loaded", nil)
	inner := WithTrail(outer)
	do(inner, "computed", nil)
	do(inner, "failed", errors.New("no"))
	for ctx, want := range map[context.Context][]string{plain: nil, outer: {"computed", "loaded"}, inner: {"computed"}} {
		runs, ok := Trail(ctx)
		var kinds []string
		for _, m := range runs {
			kinds = append(kinds, m.Kind)
		}
		if !slices.Equal(kinds, want) || ok != (want != nil) {
			t.Errorf("the trail is %q (%v), want %q", kinds, ok, want)
		}
	}
}
