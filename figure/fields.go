package figure

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/goursat-lab/goursat/field"
)

// A Panel is a field on two axes, with its title. In [Fields], [Differences] and [Vectors] the zero
// Panel leaves a gap, so that the rows of a [Stack] can be lined up.
type Panel struct {
	Title string
	Field *field.Field
}

// Fields draws heat maps in a row, on one colour scale. Fields with several channels get a row and
// a scale for each.
func Fields(panels ...Panel) *Figure {
	return heatMaps("Fields", panels, func(label string, data reach) *colourScale {
		return newColourScale(viridis, label, data.finite, data.all)
	})
}

// Differences is like [Fields], on a scale from blue to red that is centred on zero.
func Differences(panels ...Panel) *Figure {
	return heatMaps("Differences", panels, func(label string, data reach) *colourScale {
		size := max(-data.finite.lo, data.finite.hi, 0)
		return newColourScale(blueToRed, label, interval{-size, size}, data.all)
	})
}

func heatMaps(constructor string, panels []Panel, newScale func(label string, data reach) *colourScale) *Figure {
	first, err := checkRow(panels)
	if err != nil {
		return failed(constructor, err)
	}
	fig := &Figure{wraps: true, recipe: panelsRecipe(constructor, panels)}
	for channel := range first.NumChannels() {
		sheets, data := make([]sheet, len(panels)), noReach
		for i, p := range panels {
			if p.Field != nil {
				sheets[i] = newSheet(p.Field, channel)
				data = data.add(sheets[i].values...)
			}
		}
		colours := newScale(channelLabel(first.Channels, channel), data)
		fig.rows = append(fig.rows, fieldRow(panels, colours, func(i int) []plot.Plotter {
			return []plot.Plotter{heatMap{sheets[i], colours}}
		}))
	}
	return fig
}

// fieldRow returns a row with the given layers for each panel that is not a gap.
func fieldRow(panels []Panel, colours *colourScale, layers func(i int) []plot.Plotter) row {
	r := row{panels: make([]*panel, len(panels))}
	for i, p := range panels {
		if p.Field == nil {
			continue
		}
		var alike []field.Grid
		for _, q := range panels {
			if q.Field != nil && sameRegion(p.Field.Grid, q.Field.Grid) {
				alike = append(alike, q.Field.Grid)
			}
		}
		r.panels[i] = newRegion(p.Field.Grid, alike).panel(p.Title, layers(i)...)
	}
	return r.withBar(colours)
}

// checkRow checks the panels of a row, and returns the first field.
func checkRow(panels []Panel) (first *field.Field, err error) {
	if len(panels) > maxColumns {
		return nil, fmt.Errorf("there are %d panels, over the limit of %d in a row; use Stack", len(panels), maxColumns)
	}
	for i, p := range panels {
		if p == (Panel{}) {
			continue
		}
		if first == nil {
			first = p.Field
		}
		if err := checkPanel(p, first); err != nil {
			return nil, fmt.Errorf("panel %d (%.40q): %w", i+1, p.Title, err)
		}
	}
	if first == nil {
		return nil, errors.New("there is no field to draw; give a Panel with a Field")
	}
	return first, nil
}

// checkPanel checks that p can be drawn, with as many channels as like has.
func checkPanel(p Panel, like *field.Field) error {
	f := p.Field
	if err := validate(f); err != nil {
		return err
	}
	if f.NumChannels() != like.NumChannels() {
		return fmt.Errorf("the field has %d channel(s), want %d like the first", f.NumChannels(), like.NumChannels())
	}
	return errors.Join(checkText(p.Title), checkGrid(f.Grid), checkChannels(f.Channels), checkSizes(f.Values...))
}

// validate is f.Validate, except that values may be infinite: a picture shows where a model blew up.
func validate(f *field.Field) error {
	if f == nil || !slices.ContainsFunc(f.Values, infinite) {
		return f.Validate()
	}
	return (&field.Field{Grid: f.Grid, Channels: f.Channels, Values: make([]float64, len(f.Values))}).Validate()
}

