package figure

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot"

	"github.com/goursat-lab/goursat/field"
)

// A recipe describes the call that made a figure, and puts that call's arrays in a pack.
type recipe func(*pack) step

// A step is a call as a data file holds it, with each array replaced by its name. These types are
// the file's format: see dataFormat before changing one.
type step struct {
	Kind     string          `json:"kind"` // The name of the function or method.
	Of       []step          `json:"of,omitempty"`
	Venue    *storedVenue    `json:"venue,omitempty"`
	Columns  int             `json:"columns,omitempty"`
	Truth    *storedField    `json:"truth,omitempty"`
	Readings *storedReadings `json:"readings,omitempty"`
	Panels   []storedPanel   `json:"panels,omitempty"`
	Axes     *storedAxes     `json:"axes,omitempty"`
	Series   []storedSeries  `json:"series,omitempty"`
	Clouds   []storedCloud   `json:"clouds,omitempty"`
}

type storedVenue struct {
	Width       float64 `json:"width"`
	TitleSize   float64 `json:"titleSize"`
	TickSize    float64 `json:"tickSize"`
	PanelHeight float64 `json:"panelHeight,omitempty"`
}

type storedAxes struct {
	Title string `json:"title,omitempty"`
	X     string `json:"x,omitempty"`
	Y     string `json:"y,omitempty"`
	LogX  bool   `json:"logX,omitempty"`
	LogY  bool   `json:"logY,omitempty"`
}

type storedSeries struct {
	Label string    `json:"label,omitempty"`
	X     arrayName `json:"x,omitempty"`
	Y     arrayName `json:"y,omitempty"`
	Low   arrayName `json:"low,omitempty"`
	High  arrayName `json:"high,omitempty"`
}

type storedCloud struct {
	Title     string    `json:"title,omitempty"`
	Points    arrayName `json:"points,omitempty"` // [points, 2]
	X         string    `json:"x,omitempty"`
	Y         string    `json:"y,omitempty"`
	Classes   []string  `json:"classes,omitempty"`
	Values    arrayName `json:"values,omitempty"`
	ValueName string    `json:"valueName,omitempty"`
}

type storedPanel struct {
	Title string       `json:"title,omitempty"`
	Field *storedField `json:"field,omitempty"`
}

type storedField struct {
	storedFrame
	Values arrayName `json:"values"` // [grid…, channels]
}

type storedReadings struct {
	storedFrame
	Points arrayName `json:"points"` // [readings, 4]: two coordinates, the channel and the value.
}

// A storedFrame is what fields and readings have in common.
type storedFrame struct {
	Grid     []storedAxis    `json:"grid,omitempty"`
	Channels []storedChannel `json:"channels,omitempty"`
}

type storedAxis struct {
	storedChannel
	Coords arrayName `json:"coords"`
}

type storedChannel struct {
	Name string `json:"name,omitempty"`
	Unit string `json:"unit,omitempty"`
}

// of returns the recipe that applies s to figures.
func (s step) of(figs ...*Figure) recipe {
	parts := make([]recipe, len(figs))
	for i, f := range figs {
		parts[i] = f.recipe
	}
	return func(p *pack) step {
		applied := s
		for _, part := range parts {
			applied.Of = append(applied.Of, part(p))
		}
		return applied
	}
}

// panelsRecipe, like the other recipes, keeps a copy of checked input.
func panelsRecipe(kind string, panels []Panel) recipe {
	panels = slices.Clone(panels)
	for i, p := range panels {
		panels[i].Field = cloneField(p.Field)
	}
	return func(p *pack) step {
		s := step{Kind: kind}
		for _, panel := range panels {
			s.Panels = append(s.Panels, storedPanel{panel.Title, p.putField(panel.Field)})
		}
		return s
	}
}

func comparisonRecipe(truth *field.Field, readings field.Readings, estimates []Panel) recipe {
	truth = cloneField(truth)
	frame, panels := cloneField(&field.Field{Grid: readings.Grid, Channels: readings.Channels}), panelsRecipe("Comparison", estimates)
	var points []float64
	for _, r := range readings.Points {
		if len(r.At) == 2 { // Others are missing, or they would not have passed.
			points = append(points, r.At[0], r.At[1], float64(r.Channel), r.Value)
		}
	}
	return func(p *pack) step {
		s := panels(p)
		s.Truth, s.Readings = p.putField(truth), &storedReadings{p.putFrame(frame), p.put("readings", points, len(points)/4, 4)}
		return s
	}
}

// curvesRecipe takes over series, which nothing else may change.
func curvesRecipe(opts Axes, series []Series) recipe {
	return func(p *pack) step {
		s := step{Kind: "Curves", Axes: (*storedAxes)(&opts)}
		for _, c := range series {
			s.Series = append(s.Series, storedSeries{c.Label, p.put("x", c.X), p.put("y", c.Y), p.put("low", c.Low), p.put("high", c.High)})
		}
		return s
	}
}

