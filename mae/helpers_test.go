package mae

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newStore(t *testing.T) context.Context { return store.WithDir(t.Context(), t.TempDir()) }

// waves returns travelling sines on a periodic grid of the given shape, with a phase for each channel.
func waves(n, channels int, shape ...int) field.Fields {
	grid := field.Grid{field.Span("t", 0, 0.1, shape[0])}
	for k, points := range shape[1:] {
		grid = append(grid, field.Span("xyzw"[k:k+1], 0, 1-1/float64(points), points))
	}
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	var fields field.Fields
	for range n {
		f := &field.Field{Grid: grid, Channels: make([]field.Channel, channels), Label: field.Label{Boundary: field.Periodic}}
		start, height := rng.Float64(), 0.5+rng.Float64()
		for i := range grid.Len() {
			phase := start
			for _, x := range grid.Point(i) {
				phase += x
			}
			for c := range channels {
				f.Values = append(f.Values, 3*float64(c)+height*math.Sin(2*math.Pi*phase+float64(c)))
			}
		}
		fields = append(fields, f)
	}
	return fields
}

// shrink cuts a recipe down to windows of 4 frames, patches of 2 and a few steps.
func shrink(c Config) Config {
	c.Window = 4
	for k := range c.Patch {
		c.Patch[k] = 2
	}
	for _, t := range []*Transformer{&c.Encoder, &c.Decoder} {
		t.Width, t.Depth, t.Heads, t.HeadSize, t.Hidden = 16, 1, 2, 8, 16
	}
	c.MaskRatios, c.Steps, c.Batch = []float64{0.5}, 3, 4
	return c
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one that says %q", err, part)
		}
	}
}
