package store

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestLoadOnlyComputesNothing(t *testing.T) {
	f := newFixture(t)
	if LoadOnly(func() { f.fail(f.ctx, returning(1), ErrNotStored) }) || len(names(t, f.root)) > 0 {
		t.Error("a missing run went unreported, or left files")
	}
	f.want(f.ctx, returning(1), 1, true)
	if !LoadOnly(func() { f.want(f.ctx, returning(2), 1, false) }) {
		t.Error("a stored run was reported as missing")
	}
}

func TestUncachedLeavesOutNestedComputations(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // Its clock is simulated.
		f := newFixture(t)
		got := Uncached(func() {
			time.Sleep(time.Second)
			f.want(f.ctx, func(*Run) (Artifact, error) {
				time.Sleep(time.Minute)
				_, err := Do(f.ctx, Spec{Kind: "inner"}, func(*Run) (Artifact, error) { time.Sleep(time.Hour); return numbered(0), nil })
				return numbered(1), err
			}, 1, true)
			time.Sleep(time.Second)
		})
		if got != 2*time.Second {
			t.Errorf("got %v, want 2s", got)
		}
	})
}
