// Package selfcheck tests that the chosen backend gives the Go backend's numbers.
package selfcheck

import (
	"context"
	"math"
	"os"

	"github.com/gomlx/gomlx/backends"
	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/npde"
)

// A Result is the largest relative gap between the two backends' losses over a short training.
type Result struct {
	Name           string
	Gap, Tolerance float64
}

// Run takes a few steps of each kind of training on both backends. Every loss after the first depends
// on the gradients and the optimiser, so those are compared too.
func Run(ctx context.Context) ([]Result, error) {
	chosen, err := backend.From(ctx)
	if err != nil {
		return nil, err
	}
	reference, err := backend.Reference()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "goursat-check-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx = store.WithForce(store.WithDir(ctx, dir))

	eq := equations.DefaultPDEBenchAdvection()
	eq.Frames, eq.Points, eq.Extent = 16, 32, 1
	data, err := equations.Generate(ctx, eq, 8, 1)
	if err != nil {
		return nil, err
	}
	var results []Result
	for _, check := range []struct {
		name string
		loss func(context.Context, field.Dataset) ([]float64, error)
	}{{"Neural PDE training", training}, {"Neural PDE fit to readings", fit}, {"masked autoencoder training", pretraining}} {
		var losses [2][]float64
		for i, b := range []backends.Backend{chosen, reference} {
			if losses[i], err = check.loss(backend.With(ctx, b), data); err != nil {
				return nil, err
			}
		}
		floats.Div(losses[0], losses[1])
		floats.AddConst(-1, losses[0])
		results = append(results, Result{check.name, floats.Norm(losses[0], math.Inf(1)), 1e-3})
	}
	return results, nil
}

func shorten(c *npde.Config) { c.Steps, c.Cells, c.Shooting.Window = 5, 4, 5 }

func training(ctx context.Context, data field.Dataset) ([]float64, error) {
	c := npde.DefaultConfig()
	shorten(&c)
	model, err := npde.Train(ctx, data, c)
	if err != nil {
		return nil, err
	}
	return model.Loss(), nil
}

func fit(ctx context.Context, data field.Dataset) ([]float64, error) {
	truth, err := data.At(0)
	if err != nil {
		return nil, err
	}
	readings, err := field.Sample(truth, field.Random{Rate: 0.5, Seed: 1})
	if err != nil {
		return nil, err
	}
	method := npde.DefaultFit()
	shorten(&method.Config)
	result, err := method.Reconstruct(ctx, readings)
	if err != nil {
		return nil, err
	}
	return result.Loss, nil
}

func pretraining(ctx context.Context, data field.Dataset) ([]float64, error) {
	c := mae.Default1D()
	c.Window, c.Patch, c.Resolutions, c.MaskRatios = 8, []int{4, 4}, []int{24}, []float64{0.75}
	c.Encoder.Depth, c.Decoder.Depth, c.Steps, c.Batch, c.Augment.Boost = 1, 1, 5, 4, 0.5
	model, err := mae.Train(ctx, data, c)
	if err != nil {
		return nil, err
	}
	return model.Loss(), nil
}
