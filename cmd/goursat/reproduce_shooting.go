package main

import (
	"context"

	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/runs"
)

func reproduceShooting(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	table, err := experiments.DefaultMultipleShooting(b).Run(ctx)
	return map[string]*runs.Table{"Burgers by window and overlap": table}, err
}

func reproducePaperRecipe(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	table, err := experiments.DefaultMultipleShooting(b).Recipes(ctx)
	return map[string]*runs.Table{"Burgers by recipe": table}, err
}

func reproducePaths3D(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	seeds := []uint64{1, 2, 3, 4, 5}[:b.Choose(1, 3, 5)]
	table, err := runs.Sweep(ctx, false, seeds, func(ctx context.Context, odes bool, seed uint64) ([]runs.Metric, error) {
		c := experiments.DefaultPathIndependence3D(b)
		c.Seed = seed
		result, err := c.Run(ctx)
		if err != nil {
			return nil, err
		}
		paths := result.PDE
		if odes {
			paths = result.ODE
		}
		var metrics []runs.Metric
		for _, p := range paths {
			metrics = append(metrics, runs.Metric{Name: "RMSE " + p.Order, Value: p.RMSE})
		}
		return metrics, nil
	}, runs.Vary("model", func(t *bool, odes bool) { *t = odes }, false, true).Labeled("Neural PDE", "Neural ODEs"))
	return map[string]*runs.Table{"sin x cos y cos z": table}, err
}
