package main

import (
	"context"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/pretrained"
	"github.com/goursat-lab/goursat/runs"
)

func reproduceMasked1D(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	model, err := pretrained.MAE1D()
	if err != nil {
		return nil, err
	}
	c, err := maskedProtocol(ctx, b, model, b.Choose(1, 128, 1024), equations.DefaultKdVBurgers())
	if err != nil {
		return nil, err
	}
	c.Resolutions = experiments.PaperResolutions()[:b.Choose(1, 11, 11)]
	table, err := c.Run(ctx)
	return map[string]*runs.Table{"KdV-Burgers": table}, err
}

func reproduceMasked2D(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	model, err := pretrained.MAE2D()
	if err != nil {
		return nil, err
	}
	c, err := maskedProtocol(ctx, b, model, b.Choose(1, 16, 128), experiments.Equations2D()...)
	if err != nil {
		return nil, err
	}
	table, err := c.Run(ctx)
	return map[string]*runs.Table{"2D heat, advection and Burgers": table}, err
}

// maskedProtocol tests a model on n trajectories of each equation, beside baselines fitted to training data.
func maskedProtocol(ctx context.Context, b experiments.Budget, model *mae.Model, n int, eqs ...equations.Equation) (experiments.MaskedReconstruction, error) {
	test, err := experiments.Mixture(ctx, n, experiments.TestSeed, eqs...)
	c := experiments.DefaultMaskedReconstruction(model, test)
	if err != nil {
		return c, err
	}
	if b == experiments.Smoke {
		c.Frames = model.Config().Window
	}
	c.Fit, err = experiments.Mixture(ctx, b.Choose(1, 192, 192)/len(eqs)+1, experiments.TrainSeed, eqs...)
	return c, err
}

func reproduceLatentSpace(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	model, err := pretrained.MAE1D()
	if err != nil {
		return nil, err
	}
	train, err := equations.Generate(ctx, equations.DefaultKdVBurgers(), b.Choose(2, 128, 128), experiments.TrainSeed)
	if err != nil {
		return nil, err
	}
	random := model.Config()
	random.Steps = 0
	untrained, err := mae.Train(ctx, train, random)
	if err != nil {
		return nil, err
	}
	test, err := experiments.Mixture(ctx, b.Choose(2, 128, 512), experiments.TestSeed, experiments.Equations1D()...)
	if err != nil {
		return nil, err
	}
	c := experiments.DefaultEquationClassification(model, untrained, test)
	if b == experiments.Smoke {
		c.Frames, c.Components = c.Frames[:1], []int{2}
	}
	table, err := c.Run(ctx)
	return map[string]*runs.Table{"heat, Burgers, advection and Kuramoto-Sivashinsky": table}, err
}

func reproduceArithmetic(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
	model, err := pretrained.MAE1D()
	if err != nil {
		return nil, err
	}
	c := experiments.DefaultLatentArithmetic(model)
	c.Samples = b.Choose(2, 100, 100)
	table, err := c.Run(ctx)
	return map[string]*runs.Table{"error against viscous Burgers": table}, err
}

func ablation(at func(experiments.Budget) experiments.Ablation) experiment {
	return func(ctx context.Context, b experiments.Budget) (map[string]*runs.Table, error) {
		table, err := at(b).Run(ctx)
		return map[string]*runs.Table{"KdV-Burgers validation": table}, err
	}
}
