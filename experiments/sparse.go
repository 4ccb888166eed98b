package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/progress"
	"github.com/goursat-lab/goursat/reconstruct"
	"github.com/goursat-lab/goursat/runs"
)

// A Method is a way to reconstruct, with its name in a table.
type Method = reconstruct.Method

// SparseReconstruction is the protocol of the Neural PDE paper's Table 1: every method recovers every
// test trajectory from the same readings, in each of several tasks.
type SparseReconstruction struct {
	Test    field.Dataset
	Methods []Method
	Strides []int     // Tasks with fixed sensors at every n-th position.
	Rates   []float64 // Tasks that observe this share of all points, at random.
	Seed    uint64    // Of the random masks; each trajectory has its own.
}

// DefaultSparseReconstruction returns the paper's six tasks.
func DefaultSparseReconstruction(test field.Dataset, methods ...Method) SparseReconstruction {
	return SparseReconstruction{Test: test, Methods: methods, Strides: []int{4, 8, 16}, Rates: []float64{0.05, 0.02, 0.01}, Seed: 1}
}

// A sparseTrial is one method on one task.
type sparseTrial struct {
	method Method
	mask   func(seed uint64) field.Mask
}

// Run returns a table with the factors "task" and "method" and the metric "RMSE", pooled over all
// points of all trajectories.
func (c SparseReconstruction) Run(ctx context.Context) (*runs.Table, error) {
	if c.Test == nil || c.Test.Len() == 0 || len(c.Methods) == 0 || len(c.Strides)+len(c.Rates) == 0 {
		return nil, errors.New("experiments: SparseReconstruction needs test trajectories, a method, and a stride or a rate")
	}
	var masks []func(uint64) field.Mask
	var tasks, names []string
	for _, stride := range c.Strides {
		masks = append(masks, func(uint64) field.Mask { return field.Regular{Stride: stride} })
		tasks = append(tasks, fmt.Sprint(stride, "×"))
	}
	for _, rate := range c.Rates {
		masks = append(masks, func(seed uint64) field.Mask { return field.Random{Rate: rate, Seed: seed} })
		tasks = append(tasks, fmt.Sprintf("%.4g%%", 100*rate))
	}
	for _, m := range c.Methods {
		names = append(names, m.Name)
	}
	return runs.Sweep(ctx, sparseTrial{}, []uint64{c.Seed}, c.score,
		runs.Vary("task", func(t *sparseTrial, mask func(uint64) field.Mask) { t.mask = mask }, masks...).Labeled(tasks...),
		runs.Vary("method", func(t *sparseTrial, m Method) { t.method = m }, c.Methods...).Labeled(names...))
}

func (c SparseReconstruction) score(ctx context.Context, t sparseTrial, seed uint64) ([]runs.Metric, error) {
	meter := progress.Start(ctx, t.method.Name, 0, c.Test.Len())
	defer meter.Finish()
	var squares, count float64
	for i := range c.Test.Len() {
		e, err := c.scoreOne(ctx, t.method, t.mask(seed<<32+uint64(i)), i)
		if err != nil {
			return nil, fmt.Errorf("trajectory %d: %w", i, err)
		}
		squares, count = squares+e.RMSE*e.RMSE*float64(e.Count), count+float64(e.Count)
		meter.Step(i+1, nil)
	}
	return []runs.Metric{{Name: "RMSE", Value: math.Sqrt(squares / count)}}, nil
}

func (c SparseReconstruction) scoreOne(ctx context.Context, method Method, mask field.Mask, i int) (field.Errors, error) {
	truth, err := c.Test.At(i)
	if err != nil {
		return field.Errors{}, err
	}
	readings, err := field.Sample(truth, mask)
	if err != nil {
		return field.Errors{}, err
	}
	fit, err := method.Reconstruct(ctx, readings)
	if err != nil {
		return field.Errors{}, err
	}
	estimate, err := fit.On(truth.Grid)
	if err != nil {
		return field.Errors{}, err
	}
	return field.Score(estimate, truth)
}
