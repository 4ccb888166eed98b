package figure

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Cloud is a panel of points, coloured by Classes, by Values or all alike.
type Cloud struct {
	Title  string
	Points [][]float64 // [points][2]. One with a NaN or infinite coordinate is left out.
	// X and Y label the axes. With neither, the panel is a map, as suits t-SNE: its axes have one
	// scale and no ticks.
	X, Y string

	Classes   []string  // One for each point, shown in a legend.
	Values    []float64 // One for each point, shown on a colour bar. NaN and infinities are grey.
	ValueName string    // The colour bar's label.
}

const (
	maxCloud   = 50_000 // Points in a panel.
	maxClasses = 35     // Each gets its own pair of a colour and a marker.
)

// Scatter draws clouds of points in a row of square panels, each with its own legend or colour bar
// under it. The zero Cloud leaves a gap.
func Scatter(clouds ...Cloud) *Figure {
	if len(clouds) > maxColumns {
		return failed("Scatter", fmt.Errorf("there are %d clouds, over the limit of %d in a row; use Stack", len(clouds), maxColumns))
	}
	if !slices.ContainsFunc(clouds, func(c Cloud) bool { return !c.gap() }) {
		return failed("Scatter", errors.New("there is nothing to draw; give a Cloud with Points"))
	}
	r := row{panels: make([]*panel, len(clouds))}
	for i, c := range clouds {
		if c.gap() {
			continue
		}
		if err := c.check(); err != nil {
			return failed("Scatter", fmt.Errorf("cloud %d (%.40q): %w", i+1, c.Title, err))
		}
		r.panels[i] = c.panel()
	}
	return &Figure{rows: []row{r}, wraps: true, recipe: scatterRecipe(clouds)}
}

func (c Cloud) gap() bool {
	return c.Title+c.X+c.Y+c.ValueName == "" && c.Points == nil && c.Classes == nil && c.Values == nil
}

func (c Cloud) check() error {
	n, classes := len(c.Points), c.classNames()
	switch {
	case n == 0:
		return errors.New("there are no Points; give one or more")
	case n > maxCloud:
		return fmt.Errorf("there are %d points, over the limit of %d; take a sample", n, maxCloud)
	case c.Classes != nil && c.Values != nil:
		return errors.New("both Classes and Values are set; colour by one of them, or draw two clouds")
	case c.Classes != nil && len(c.Classes) != n:
		return fmt.Errorf("there are %d Classes, want one for each of the %d points", len(c.Classes), n)
	case (c.Values != nil || c.ValueName != "") && len(c.Values) != n:
		return fmt.Errorf("there are %d Values, want one for each of the %d points", len(c.Values), n)
	case len(classes) > maxClasses:
		return fmt.Errorf("there are %d different classes, over the limit of %d; merge some, or give numbers as Values", len(classes), maxClasses)
	}
	for i, p := range c.Points {
		if len(p) != 2 {
			return fmt.Errorf("point %d has %d coordinates, want 2; project the points with latent.PCA or latent.TSNE", i, len(p))
		}
		if checkSizes(p...) != nil {
			return fmt.Errorf("point %d is %v, want numbers within ±%g; leave it out", i, p, maxNumber)
		}
	}
	return errors.Join(checkText(c.Title, c.X, c.Y, c.ValueName), checkText(classes...), checkSizes(c.Values...))
}

// classNames returns the different classes in an order that does not depend on that of the points:
// names alphabetically, then numbers by size.
func (c Cloud) classNames() []string {
	numbers := map[string]float64{}
	for _, name := range c.Classes {
		if _, seen := numbers[name]; !seen {
			v, err := strconv.ParseFloat(name, 64)
			if err != nil {
				v = math.NaN()
			}
			numbers[name] = v
		}
	}
	return slices.SortedFunc(maps.Keys(numbers), func(a, b string) int {
		return cmp.Or(cmp.Compare(numbers[a], numbers[b]), cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	})
}

func (c Cloud) panel() *panel {
	x, y := axis{label: c.X, interval: emptyInterval}, axis{label: c.Y, interval: emptyInterval}
	for _, p := range c.Points {
		if x.shows(p[0]) && y.shows(p[1]) {
			x.interval, y.interval = x.add(p[0]), y.add(p[1])
		}
	}
	bare := c.X == "" && c.Y == ""
	if bare && x.lo <= x.hi {
		side := max(x.length(), y.length())
		for _, a := range []*axis{&x, &y} {
			extra := (side - a.length()) / 2
			a.interval = interval{a.lo - extra, a.hi + extra}
		}
	}
	marker, newKey := c.markers()
	points := make(dots, len(c.Points))
	// Shuffled, or the last class would cover the others.
	for k, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(points)) {
		points[k] = dot{plotter.XY{X: c.Points[i][0], Y: c.Points[i][1]}, marker(i)}
	}
	p := newPanel(c.Title, x.withMargins(), y.withMargins(), points)
	p.aspect, p.toScale, p.bare, p.newKey = 1, bare, bare, newKey
	return p
}

// markers returns each point's colour and shape, and what lays out the key to them, if they differ.
func (c Cloud) markers() (marker func(point int) draw.GlyphStyle, newKey func(vg.Length, style) key) {
	switch {
	case c.Classes != nil:
		names := c.classNames()
		marker = func(i int) draw.GlyphStyle { return seriesMarker(slices.Index(names, c.Classes[i])) }
		return marker, func(width vg.Length, s style) key { return newClassKey(names, width, s) }
	case c.Values != nil:
		span := emptyInterval.add(c.Values...)
		colours := newColourScale(colourMap{viridis.stops, noValueDot}, c.ValueName, span, span)
		marker = func(i int) draw.GlyphStyle {
			v := c.Values[i]
			if infinite(v) { // The bar under a cloud has no pointed ends to tell it from the largest.
				v = math.NaN()
			}
			return draw.GlyphStyle{Color: colours.colour(v), Shape: draw.CircleGlyph{}}
		}
		return marker, func(width vg.Length, s style) key { return newValueKey(colours, width, s) }
	}
	return func(int) draw.GlyphStyle { return seriesMarker(0) }, nil
}

// noValueDot is darker than the grey of a heat map, for a dot in that would not show on white.
const noValueDot = 0xb8b8b8

type dot struct {
	plotter.XY
	marker draw.GlyphStyle
}

// dots draws a cloud, in markers that are smaller the more there are.
type dots []dot

// Plot implements plot.Plotter.
func (ds dots) Plot(c draw.Canvas, p *plot.Plot) {
	radius := min(max(0.25*c.Size().X/vg.Length(math.Sqrt(float64(len(ds)))), 0.5), 2.2)
	x, y := p.Transforms(&c)
	for _, d := range ds {
		if d.marker.Radius = radius; within(p, d.X, d.Y) {
			c.DrawGlyphNoClip(d.marker, vg.Point{X: x(d.X), Y: y(d.Y)})
		}
	}
}
