package field

import (
	"slices"
	"testing"
)

func TestFrames(t *testing.T) {
	f := &Field{Grid: Grid{Span("t", 0, 3, 4), Span("x", 0, 0, 1)}, Channels: make([]Channel, 2), Values: []float64{0, 1, 2, 3, 4, 5, 6, 7}}
	part, err := f.Frames(1, 3)
	if err != nil || !slices.Equal(part.Values, []float64{2, 3, 4, 5}) || !slices.Equal(part.Grid[0].Coords, []float64{1, 2}) || len(f.Grid[0].Coords) != 4 {
		t.Errorf("got %+v, %v", part, err)
	}
	for _, r := range [][2]int{{-1, 2}, {2, 2}, {0, 5}} {
		if _, err := f.Frames(r[0], r[1]); err == nil {
			t.Errorf("frames %v gave no error", r)
		}
	}
}
