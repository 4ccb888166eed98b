package field

import (
	"slices"
	"testing"
)

func TestFrame(t *testing.T) {
	f := &Field{
		Grid: Grid{Span("t", 0, 1, 2), Span("x", 0, 1, 2), Span("y", 0, 0, 1)}, Channels: make([]Channel, 2),
		Values: []float64{0, 1, 2, 3, 4, 5, 6, 7}, Label: Label{Equation: "smoke"},
	}
	got := must(f.Frame(1))
	if got.Validate() != nil || got.Grid[0].Name != "x" || got.Label.Equation != "smoke" || !slices.Equal(got.Values, f.Values[4:]) {
		t.Errorf("got %+v", got)
	}
	for _, err := range []error{errorOf(f.Frame(2)), errorOf(f.Frame(-1)), errorOf((*Field)(nil).Frame(0)), errorOf(must(got.Frame(0)).Frame(0))} {
		if err == nil {
			t.Error("a frame that is not there gave no error")
		}
	}
}