func scatterRecipe(clouds []Cloud) recipe {
	clouds, points := slices.Clone(clouds), make([][]float64, len(clouds))
	for i, c := range clouds {
		points[i], clouds[i].Points = slices.Concat(c.Points...), nil
		clouds[i].Classes, clouds[i].Values = slices.Clone(c.Classes), slices.Clone(c.Values)
	}
	return func(p *pack) step {
		s := step{Kind: "Scatter"}
		for i, c := range clouds {
			s.Clouds = append(s.Clouds, storedCloud{
				c.Title, p.put("points", points[i], len(points[i])/2, 2), c.X, c.Y, c.Classes, p.put("values", c.Values), c.ValueName,
			})
		}
		return s
	}
}

func cloneField(f *field.Field) *field.Field {
	if f == nil {
		return nil
	}
	grid := slices.Clone(f.Grid)
	for k, a := range grid {
		grid[k].Coords = slices.Clone(a.Coords)
	}
	return &field.Field{Grid: grid, Channels: slices.Clone(f.Channels), Values: slices.Clone(f.Values)}
}

func (p *pack) putField(f *field.Field) *storedField {
	if f == nil {
		return nil
	}
	return &storedField{p.putFrame(f), p.put("field", f.Values, append(f.Grid.Shape(), f.NumChannels())...)}
}

func (p *pack) putFrame(f *field.Field) (s storedFrame) {
	for _, a := range f.Grid {
		s.Grid = append(s.Grid, storedAxis{storedChannel{a.Name, a.Unit}, p.put("coords", a.Coords)})
	}
	for _, c := range f.Channels {
		s.Channels = append(s.Channels, storedChannel{c.Name, c.Unit})
	}
	return s
}

// partial reports whether the figure had parts that were code.
func (s step) partial() bool {
	return s.Kind == "Edit" || s.Kind == "Plot" || slices.ContainsFunc(s.Of, step.partial)
}

// make repeats the call, whose function checks the input as it did the first time.
func (s step) make(u *unpack) *Figure {
	var parts []*Figure
	for _, part := range s.Of {
		parts = append(parts, part.make(u))
	}
	var panels []Panel
	for _, p := range s.Panels {
		panels = append(panels, Panel{p.Title, u.field(p.Field)})
	}
	switch one := len(parts) == 1; {
	case s.Kind == "Fields":
		return Fields(panels...)
	case s.Kind == "Differences":
		return Differences(panels...)
	case s.Kind == "Vectors":
		return Vectors(panels...)
	case s.Kind == "Animation":
		return Animation(panels...)
	case s.Kind == "Comparison" && s.Readings != nil:
		return Comparison(u.field(s.Truth), u.readings(s.Readings), panels...)
	case s.Kind == "Curves" && s.Axes != nil:
		return Curves(Axes(*s.Axes), u.series(s.Series)...)
	case s.Kind == "Plot" && s.Axes != nil:
		return Plot(Axes(*s.Axes))
	case s.Kind == "Scatter":
		return Scatter(u.clouds(s.Clouds)...)
	case s.Kind == "Stack":
		return Stack(parts...)
	case s.Kind == "Row":
		return Row(parts...)
	case s.Kind == "For" && one && s.Venue != nil:
		return parts[0].For(Venue(*s.Venue))
	case s.Kind == "Wrapped" && one:
		return parts[0].Wrapped(s.Columns)
	case s.Kind == "Lettered" && one:
		return parts[0].Lettered()
	case s.Kind == "Edit" && one:
		return parts[0].Edit(func(int, *plot.Plot) {})
	}
	return &Figure{err: fmt.Errorf("its step %.40q is unknown or incomplete", s.Kind)}
}

func (u *unpack) frame(s storedFrame) (grid field.Grid, channels []field.Channel) {
	for _, a := range s.Grid {
		grid = append(grid, field.Axis{Name: a.Name, Unit: a.Unit, Coords: u.get(a.Coords)})
	}
	for _, c := range s.Channels {
		channels = append(channels, field.Channel{Name: c.Name, Unit: c.Unit})
	}
	return grid, channels
}

func (u *unpack) field(s *storedField) *field.Field {
	if s == nil {
		return nil
	}
	grid, channels := u.frame(s.storedFrame)
	return &field.Field{Grid: grid, Channels: channels, Values: u.get(s.Values)}
}

func (u *unpack) readings(s *storedReadings) (r field.Readings) {
	r.Grid, r.Channels = u.frame(s.storedFrame)
	for p := range slices.Chunk(u.get(s.Points), 4) {
		if len(p) < 4 {
			u.fail(errors.New("its last reading is incomplete"))
			break
		}
		r.Points = append(r.Points, field.Reading{At: p[:2], Channel: int(p[2]), Value: p[3]})
	}
	return r
}

func (u *unpack) series(stored []storedSeries) (series []Series) {
	for _, s := range stored {
		series = append(series, Series{Label: s.Label, X: u.get(s.X), Y: u.get(s.Y), Low: u.get(s.Low), High: u.get(s.High)})
	}
	return series
}

func (u *unpack) clouds(stored []storedCloud) (clouds []Cloud) {
	for _, c := range stored {
		clouds = append(clouds, Cloud{
			Title: c.Title, Points: slices.Collect(slices.Chunk(u.get(c.Points), 2)), X: c.X, Y: c.Y,
			Classes: c.Classes, Values: u.get(c.Values), ValueName: c.ValueName,
		})
	}
	return clouds
}
