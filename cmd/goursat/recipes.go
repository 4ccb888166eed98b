package main

import (
	"context"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/npde"
)

// A recipe makes a model from nothing.
type recipe struct {
	equations    []equations.Equation
	trajectories int // Of each equation.
	steps        int
	train        func(ctx context.Context, data field.Dataset, steps int) (savedModel, error)
}

// A savedModel is a trained model of any kind.
type savedModel interface {
	Save(dir string) error
	Dir() string
}

var recipes = map[string]recipe{
	"advection":    neuralPDERecipe(equations.DefaultPDEBenchAdvection(), 14_000),
	"burgers":      neuralPDERecipe(equations.DefaultPDEBenchBurgers(), 16_000),
	"mae-1d":       maeRecipe(shipped1D(), 10_000, equations.DefaultKdVBurgers()),
	"mae-2d":       maeRecipe(shipped2D(), 768, experiments.Equations2D()...),
	"mae-paper-1d": maeRecipe(mae.Paper1D(), 10_000, equations.DefaultKdVBurgers()),
	"mae-paper-2d": maeRecipe(mae.Paper2D(), 4096, paperEquations2D()...),
}

func neuralPDERecipe(eq equations.Equation, steps int) recipe {
	return recipe{[]equations.Equation{eq}, 20_000, steps, func(ctx context.Context, data field.Dataset, steps int) (savedModel, error) {
		c := npde.DefaultConfig()
		c.Dynamics, c.Decoder = npde.MLP{Width: 96, Depth: 2}, npde.MLP{Width: 128, Depth: 3}
		c.Steps, c.Batch = steps, 64
		return npde.Train(ctx, data, c)
	}}
}

func maeRecipe(c mae.Config, trajectories int, eqs ...equations.Equation) recipe {
	return recipe{eqs, trajectories, c.Steps, func(ctx context.Context, data field.Dataset, steps int) (savedModel, error) {
		c := c
		c.Steps = steps
		return mae.Train(ctx, data, c)
	}}
}

func shipped1D() mae.Config {
	c := mae.Default1D()
	c.Encoder = mae.Transformer{Width: 96, Depth: 4, Heads: 6, HeadSize: 16, Hidden: 192}
	c.Resolutions = append(experiments.PaperResolutions(), 100, 100) // The data's own, three times as often.
	c.Steps, c.Batch, c.Share, c.LearningRate, c.WeightDecay = 30_000, 40, 0.35, 4e-3, 0.03
	return c
}

func shipped2D() mae.Config {
	c := mae.Default2D()
	c.Encoder = mae.Transformer{Width: 96, Depth: 3, Heads: 4, HeadSize: 24, Hidden: 192}
	c.Decoder = mae.Transformer{Width: 96, Depth: 2, Heads: 4, HeadSize: 24, Hidden: 192}
	c.Resolutions = []int{24, 28, 32, 32}
	c.Steps, c.LearningRate, c.WeightDecay = 12_000, 4e-3, 0.03
	return c
}

func paperEquations2D() []equations.Equation {
	heat, advection, burgers := equations.DefaultHeat2D(), equations.DefaultAdvection2D(), equations.DefaultBurgers2D()
	heat.Points, advection.Points, burgers.Points = 64, 64, 64
	return []equations.Equation{heat, advection, burgers}
}
