package mae

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/goursat-lab/goursat/field"
)

// A window is a stretch of a field's frames, and the patches in it that have no NaN.
type window struct {
	start   int
	visible []int32 // Ascending.
}

// fit returns the geometry of f's windows, or what to change about f.
func (n network) fit(f *field.Field) (geometry, error) {
	if err := f.Validate(); err != nil {
		return geometry{}, err
	}
	shape := f.Grid.Shape()
	if err := n.takes(shape, f.NumChannels()); err != nil {
		return geometry{}, err
	}
	return n.geometry(shape[1:]), nil
}

// takes returns what to change about a field of this shape, or nil.
func (n network) takes(shape []int, channels int) error {
	switch {
	case len(shape) != len(n.Patch):
		return fmt.Errorf("mae: the field has %d space axes and the model %d; use a model for that many", len(shape)-1, len(n.Patch)-1)
	case channels != n.Channels:
		return fmt.Errorf("mae: the field has %d channel(s) and the model %d; pass each channel as a field of its own, or train a model on such data", channels, n.Channels)
	case shape[0] < n.Window:
		return fmt.Errorf("mae: the field has %d frames, want at least the model's window of %d", shape[0], n.Window)
	case shape[0]%n.Patch[0] != 0:
		return fmt.Errorf("mae: the field has %d frames, want a multiple of the patch's %d; keep some with Frames(0, %d)", shape[0], n.Patch[0], shape[0]-shape[0]%n.Patch[0])
	}
	nearest, call := make([]int, len(shape)-1), "mae.Resize(f"
	for k, points := range shape[1:] {
		nearest[k] = min(max(points-points%n.Patch[k+1], n.Least[k]), n.Most[k])
		call += fmt.Sprint(", ", nearest[k])
	}
	if !slices.Equal(nearest, shape[1:]) {
		return fmt.Errorf("mae: the field has %v points, and the model takes %v to %v in steps of %v; use %s)", shape[1:], n.Least, n.Most, n.Patch[1:], call)
	}
	return nil
}

// cut tiles f with windows. offsets is g's.
func cut(f *field.Field, g geometry, offsets [][]int) ([]window, error) {
	var windows []window
	for _, start := range windowStarts(len(f.Grid[0].Coords), g.shape[0]) {
		w, values := window{start: start}, f.Values[start*g.frameSize():]
		for p, patch := range offsets {
			if !slices.ContainsFunc(patch, func(at int) bool { return math.IsNaN(values[at]) }) {
				w.visible = append(w.visible, int32(p))
			}
		}
		if w.visible == nil {
			return nil, fmt.Errorf("mae: every patch of %v in frames %d to %d has a NaN, so the encoder would see nothing; for scattered readings use package npde",
				g.patch, start, start+g.shape[0]-1)
		}
		windows = append(windows, w)
	}
	return windows, nil
}

// batches groups neighbouring windows that have equally many visible patches, up to a few thousand patches in all.
func batches(windows []window, g geometry) [][]window {
	var groups [][]window
	for len(windows) > 0 {
		n := 1
		for n < len(windows) && n*g.patches() < 2048 && len(windows[n].visible) == len(windows[0].visible) {
			n++
		}
		groups, windows = append(groups, windows[:n]), windows[n:]
	}
	return groups
}

// Hide returns a copy of f in which a share of each window's patches, chosen at random, is NaN.
// The ratio is from 0 to below 1. Fields of one shape get the same mask from the same seed.
func (m *Model) Hide(f *field.Field, ratio float64, seed uint64) (*field.Field, error) {
	if !(ratio >= 0 && ratio < 1) {
		return nil, fmt.Errorf("mae: the mask ratio is %g, want 0 or more and below 1, so that the encoder sees something", ratio)
	}
	g, err := m.net.fit(f)
	if err != nil {
		return nil, err
	}
	masked := *f
	masked.Values = slices.Clone(f.Values)
	rng, offsets := rand.New(rand.NewPCG(seed, 0)), g.offsets()
	for values := range slices.Chunk(masked.Values, g.shape[0]*g.frameSize()) {
		patches := upTo(len(values) / g.patchSize()) // The last stretch may be shorter than a window.
		shuffle(patches, rng)
		for _, p := range patches[:hiddenCount(ratio, len(patches))] {
			for _, at := range offsets[p] {
				values[at] = math.NaN()
			}
		}
	}
	return &masked, nil
}
