package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Axes describes the frame round [Curves]. The zero value has linear axes and no text.
type Axes struct {
	Title      string
	X, Y       string // The labels of the horizontal and the vertical axis.
	LogX, LogY bool
}

// A Series is one curve.
type Series struct {
	Label string    // For the legend; a series without one is left out of it.
	X, Y  []float64 // A nil X counts from 1.
	// Low and High are the edges of a band round the line, with a value for each of Y, or both nil.
	// See also [Series.PlusMinus].
	Low, High []float64
}

const (
	maxSeries   = 1000
	maxLabelled = 100
	maxMarked   = 30   // The most points of a series that has markers.
	thinColumns = 1000 // A long series keeps four points in each of this many columns.
)

// Series differ in colour, marker and, once the colours run out, dashes.
var (
	// The palette of Masataka Okabe and Kei Ito, for all kinds of colour vision, less its yellow.
	seriesColours = []uint32{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000}
	seriesMarkers = []draw.GlyphDrawer{draw.CircleGlyph{}, polygon{4, 0.125}, polygon{3, 0.25}, polygon{4, 0}, polygon{3, 0.75}, polygon{3, 0}}
	seriesDashes  = [][]vg.Length{nil, {4, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}}
)

// seriesMarker returns the marker of series or class i.
func seriesMarker(i int) draw.GlyphStyle {
	return draw.GlyphStyle{Color: rgb(seriesColours[i%len(seriesColours)]), Radius: 2.2, Shape: seriesMarkers[i%len(seriesMarkers)]}
}

// Curves draws each series as a line, with markers if it has few points. A point that is NaN,
// infinite, or not positive on a log axis leaves a gap. A long series is thinned to what can be
// seen, spikes included. A band's edge that has no place on the axis lies at its end. The legend
// goes where it covers no data.
func Curves(opts Axes, series ...Series) *Figure {
	series = slices.Clone(series)
	for i, s := range series {
		series[i] = Series{s.Label, slices.Clone(s.X), slices.Clone(s.Y), slices.Clone(s.Low), slices.Clone(s.High)}
	}
	return curves(opts, thinColumns, series...)
}

// curves is Curves without its copy of the data, and with long series thinned to that many columns.
func curves(opts Axes, columns int, series ...Series) *Figure {
	if err := checkSeries(opts, series); err != nil {
		return failed("Curves", err)
	}
	x, y := axis{opts.X, emptyInterval, opts.LogX}, axis{opts.Y, emptyInterval, opts.LogY}
	finite, counted := false, true
	for _, s := range series {
		for i := range s.Y {
			p := s.point(i)
			if finite = finite || (axis{}).shows(p.X) && (axis{}).shows(p.Y); x.shows(p.X) && y.shows(p.Y) {
				x.interval, y.interval = x.add(p.X), y.add(p.Y)
				counted = counted && p.X == math.Trunc(p.X)
				if s.Low != nil {
					y = y.showing(s.Low[i]).showing(s.High[i])
				}
			}
		}
	}
	if finite && x.lo > x.hi {
		return failed("Curves", errors.New("a log axis shows positive numbers only, and no point has them; turn LogX or LogY off"))
	}
	var all legend
	for i, s := range series {
		marker := seriesMarker(i)
		line := draw.LineStyle{Color: marker.Color, Width: 1.2, Dashes: seriesDashes[i/len(seriesColours)%len(seriesDashes)]}
		if len(s.Y) > columns/2 {
			line.Width = 0.8
		}
		all = append(all, &curve{s, columns, line, marker})
	}
	p := newPanel(opts.Title, x.withMargins(), y.withMargins(), bands(all))
	p.counted, p.legend = counted, all
	for _, c := range all {
		p.Add(c)
	}
	return &Figure{rows: []row{{wide: true, panels: []*panel{p}}}, recipe: curvesRecipe(opts, series)}
}

func checkSeries(opts Axes, series []Series) error {
	if len(series) > maxSeries {
		return fmt.Errorf("there are %d series, over the limit of %d; draw fewer", len(series), maxSeries)
	}
	points, labelled := 0, 0
	for i, s := range series {
		if s.X != nil && len(s.X) != len(s.Y) {
			return fmt.Errorf("series %d (%.40q) has %d values in X and %d in Y, want as many, or a nil X", i+1, s.Label, len(s.X), len(s.Y))
		}
		if err := s.checkBand(); err != nil {
			return fmt.Errorf("series %d (%.40q) %w", i+1, s.Label, err)
		}
		if err := checkText(s.Label); err != nil {
			return err
		}
		if points += len(s.Y); s.labelled() {
			labelled++
		}
	}
	switch {
	case points == 0:
		return errors.New("there are no points; give a Series with values in Y")
	case labelled > maxLabelled:
		return fmt.Errorf("%d series have a Label, over the limit of %d in a legend; label fewer", labelled, maxLabelled)
	}
	return checkText(opts.Title, opts.X, opts.Y)
}

func (s Series) labelled() bool { return oneLine(s.Label) != "" }

func (s Series) point(i int) plotter.XY {
	if s.X == nil {
		return plotter.XY{X: float64(i + 1), Y: s.Y[i]}
	}
	return plotter.XY{X: s.X[i], Y: s.Y[i]}
}

// shows reports whether v has a place on the axis.
func (a axis) shows(v float64) bool { return math.Abs(v) <= maxNumber && (!a.log || v >= 1/maxNumber) }

// showing widens the axis to hold v, if that has a place on it.
func (a axis) showing(v float64) axis {
	if a.shows(v) {
		a.interval = a.add(v)
	}
	return a
}

// withMargins widens the axis, to keep the data off the frame.
func (a axis) withMargins() axis {
	const share = 0.04
	switch {
	case !a.log:
		r := a.opened()
		a.interval = interval{r.lo - share*r.length(), r.hi + share*r.length()}
	case a.lo > a.hi:
		a.interval = interval{1, 10}
	case a.hi <= a.lo*(1+1e-9):
		a.interval = interval{a.lo / 3, a.hi * 3}
	default:
		factor := math.Pow(10, min(share*(math.Log10(a.hi)-math.Log10(a.lo)), 5))
		a.interval = interval{a.lo / factor, a.hi * factor}
	}
	return a
}
