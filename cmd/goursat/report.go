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

// A reconstruction is the main job: readings on a grid, a method, and perhaps the truth.
type reconstruction struct {
	name     string
	method   field.Reconstructor
	readings field.Readings
	truth    *field.Field // For scoring only; may be nil.
	warnings []string     // Of the last run.
}

func (r *reconstruction) run(ctx context.Context) (*field.Field, error) {
	fit, err := r.method.Reconstruct(ctx, r.readings)
	if err != nil {
		return nil, err
	}
	r.warnings = fit.Warnings
	return fit.On(r.readings.Grid)
}

// A report is what the main job prints.
type report struct {
	score
	Readings int      `json:"readings"`
	Points   int      `json:"points"`
	Baseline *score   `json:"baseline,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Out      string   `json:"out,omitempty"`
	Figure   string   `json:"figure,omitempty"`
}

// A score has no errors when there is nothing to compare with.
type score struct {
	Method     string   `json:"method"`
	RMSE       *float64 `json:"rmse,omitempty"`
	Unobserved *float64 `json:"rmse_unobserved,omitempty"`
}

// report scores and draws an estimate, beside linear interpolation.
func (r *reconstruction) report(ctx context.Context, estimate *field.Field, figurePath string) (*report, error) {
	own, err := r.score(r.name, estimate)
	if err != nil {
		return nil, err
	}
	rep := &report{score: own, Readings: len(r.readings.Points), Points: len(estimate.Values), Warnings: r.warnings, Figure: figurePath}
	panels := []figure.Panel{{Title: methodTitles[r.name], Field: estimate}}
	if r.name != "linear" && r.truth != nil {
		linear, err := (&reconstruction{method: classical.Linear{}, readings: r.readings}).run(ctx)
		if err != nil {
			return nil, err
		}
		baseline, err := r.score("linear", linear)
		if err != nil {
			return nil, err
		}
		rep.Baseline, panels = &baseline, append(panels, figure.Panel{Title: methodTitles["linear"], Field: linear})
	}
	if figurePath == "" {
		return rep, nil
	}
	return rep, figure.Comparison(r.truth, r.readings, panels...).Save(figurePath)
}

func (r *reconstruction) score(method string, estimate *field.Field) (score, error) {
	s := score{Method: method}
	if r.truth == nil {
		return s, nil
	}
	all, err := field.Score(estimate, r.truth)
	if err != nil {
		return s, err
	}
	s.RMSE = &all.RMSE
	hidden, err := r.truth.Without(r.readings)
	if err != nil || !slices.ContainsFunc(hidden.Values, func(v float64) bool { return !math.IsNaN(v) }) {
		return s, err
	}
	rest, err := field.Score(estimate, hidden)
	s.Unobserved = &rest.RMSE
	return s, err
}

func (r *report) print(w io.Writer, asJSON bool) error {
	if asJSON {
		return printJSON(w, r)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "recovered %d points from %d readings\n", r.Points, r.Readings)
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
		b.WriteString("nothing was written: add --out FILE.npy or --figure FILE.png (a fit is kept, and is not repeated)\n")
	}
	_, err := io.WriteString(w, b.String())
	return err
}
