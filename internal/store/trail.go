package store

import (
	"context"
	"maps"
	"slices"
	"sync"
)

type trailKey struct{}

// A trail holds the runs that a context has computed or loaded.
type trail struct {
	outer *trail // May be nil.
	mu    sync.Mutex
	runs  map[string]Manifest // By folder name.
}

// WithTrail returns a context that remembers what [Do] returns under it. Earlier trails of ctx go on too.
func WithTrail(ctx context.Context) context.Context {
	outer, _ := ctx.Value(trailKey{}).(*trail)
	return context.WithValue(ctx, trailKey{}, &trail{outer: outer, runs: map[string]Manifest{}})
}

// Trail returns the manifests, less their State, of the runs since ctx's last [WithTrail], sorted by
// kind and key. It reports whether there is a trail.
func Trail(ctx context.Context) (runs []Manifest, ok bool) {
	t, ok := ctx.Value(trailKey{}).(*trail)
	if !ok {
		return nil, false
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(t.runs)) {
		runs = append(runs, t.runs[name])
	}
	return runs, true
}

// leaveTrail adds a result, unless it is nil, to the trails of ctx.
func leaveTrail(ctx context.Context, result *Result) {
	if result != nil {
		AddToTrail(ctx, result.Manifest)
	}
}

// AddToTrail adds a run to the trails of ctx, such as one that another process used on its behalf.
func AddToTrail(ctx context.Context, m Manifest) {
	m.State = nil
	for t, _ := ctx.Value(trailKey{}).(*trail); t != nil; t = t.outer {
		t.mu.Lock()
		t.runs[m.Kind+"-"+m.Key] = m
		t.mu.Unlock()
	}
}
