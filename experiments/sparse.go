package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct"
	"github.com/goursat-lab/goursat/runs"
)

// A Method is a way to reconstruct, with its name in a table.
type Method = reconstruct.Method

// SparseReconstruction is the protocol of the Neural PDE paper's Table 1: every method recovers every
// test trajectory from the same readings, in each of several tasks. It suits methods that are ready to
// use, and stores nothing; [Benchmark] also trains them, takes more measures and keeps its rows.
type SparseReconstruction struct {
	Test    field.Dataset
	Methods []Method
	Strides []int     // Tasks with fixed sensors at every n-th position.
	Rates   []float64 // Tasks that observe this share of all points, at random.
	Seed    uint64    // Of the random masks; each trajectory has its own.

	// Finer holds the test trajectories again on other grids, where the same fits are scored too.
	Finer []Resampled
	// Intervals scores the error bars on the unobserved points, for the methods that have them.
	Intervals bool
	Damage    Damage
}

// Resampled is a test set on another grid, with a name for it such as "256 points".
type Resampled struct {
	Name string
	Test field.Dataset
}

// DefaultSparseReconstruction returns the paper's six tasks.
func DefaultSparseReconstruction(test field.Dataset, methods ...Method) SparseReconstruction {
	return SparseReconstruction{Test: test, Methods: methods, Strides: []int{4, 8, 16}, Rates: []float64{0.05, 0.02, 0.01}, Seed: 1}
}

// A sparseTrial is one method on one task.
type sparseTrial struct {
	method Method
	task   Task
}

// Run returns a table with the factors "task" and "method" and the metric "RMSE", pooled over all
// points of all trajectories. Finer adds "RMSE, " and each name. Intervals adds "coverage" of 90%
// intervals, "CRPS" and "constant CRPS", as in [field.Calibration]. A Bias adds "named", the share of
// trajectories in which that sensor alone was. Trajectories are fitted on all cores at once.
func (c SparseReconstruction) Run(ctx context.Context) (*runs.Table, error) {
	if c.Test == nil || c.Test.Len() == 0 || len(c.Methods) == 0 || len(c.Strides)+len(c.Rates) == 0 {
		return nil, errors.New("experiments: SparseReconstruction needs test trajectories, a method, and a stride or a rate")
	}
	for _, f := range c.Finer {
		if f.Test == nil || f.Test.Len() < c.Test.Len() {
			return nil, fmt.Errorf("experiments: the set %q has fewer trajectories than Test; generate the same ones on its grid", f.Name)
		}
	}
	if err := c.Damage.validate(); err != nil {
		return nil, err
	}
	var tasks []Task
	for _, stride := range c.Strides {
		tasks = append(tasks, FixedSensors(stride))
	}
	for _, rate := range c.Rates {
		tasks = append(tasks, Scattered(rate))
	}
	var taskNames, methodNames []string
	for i := range tasks {
		tasks[i].Damage, taskNames = c.Damage, append(taskNames, tasks[i].Name)
	}
	for _, m := range c.Methods {
		methodNames = append(methodNames, m.Name)
	}
	return runs.Sweep(ctx, sparseTrial{}, []uint64{c.Seed}, c.score,
		runs.Vary("task", func(t *sparseTrial, task Task) { t.task = task }, tasks...).Labeled(taskNames...),
		runs.Vary("method", func(t *sparseTrial, m Method) { t.method = m }, c.Methods...).Labeled(methodNames...))
}

func (c SparseReconstruction) score(ctx context.Context, t sparseTrial, seed uint64) ([]runs.Metric, error) {
	meter := startSharedMeter(ctx, t.method.Name, c.Test.Len())
	defer meter.finish()
	terms := make([][]term, c.Test.Len())
	err := newQueue(0).each(silent(ctx), 0, len(terms), func(ctx context.Context, i int) (err error) {
		if terms[i], err = c.scoreOne(ctx, t, maskSeed(seed, 0, i), i); err != nil {
			return fmt.Errorf("trajectory %d: %w", i, err)
		}
		meter.add(1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return pool(slices.Concat(terms...)), nil
}

func (c SparseReconstruction) scoreOne(ctx context.Context, t sparseTrial, seed uint64, i int) ([]term, error) {
	truth, err := c.Test.At(i)
	if err != nil {
		return nil, err
	}
	a, err := t.task.attempt(ctx, t.method, truth, seed)
	if err != nil {
		return nil, err
	}
	all, err := tallyOf(a.estimate, truth)
	if err != nil {
		return nil, err
	}
	terms := []term{all.rmse("RMSE")}
	for _, finer := range c.Finer {
		rmse, err := finer.score(a.fit, i)
		if err != nil {
			return nil, err
		}
		terms = append(terms, rmse)
	}
	if a.biased != "" {
		named := term{name: "named", weight: 1}
		if f := a.fit.Faults.Sensors; len(f) == 1 && f[0].Sensor == a.biased {
			named.sum = 1
		}
		terms = append(terms, named)
	}
	if !c.Intervals || a.fit.Posterior.SD == nil {
		return terms, nil
	}
	sd, err := a.fit.SD(truth.Grid)
	if err != nil {
		return nil, err
	}
	bars, err := field.ScoreSD(a.estimate, sd, a.hidden)
	n := float64(bars.Count)
	return append(terms, term{"coverage", n * bars.Coverage, n, plainMean}, term{"CRPS", n * bars.CRPS, n, plainMean},
		term{"constant CRPS", n * bars.ConstantCRPS, n, plainMean}), err
}

func (r Resampled) score(fit *field.Reconstruction, i int) (term, error) {
	truth, err := r.Test.At(i)
	if err != nil {
		return term{}, err
	}
	estimate, err := fit.On(truth.Grid)
	if err != nil {
		return term{}, err
	}
	all, err := tallyOf(estimate, truth)
	return all.rmse("RMSE, " + r.Name), err
}
