package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/internal/parallel"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/mae/downstream"
	"github.com/goursat-lab/goursat/pretrained"
	"github.com/goursat-lab/goursat/runs"
)

// The columns of the masked autoencoder paper's Tables 1 to 4, and a few that stand for them.
var (
	features1D = []experiments.Problem{
		experiments.KdVBurgers, experiments.Heat, experiments.Advection, experiments.KuramotoSivashinsky,
		experiments.HeatBoundaries, experiments.WaveBoundaries, experiments.PDEs, experiments.Resolutions,
	}
	upsampled1D = []experiments.Problem{
		experiments.KdVBurgers, experiments.Heat, experiments.Burgers, experiments.Advection, experiments.KuramotoSivashinsky,
		experiments.HeatBoundaries, experiments.WaveBoundaries,
	}
	upsampled2D = []experiments.Problem{
		experiments.Heat2D, experiments.Advection2D, experiments.Burgers2D, experiments.Combined2D, experiments.NavierStokes,
	}
	stepped1D = append(slices.Clip(upsampled1D), experiments.Resolutions)
	all2D     = append(slices.Clip(upsampled2D), experiments.Resolutions2D)

	reported         = []experiments.Problem{experiments.KdVBurgers, experiments.Heat, experiments.Combined2D}
	reportedFeatures = append(slices.Clip(reported), experiments.PDEs)
)

// A downstreamTask returns the table of one problem.
type downstreamTask func(context.Context, *mae.Model, experiments.Problem, experiments.Budget) (*runs.Table, error)

// columns runs a task on each problem, with the shipped model for its axes.
func columns(title string, task downstreamTask, problems ...experiments.Problem) experiment {
	var parts []experiment
	for _, p := range problems {
		parts = append(parts, func(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
			open := pretrained.MAE1D
			if p.Axes() == 2 {
				open = pretrained.MAE2D
			}
			model, err := open()
			if err != nil {
				return nil, err
			}
			name := fmt.Sprint(title, ", ", p)
			table, err := task(ctx, model, p, b)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return map[string]*runs.Table{name: table}, nil
		})
	}
	return joined(parts...)
}

// conditioned returns all rows of Table 3 or 4.
func conditioned(stepped, upsampled []experiments.Problem) experiment {
	return joined(columns("FNO", stepping(downstream.FNOSolver), stepped...), columns("U-Net", stepping(downstream.UNetSolver), stepped...),
		columns("super-resolution", superResolution, upsampled...))
}

// joined runs the parts, at once if trials may. After an error it still returns the tables that were finished.
func joined(parts ...experiment) experiment {
	return func(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
		var group errgroup.Group
		if !parallel.HasLanes(ctx) {
			group.SetLimit(1)
		}
		finished := make([]map[string]*runs.Table, len(parts))
		for i, part := range parts {
			group.Go(func() (err error) {
				if err = ctx.Err(); err == nil {
					finished[i], err = part(ctx, b)
				}
				return err
			})
		}
		err, all := group.Wait(), map[string]*runs.Table{}
		for _, tables := range finished {
			maps.Copy(all, tables)
		}
		return all, err
	}
}

func features(ctx context.Context, model *mae.Model, p experiments.Problem, b experiments.Budget) (*runs.Table, error) {
	c, err := experiments.DefaultFeaturePrediction(ctx, model, p, b)
	if err != nil {
		return nil, err
	}
	return c.Run(ctx)
}

func labelledSamples(ctx context.Context, model *mae.Model, p experiments.Problem, b experiments.Budget) (*runs.Table, error) {
	c, err := experiments.DefaultFeaturePrediction(ctx, model, p, b)
	if err != nil {
		return nil, err
	}
	c.Samples = append([]int{32, 256}[:b.Choose(0, 2, 2)], c.Train.Len())
	c.Config.HeadSteps = b.Choose(2, 4000, c.Config.HeadSteps)
	return c.Run(ctx)
}

// longerRandom gives the random encoder more time than the fine-tuned one takes.
func longerRandom(ctx context.Context, model *mae.Model, p experiments.Problem, b experiments.Budget) (*runs.Table, error) {
	c, err := experiments.DefaultFeaturePrediction(ctx, model, p, b)
	if err != nil {
		return nil, err
	}
	c.Modes, c.Config.Steps = []downstream.Mode{downstream.Random}, 3*c.Config.Steps
	return c.Run(ctx)
}

func stepping(solver downstream.Solver) downstreamTask {
	return func(ctx context.Context, model *mae.Model, p experiments.Problem, b experiments.Budget) (*runs.Table, error) {
		c, err := experiments.DefaultTimeStepping(ctx, model, p, solver, b)
		if err != nil {
			return nil, err
		}
		return c.Run(ctx)
	}
}

// longerPlain gives the plain FNO more steps, in less time than the conditioned one takes.
func longerPlain(ctx context.Context, model *mae.Model, p experiments.Problem, b experiments.Budget) (*runs.Table, error) {
	c, err := experiments.DefaultTimeStepping(ctx, model, p, downstream.FNOSolver, b)
	if err != nil {
		return nil, err
	}
	c.Variants, c.Config.Steps = []experiments.Variant{{}}, 3*c.Config.Steps
	return c.Run(ctx)
}

func superResolution(ctx context.Context, model *mae.Model, p experiments.Problem, b experiments.Budget) (*runs.Table, error) {
	c, err := experiments.DefaultSuperResolution(ctx, model, p, b)
	if err != nil {
		return nil, err
	}
	return c.Run(ctx)
}

func sparseConditioning(ctx context.Context, model *mae.Model, _ experiments.Problem, b experiments.Budget) (*runs.Table, error) {
	c, err := experiments.DefaultSparseConditioning(ctx, model, b)
	if err != nil {
		return nil, err
	}
	return c.Run(ctx)
}

// pairedDifferences compares the first metric of a table's models with the plain one's and the random
// encoder's, if it has those and others. It returns that as text, and as rows for JSON.
func pairedDifferences(title string, t *runs.Table) (text string, rows []map[string]any) {
	for _, baseline := range []string{experiments.Variant{}.String(), string(downstream.Random)} {
		c, err := t.Compare(t.Metrics[0], "model", baseline)
		if err != nil || len(c.Rows) == 0 {
			continue
		}
		if text == "" {
			text = fmt.Sprintf("\n%s\n", t.Summary())
		}
		text += fmt.Sprintf("\n%s\n", c)
		for _, d := range c.Rows {
			row := map[string]any{"table": title, "metric": c.Metric, "baseline": baseline, "pairs": d.Pairs, "significant": d.Significant()}
			for i, factor := range c.Factors {
				row[factor] = d.Setting[i].Label
			}
			for name, v := range map[string]float64{"difference": d.Mean, "low": d.Low, "high": d.High} {
				if !math.IsNaN(v) {
					row[name] = v
				}
			}
			rows = append(rows, row)
		}
	}
	return text, rows
}