func infinite(v float64) bool { return math.IsInf(v, 0) }

func checkGrid(g field.Grid) error {
	switch {
	case len(g) == 1:
		return errors.New("the grid has 1 axis, want 2; draw it with Curves")
	case len(g) > 2:
		return fmt.Errorf("the grid has %d axes, want 2; draw a slice of the field, such as its Frame(0), or an Animation", len(g))
	}
	return errors.Join(checkText(g[0].Name, g[0].Unit, g[1].Name, g[1].Unit), checkSizes(g[0].Coords...), checkSizes(g[1].Coords...))
}

func checkChannels(channels []field.Channel) error {
	if len(channels) > maxRows/2 {
		return fmt.Errorf("there are %d channels, over the limit of %d; draw a few at a time", len(channels), maxRows/2)
	}
	for _, c := range channels {
		if err := checkText(c.Name, c.Unit); err != nil {
			return err
		}
	}
	return nil
}

func checkSizes(values ...float64) error {
	if i := slices.IndexFunc(values, func(v float64) bool { return math.Abs(v) > maxNumber && !infinite(v) }); i >= 0 {
		return fmt.Errorf("the number %g is over the limit of %g; rescale it, or use NaN if it marks a missing value", values[i], maxNumber)
	}
	return nil
}

// channelLabel names a channel on a colour bar.
func channelLabel(channels []field.Channel, i int) string {
	switch {
	case len(channels) == 0:
		return ""
	case len(channels) > 1 && channels[i].Name == "":
		return withUnit(fmt.Sprint("channel ", i), channels[i].Unit)
	}
	return withUnit(channels[i].Name, channels[i].Unit)
}

// A region is the part of the plane that panels show.
type region struct {
	x, y    axis
	aspect  float64
	toScale bool
}

// newRegion returns the region that holds every point of the grids, with the axis names of named.
func newRegion(named field.Grid, grids []field.Grid) region {
	var axes [2]axis
	for k, a := range named {
		// The outer cells are shown as far as all grids fill them.
		points, filled := emptyInterval, interval{math.Inf(-1), math.Inf(1)}
		for _, g := range grids {
			points = points.add(g[k].Bounds())
			c := cover(g[k].Coords)
			filled = interval{max(filled.lo, c.lo), min(filled.hi, c.hi)}
		}
		axes[k] = axis{label: withUnit(a.Name, a.Unit), interval: interval{min(points.lo, filled.lo), max(points.hi, filled.hi)}.opened()}
	}
	r := region{axes[0], axes[1], 0.8, false}
	// Two space axes in one unit are drawn to scale, unless that makes a sliver.
	inSpace := !slices.ContainsFunc(named, func(a field.Axis) bool {
		return a.Name == "" || a.Name == "t" || strings.EqualFold(a.Name, "time")
	})
	if ratio := r.y.length() / r.x.length(); inSpace && named[0].Unit == named[1].Unit && ratio >= 0.4 && ratio <= 2.1 {
		r.aspect, r.toScale = ratio, true
	}
	return r
}

// holds reports whether all points of g are in the region.
func (r region) holds(g field.Grid) bool {
	return r.x.add(g[0].Bounds()) == r.x.interval && r.y.add(g[1].Bounds()) == r.y.interval
}

func (r region) panel(title string, layers ...plot.Plotter) *panel {
	p := newPanel(title, r.x, r.y, layers...)
	p.aspect, p.toScale = r.aspect, r.toScale
	return p
}

// sameRegion reports whether two grids have the same axes, apart from their resolution.
func sameRegion(g, h field.Grid) bool {
	for k, a := range g {
		b := h[k]
		p, q := cover(a.Coords), cover(b.Coords)
		if a.Name != b.Name || a.Unit != b.Unit || math.Abs(p.lo-q.lo)+math.Abs(p.hi-q.hi) > 0.1*min(p.length(), q.length()) {
			return false
		}
	}
	return true
}
