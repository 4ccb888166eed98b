package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

var methodTitles = map[string]string{"npde": "Neural PDE", "linear": "Linear"}

// A reconstruction is the main job: readings, a method, a grid for the result, and perhaps the truth.
type reconstruction struct {
	name     string
	method   field.Reconstructor
	readings field.Readings
	grid     field.Grid
	truth    *field.Field // For scoring only; may be nil, or on a grid of its own.
}

// An estimate is one method's result.
type estimate struct {
	method   string
	field    *field.Field
	scored   *field.Field // On the truth's grid; nil without one.
	warnings []string
}

func (r reconstruction) run(ctx context.Context) (estimate, error) {
	fit, err := r.method.Reconstruct(ctx, r.readings)
	if err != nil {
		return estimate{}, err
	}
	e := estimate{method: r.name, warnings: fit.Warnings}
	if e.field, err = fit.On(r.grid); err != nil || r.truth == nil {
		return e, err
	}
	if e.scored = e.field; !sameGrid(r.grid, r.truth.Grid) {
		e.scored, err = fit.On(r.truth.Grid)
	}
	return e, err
}

func sameGrid(g, h field.Grid) bool {
	return slices.EqualFunc(g, h, func(a, b field.Axis) bool { return slices.Equal(a.Coords, b.Coords) })
}

// A report is what the main job prints.
type report struct {
	score
	Readings int          `json:"readings"`
	Points   int          `json:"points"`
	Grid     []axisReport `json:"grid"`
	Channels []string     `json:"channels,omitempty"`
	Baseline *score       `json:"baseline,omitempty"`
	Warnings []string     `json:"warnings,omitempty"`
	Out      string       `json:"out,omitempty"`
	Figure   string       `json:"figure,omitempty"`
}

// An axisReport describes an axis of the result, which a .npy file cannot.
type axisReport struct {
	Name   string  `json:"name"`
	Unit   string  `json:"unit,omitempty"`
	First  float64 `json:"first"`
	Last   float64 `json:"last"`
	Points int     `json:"points"`
}

// A score has no errors when there is nothing to compare with.
type score struct {
	Method     string   `json:"method"`
	RMSE       *float64 `json:"rmse,omitempty"`
	Unobserved *float64 `json:"rmse_unobserved,omitempty"`
}

// report scores and draws an estimate, beside linear interpolation.
func (r reconstruction) report(ctx context.Context, e estimate, figurePath string) (*report, error) {
	own, err := r.score(e)
	if err != nil {
		return nil, err
	}
	rep := &report{score: own, Readings: len(r.readings.Points), Points: len(e.field.Values), Warnings: e.warnings, Figure: figurePath}
	for _, a := range r.grid {
		first, last := a.Bounds()
		rep.Grid = append(rep.Grid, axisReport{a.Name, a.Unit, first, last, len(a.Coords)})
	}
	for _, c := range e.field.Channels {
		rep.Channels = append(rep.Channels, c.Name)
	}
	estimates := []estimate{e}
	if r.name != "linear" && r.truth != nil {
		r.name, r.method = "linear", classical.Linear{}
		linear, err := r.run(ctx)
		if err != nil {
			return nil, err
		}
		baseline, err := r.score(linear)
		if err != nil {
			return nil, err
		}
		rep.Baseline, estimates = &baseline, append(estimates, linear)
	}
	if figurePath == "" {
		return rep, nil
	}
	return rep, r.draw(estimates).Save(figurePath)
}

// draw shows the estimates on the truth's grid, unless the truth is a few sensors and so no picture.
func (r reconstruction) draw(estimates []estimate) *figure.Figure {
	const leastPoints = 16
	truth := r.truth
	if truth != nil && !sameGrid(r.grid, truth.Grid) && (slices.Min(truth.Grid.Shape()) < leastPoints || 2*known(truth) < len(truth.Values)) {
		truth = nil
	}
	panels := make([]figure.Panel, len(estimates))
	for i, e := range estimates {
		if panels[i] = (figure.Panel{Title: methodTitles[e.method], Field: e.field}); truth != nil {
			panels[i].Field = e.scored
		}
	}
	return figure.Comparison(truth, r.readings, panels...)
}

// known counts the values that are not NaN.
func known(f *field.Field) (n int) {
	for _, v := range f.Values {
		if !math.IsNaN(v) {
			n++
		}
	}
	return n
}

func (r reconstruction) score(e estimate) (score, error) {
	s := score{Method: e.method}
	if r.truth == nil {
		return s, nil
	}
	all, err := field.Score(e.scored, r.truth)
	if err != nil {
		return s, err
	}
	s.RMSE = &all.RMSE
	hidden, seen := r.truth, r.readings
	seen.Points = slices.DeleteFunc(slices.Clone(seen.Points), func(p field.Reading) bool { return !onGrid(r.truth.Grid, p.At) })
	if len(seen.Points) > 0 {
		if hidden, err = r.truth.Without(seen); err != nil || known(hidden) == 0 {
			return s, err
		}
	}
	rest, err := field.Score(e.scored, hidden)
	s.Unobserved = &rest.RMSE
	return s, err
}

// onGrid reports whether a point is one of the grid's, but for rounding.
func onGrid(g field.Grid, point []float64) bool {
	for k, a := range g {
		first, last := a.Bounds()
		slack := (last - first) / float64(100*len(a.Coords))
		if i, _ := slices.BinarySearch(a.Coords, point[k]-slack); i == len(a.Coords) || a.Coords[i] > point[k]+slack {
			return false
		}
	}
	return true
}

func (r *report) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return printJSON(w, r)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "recovered %d points from %d readings\n", r.Points, r.Readings)
	for _, a := range r.Grid {
		fmt.Fprintf(&b, "%-10s  %d points from %.9g to %s\n", a.Name, a.Points, a.First, strings.TrimSpace(fmt.Sprintf("%.9g %s", a.Last, a.Unit)))
	}
	if len(r.Channels) > 1 {
		fmt.Fprintf(&b, "%-10s  %q\n", "channels", r.Channels)
	}
	for _, s := range []*score{&r.score, r.Baseline} {
		if s == nil || s.RMSE == nil {
			continue
		}
		fmt.Fprintf(&b, "%-10s  RMSE %.4g on all points", methodTitles[s.Method], *s.RMSE)
		if s.Unobserved != nil {
			fmt.Fprintf(&b, ", %.4g on unobserved ones", *s.Unobserved)
		}
		b.WriteString("\n")
	}
	for _, path := range []string{r.Out, r.Figure} {
		if path != "" {
			fmt.Fprintln(&b, "wrote", path)
		}
	}
	if r.Out == "" && r.Figure == "" && r.RMSE == nil {
		b.WriteString("nothing was written: add --out FILE.h5 or --figure FILE.png (a fit is kept, and is not repeated)\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
