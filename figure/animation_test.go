package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

func sequence(frames int, f func(t, x, y float64) float64) *field.Field {
	g := field.Grid{field.Span("t", 0, 1, frames), field.Span("x", 0, 1, 4), field.Span("y", 0, 1, 4)}
	return must(field.FromFunc(g, func(p []float64) float64 { return f(p[0], p[1], p[2]) }))
}

func TestAnimationPlaysOnOneScale(t *testing.T) {
	// The top left quarter goes from 0 to 1, the bottom right has no value, and the rest stays at 0.
	f := sequence(3, func(t, x, y float64) float64 {
		switch {
		case x < 0.5 && y > 0.5:
			return t
		case x > 0.5 && y < 0.5:
			return math.NaN()
		}
		return 0
	})
	fig := Animation(Panel{}, Panel{Title: "Rising", Field: f})
	clear(f.Values)
	film := must(gif.DecodeAll(bytes.NewReader(must(os.ReadFile(save(t, fig, "gif"))))))
	if len(film.Image) != 3 || film.LoopCount != 0 {
		t.Fatalf("got %d frames and the loop count %d, want 3 that repeat", len(film.Image), film.LoopCount)
	}
	panel, screen := layOut(fig.rows, paperStyle).parts[0], image.NewRGBA(film.Image[0].Rect)
	at := func(across, down float64) color.RGBA {
		return screen.RGBAAt(
			int(panel.left.Dots(filmFileDPI)+across*panel.size.X.Dots(filmFileDPI)),
			int(panel.top.Dots(filmFileDPI)+down*panel.size.Y.Dots(filmFileDPI)))
	}
	for k, rising := range []uint32{0x440154, 0x21918c, 0xfde725} {
		draw.Draw(screen, screen.Rect, film.Image[k], image.Point{}, draw.Over)
		got := []color.RGBA{at(0.25, 0.25), at(0.25, 0.75), at(0.75, 0.75), screen.RGBAAt(0, 0)}
		if want := []color.RGBA{rgb(rising), rgb(0x440154), rgb(viridis.none), rgb(0xffffff)}; !slices.EqualFunc(got, want, near) {
			t.Errorf("frame %d has the colours %v, want %v", k, got, want)
		}
	}
}

func TestTimeLabels(t *testing.T) {
	for want, time := range map[string]field.Axis{
		"t = 0.00|t = 0.02|t = 0.04":      {Coords: []float64{0, 0.0202, 0.0404}},
		"time = −1.5 s|time = 0.0 s":      {Name: "time", Unit: "s", Coords: []float64{-1.5, 0}},
		"t = 1700000000|t = 1700000060":   {Coords: []float64{1.7e9, 1.7e9 + 60}},
		"t = 2.5":                         {Coords: []float64{2.5}},
		"t = 1e−12|t = 2e−12|t = 3.5e−12": {Coords: []float64{1e-12, 2e-12, 3.5e-12}},
	} {
		if got := strings.Join(timeLabels(time), "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBadAnimations(t *testing.T) {
	zeros := func(frames int) Panel {
		return Panel{Field: sequence(frames, func(_, _, _ float64) float64 { return 0 })}
	}
	for want, fig := range map[string]*Figure{
		"there is no field":      Animation(),
		"field is nil":           Animation(Panel{Title: "Lost"}),
		"with Fields":            Animation(Panel{Field: constant(unitGrid(2, 2), 0)}),
		"not the first field's":  Animation(zeros(2), zeros(3)),
		"over the limit of 1000": Animation(zeros(1001)),
		"cannot be stacked":      Stack(Animation(zeros(2))),
		"end the name with .gif": Animation(zeros(2)),
		"or an Animation":        Fields(zeros(2)),
	} {
		if err := fig.Save(filepath.Join(t.TempDir(), "a.png")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
