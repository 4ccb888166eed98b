package figure

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/vg"

	"github.com/goursat-lab/goursat/field"
)

// The published ends and centres of the colour maps.
var (
	purple, teal, yellow = rgb(0x440154), rgb(0x21918c), rgb(0xfde725)
	blue, pale, red      = rgb(0x053061), rgb(0xf7f7f7), rgb(0x67001f)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func unitGrid(nt, nx int) field.Grid {
	return field.Grid{field.Span("t", 0, 1, nt), field.Span("x", 0, 1, nx)}
}

func fieldOf(g field.Grid, f func(t, x float64) float64) *field.Field {
	return must(field.FromFunc(g, func(p []float64) float64 { return f(p[0], p[1]) }))
}

func constant(g field.Grid, v float64) *field.Field {
	return fieldOf(g, func(_, _ float64) float64 { return v })
}

func save(t *testing.T, fig *Figure, ext string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "figure."+ext)
	if err := fig.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// tool runs a program and returns its output, or skips the test if it is not installed.
func tool(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("%s is not installed", name)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil || strings.Contains(stderr.String(), "Syntax") {
		t.Fatalf("%s: %v: %s%.5000s", name, err, &stderr, out)
	}
	return out
}

// A picture is a rendered figure, with the layout that says where its parts should be.
type picture struct {
	*testing.T
	image.Image
	page
}

// render draws fig for a cell, or saves it in a format and has another program draw that.
func render(t *testing.T, fig *Figure, format string) picture {
	t.Helper()
	var data []byte
	switch format {
	case "cell":
		var b bytes.Buffer
		if err := fig.check(); err != nil {
			t.Fatal(err)
		}
		if err := fig.write(&b, fig.venue.style(), forCell(cellDPI)); err != nil {
			t.Fatal(err)
		}
		data = b.Bytes()
	case "png":
		data = must(os.ReadFile(save(t, fig, format)))
	case "svg":
		data = tool(t, "rsvg-convert", "-d", "144", "-p", "144", save(t, fig, format))
	case "pdf":
		data = tool(t, "pdftoppm", "-r", "144", "-png", save(t, fig, format))
	}
	return picture{t, must(png.Decode(bytes.NewReader(data))), layOut(fig.rows, fig.venue.style())}
}

func inEachFormat(t *testing.T, fig *Figure, check func(picture)) {
	for _, format := range []string{"cell", "png", "svg", "pdf"} {
		t.Run(format, func(t *testing.T) { check(render(t, fig, format)) })
	}
}

// colour returns the pixel that is the shares x and y across a part, from its bottom left corner.
func (p picture) colour(part int, x, y float64) color.RGBA {
	box, scale := p.parts[part], float64(p.Bounds().Dx())/float64(p.size.X)
	at := vg.Point{X: box.left + vg.Length(x)*box.size.X, Y: box.top + vg.Length(1-y)*box.size.Y}
	return color.RGBAModel.Convert(p.At(int(float64(at.X)*scale), int(float64(at.Y)*scale))).(color.RGBA)
}

// where returns the shares across a panel at which a point of the data lies.
func (p picture) where(part int, x, y float64) (float64, float64) {
	f := p.parts[part].drawer.(*frame)
	return f.X.Norm(x), f.Y.Norm(y)
}

func near(a, b color.RGBA) bool {
	return math.Abs(float64(a.R)-float64(b.R))+math.Abs(float64(a.G)-float64(b.G))+math.Abs(float64(a.B)-float64(b.B)) <= 24
}

func (p picture) want(part int, x, y float64, want color.RGBA) {
	p.Helper()
	if got := p.colour(part, x, y); !near(got, want) {
		p.Errorf("part %d at (%.3f, %.3f) is %v, want %v", part, x, y, got, want)
	}
}

func (p picture) wantAtPoint(part int, x, y float64, want color.RGBA) {
	p.Helper()
	x, y = p.where(part, x, y)
	p.want(part, x, y, want)
}

// wantClearEdges checks that nothing is cut off by the edge of the page.
func (p picture) wantClearEdges() {
	p.Helper()
	b := p.Bounds()
	for y := range b.Dy() {
		for x := range b.Dx() {
			if b.Inset(2).Overlaps(image.Rect(x, y, x+1, y+1)) {
				continue
			}
			if r, g, _, _ := p.At(x, y).RGBA(); r < 0xf000 || g < 0xf000 {
				p.Fatalf("there is ink at (%d, %d), on the edge of %v", x, y, b)
			}
		}
	}
}

func TestHeatMapIsUprightAndFillsItsAxes(t *testing.T) {
	f := &field.Field{Grid: unitGrid(2, 2), Values: []float64{0, 1, math.NaN(), 2}}
	inEachFormat(t, Fields(Panel{Field: f}), func(p picture) {
		for _, in := range []float64{0.015, 0.48} { // By the frame, and by the sharp edge between cells.
			p.want(0, in, in, purple)
			p.want(0, in, 1-in, teal)
			p.want(0, 1-in, in, rgb(viridis.none))
			p.want(0, 1-in, 1-in, yellow)
		}
		p.want(1, 0.5, 0.012, purple)
		p.want(1, 0.5, 0.5, teal)
		p.want(1, 0.5, 0.988, yellow)
		p.wantClearEdges()
	})
}

func TestUnevenCellsMeetHalfway(t *testing.T) {
	g := field.Grid{{Name: "t", Coords: []float64{0, 1, 9}}, {Name: "x", Coords: []float64{0}}}
	p := render(t, Fields(Panel{Field: &field.Field{Grid: g, Values: []float64{0, 1, 2}}}), "cell")
	for at, want := range map[float64]color.RGBA{-0.3: purple, 0.4: purple, 0.6: teal, 4.9: teal, 5.1: yellow, 12.8: yellow} {
		p.wantAtPoint(0, at, 0, want)
	}
}

func TestCellsThatShareAPixelAreAveraged(t *testing.T) {
	f := constant(unitGrid(2, 4800), 0)
	for i := 1; i < len(f.Values); i += 2 {
		f.Values[i] = 2
	}
	p := render(t, Fields(Panel{Field: f}), "cell")
	for y := 0.1; y < 1; y += 0.1 {
		p.want(0, 0.3, y, teal)
	}
}

func TestScalesAreShared(t *testing.T) {
	g := unitGrid(3, 3)
	p := render(t, Stack(
		Fields(Panel{Field: constant(g, 1)}, Panel{Field: constant(g, 2)}, Panel{Field: constant(g, 3)}),
		Differences(Panel{}, Panel{Field: constant(g, 0)}, Panel{Field: constant(g, 5)}),
		Fields(Panel{Field: constant(g, 7)}),
		Differences(Panel{Field: constant(g, 0)}, Panel{Field: constant(g, math.NaN())}),
	), "cell")
	for part, want := range map[int]color.RGBA{0: purple, 1: teal, 2: yellow, 4: pale, 5: red, 7: teal, 9: pale, 10: rgb(blueToRed.none)} {
		p.want(part, 0.5, 0.5, want)
	}
	p.want(6, 0.5, 0.012, blue)
	for below, above := range map[int]int{4: 1, 5: 2, 7: 0, 10: 1} {
		if a, b := p.parts[above], p.parts[below]; a.left != b.left || a.size != b.size {
			t.Errorf("part %d is not aligned under part %d", below, above)
		}
	}
}

func TestChannelsGetARowEach(t *testing.T) {
	f := &field.Field{Grid: unitGrid(2, 1), Channels: []field.Channel{{Name: "h"}, {Name: "u"}}, Values: []float64{0, 100, 1, -100}}
	p := render(t, Fields(Panel{Field: f}), "cell")
	p.want(0, 0.25, 0.5, purple)
	p.want(0, 0.75, 0.5, yellow)
	p.want(2, 0.25, 0.5, yellow)
	p.want(2, 0.75, 0.5, purple)
}

func TestComparisonShowsReadingsAndSignedErrors(t *testing.T) {
	g := unitGrid(100, 128)
	truth := fieldOf(g, func(t, _ float64) float64 { return math.Round(t) })
	readings := field.Readings{Points: []field.Reading{{At: []float64{0.2, 0.7}, Value: 0}, {At: []float64{0.9, 0.3}, Value: 1}}}
	inEachFormat(t, Comparison(truth, readings, Panel{"flat", constant(g, 0.5)}), func(p picture) {
		p.want(0, 0.25, 0.5, purple)
		p.want(0, 0.75, 0.5, yellow)
		p.want(1, 0.5, 0.5, teal)
		p.wantAtPoint(3, 0.2, 0.7, purple)
		p.wantAtPoint(3, 0.9, 0.3, yellow)
		p.wantAtPoint(3, 0.2, 0.3, rgb(viridis.none))
		p.want(4, 0.25, 0.5, red)
		p.want(4, 0.75, 0.5, blue)
		p.wantClearEdges()
	})
}

func TestManyReadingsMakeASmallImage(t *testing.T) {
	f := fieldOf(unitGrid(400, 200), func(t, x float64) float64 {
		if t > 0.5 {
			return math.NaN()
		}
		return math.Round(x)
	})
	for _, grid := range []field.Grid{f.Grid, nil} {
		readings := must(f.Readings())
		readings.Grid = grid
		fig := Comparison(nil, readings, Panel{Field: f})
		p := render(t, fig, "cell")
		p.wantAtPoint(0, 0.25, 0.25, purple)
		p.wantAtPoint(0, 0.25, 0.75, yellow)
		p.wantAtPoint(0, 0.51, 0.75, rgb(viridis.none))
		if size := must(os.Stat(save(t, fig, "svg"))).Size(); size > 50e3 {
			t.Errorf("the SVG of %d readings has %d bytes", len(readings.Points), size)
		}
	}
}

func TestOutliersDoNotFlattenAComparison(t *testing.T) {
	g := unitGrid(40, 40)
	truth := fieldOf(g, func(t, _ float64) float64 { return math.Round(t) })
	estimate := constant(g, 0.5)
	estimate.Values[0] = 1e9
	p := render(t, Comparison(truth, must(field.Sample(truth, field.Regular{Stride: 8})), Panel{Field: estimate}), "cell")
	if near(p.colour(0, 0.25, 0.5), p.colour(0, 0.75, 0.5)) {
		t.Error("the truth's two values have one colour")
	}
	p.want(4, 0.75, 0.5, blue)
	for _, part := range []int{2, 5} { // Both bars point up, and only up.
		p.want(part, 0.15, 0.99, rgb(0xffffff))
		if near(p.colour(part, 0.2, 0.01), rgb(0xffffff)) {
			t.Errorf("bar %d has a pointed foot", part)
		}
	}
}

func TestArrowsPointAlongTheField(t *testing.T) {
	g := field.Grid{field.Span("x", 0, 0, 1), field.Span("y", 0, 0, 1)}
	arrow := func(u, v float64) Panel {
		return Panel{Field: &field.Field{Grid: g, Channels: make([]field.Channel, 2), Values: []float64{u, v}}}
	}
	fig := Vectors(arrow(2, 0), arrow(0, -2), arrow(-1, 0), arrow(0, 0), arrow(math.NaN(), 1))
	inEachFormat(t, fig, func(p picture) {
		// ink returns the centre and the amount of the darkness in a panel.
		ink := func(part int) (cx, cy, amount float64) {
			background := float64(p.colour(part, 0.2, 0.2).B)
			for x := -0.1; x < 0.1; x += 0.001 {
				for y := -0.1; y < 0.1; y += 0.001 {
					dark := 1 - float64(p.colour(part, 0.5+x, 0.5+y).B)/background
					cx, cy, amount = cx+dark*x, cy+dark*y, amount+dark
				}
			}
			return cx / amount, cy / amount, amount
		}
		x0, y0, long := ink(0)
		x1, y1, _ := ink(1)
		x2, _, short := ink(2)
		if !(x0 > 2*math.Abs(y0) && -y1 > 2*math.Abs(x1) && x2 < 0) { // The head is the heavy end.
			p.Errorf("the ink leans to (%g, %g), (%g, %g) and x = %g, want right, down and left", x0, y0, x1, y1, x2)
		}
		if !(short > 0 && short < 0.7*long) {
			p.Errorf("half the magnitude has %g of ink, and all of it %g", short, long)
		}
		for _, part := range []int{3, 4} {
			p.want(part, 0.5, 0.5, p.colour(part, 0.2, 0.2))
		}
	})
}

func TestCurvesKeepSpikesAndGaps(t *testing.T) {
	y := slices.Repeat([]float64{1}, 200_000)
	y[50_000], y[150_000] = 1000, 0.001
	for i := 90_000; i < 110_000; i++ {
		y[i] = []float64{math.NaN(), math.Inf(1), -1, 0}[i%4]
	}
	inEachFormat(t, Curves(Axes{LogY: true}, Series{Y: y}), func(p picture) {
		for _, c := range []struct {
			x, y float64
			ink  bool
		}{{50_001, 500, true}, {150_001, 0.002, true}, {20_000, 1, true}, {100_000, 1, false}, {60_000, 30, false}} {
			x, y := p.where(0, c.x, c.y)
			if got := p.colour(0, x, y); (got.R < 160) != c.ink {
				p.Errorf("at (%g, %g) the colour is %v, want ink: %v", c.x, c.y, got, c.ink)
			}
		}
	})
}

func TestLabelsAreNotCutOff(t *testing.T) {
	long := strings.Repeat("a long label ", 6) + strings.Repeat("W", 40)
	f := fieldOf(field.Grid{field.Span(long, 1.7e9, 1.7e9+100, 5), field.Span(long, -1e-7, 1e-7, 5)}, func(t, x float64) float64 { return t * x })
	f.Channels = []field.Channel{{Name: long, Unit: "m/s"}}
	many := slices.Repeat([]Series{{Label: long, Y: []float64{-1e9, 1e9}}}, 5)
	for _, fig := range []*Figure{Fields(Panel{long, f}, Panel{long, f}), Curves(Axes{Title: long, X: long, Y: long}, many...)} {
		render(t, fig, "cell").wantClearEdges()
	}
}

func TestTextStaysText(t *testing.T) {
	const symbols = "ν×∂π−² ∇φ₀ 10⁻³"
	titles := []string{symbols, `</text><image a="&"`, `(\) $x^2$ %s {nb}`, "Truth, AVA"}
	var panels []Panel
	for _, title := range append(titles, "bad\x00\xff\uffff 中 😀") {
		panels = append(panels, Panel{title, constant(unitGrid(2, 2), 1)})
	}
	fig := Stack(Fields(panels[:2]...), Fields(panels[2:4]...), Fields(panels[4]))
	check := func(t *testing.T, text string) {
		for _, title := range titles {
			if !strings.Contains(text, title) {
				t.Errorf("%q is not in the file's text, %q", title, text)
			}
		}
	}
	t.Run("svg", func(t *testing.T) {
		var text strings.Builder
		for d := xml.NewDecoder(bytes.NewReader(must(os.ReadFile(save(t, fig, "svg"))))); ; {
			token, err := d.Token()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatal(err)
			}
			if data, ok := token.(xml.CharData); ok {
				text.Write(data)
			}
		}
		check(t, text.String())
		encoded := regexp.MustCompile(`font/ttf;base64,([^)]*)`).FindStringSubmatch(text.String())
		if encoded == nil {
			t.Fatal("no font is embedded")
		}
		embedded := must(sfnt.Parse(must(base64.StdEncoding.DecodeString(encoded[1]))))
		for _, r := range symbols + "Q" {
			if has := must(embedded.GlyphIndex(nil, r)) != 0; has == (r == 'Q') {
				t.Errorf("that the embedded font has %c is %v", r, has)
			}
		}
	})
	t.Run("pdf", func(t *testing.T) {
		path := save(t, fig, "pdf")
		if !bytes.Contains(must(os.ReadFile(path)), []byte("/FontFile2")) {
			t.Error("no font is embedded")
		}
		check(t, string(tool(t, "pdftotext", "-enc", "UTF-8", path, "-")))
	})
	t.Run("pdf glyphs", func(t *testing.T) {
		fig := Fields(panels[0])
		ours, theirs := render(t, fig, "cell"), render(t, fig, "pdf")
		var ink, differing int
		for y := range 2 * int(ours.parts[0].top-pad) { // The title, at two pixels a point.
			for x := range ours.Bounds().Dx() {
				a, _, _, _ := ours.At(x, y).RGBA()
				b, _, _, _ := theirs.At(x, y).RGBA()
				if a < 0x8000 {
					ink++
				}
				if max(a, b)-min(a, b) > 0xc000 {
					differing++
				}
			}
		}
		if ink < 100 || differing > ink/3 {
			t.Errorf("the title has %d dark pixels in PNG, and %d pixels differ in PDF", ink, differing)
		}
	})
}

func TestLargeFieldMakesASmallPDF(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	noise := fieldOf(unitGrid(1024, 1024), func(_, _ float64) float64 { return rng.Float64() })
	fig := Fields(Panel{Field: noise})
	for _, fig := range []*Figure{fig, fig.For(Venue{Width: 7, TitleSize: 9, TickSize: 7, PanelHeight: 5})} {
		if size := must(os.Stat(save(t, fig, "pdf"))).Size(); size > 1e6 {
			t.Errorf("the PDF has %d bytes, want under 1 MB", size)
		}
	}
}
