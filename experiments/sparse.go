package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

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
	mask   func(seed uint64) field.Mask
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

// A term is one trajectory's part in a metric, which is a weighted mean or the root of one.
type term struct {
	name          string
	value, weight float64
	root          bool
}

func (c SparseReconstruction) score(ctx context.Context, t sparseTrial, seed uint64) ([]runs.Metric, error) {
	meter := progress.Start(ctx, t.method.Name, 0, c.Test.Len())
	defer meter.Finish()
	var mu sync.Mutex
	var done int
	terms := make([][]term, c.Test.Len())
	group, quiet := errgroup.WithContext(progress.With(ctx, func(progress.Update) {}))
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range terms {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil { // A user's method fails its own row only.
					err = fmt.Errorf("trajectory %d: panic: %v", i, cause)
				}
			}()
			if err = quiet.Err(); err == nil {
				terms[i], err = c.scoreOne(quiet, t, seed<<32+uint64(i), i)
			}
			if err != nil {
				return fmt.Errorf("trajectory %d: %w", i, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done++
			meter.Step(done, nil)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return pool(slices.Concat(terms...)), nil
}

// pool returns the metrics in order of first appearance.
func pool(terms []term) (metrics []runs.Metric) {
	var sums []term
	for _, t := range terms {
		k := slices.IndexFunc(sums, func(s term) bool { return s.name == t.name })
		if k < 0 {
			k, sums = len(sums), append(sums, term{name: t.name, root: t.root})
		}
		sums[k].value, sums[k].weight = sums[k].value+t.value*t.weight, sums[k].weight+t.weight
	}
	for _, s := range sums {
		if s.value /= s.weight; s.root {
			s.value = math.Sqrt(s.value)
		}
		metrics = append(metrics, runs.Metric{Name: s.name, Value: s.value})
	}
	return metrics
}

func (c SparseReconstruction) scoreOne(ctx context.Context, t sparseTrial, seed uint64, i int) (terms []term, err error) {
	truth, err := c.Test.At(i)
	if err != nil {
		return nil, err
	}
	readings, err := field.Sample(truth, t.mask(seed))
	if err != nil {
		return nil, err
	}
	damaged, biased := c.Damage.Apply(readings, seed)
	fit, err := t.method.Reconstruct(ctx, damaged)
	if err != nil {
		return nil, err
	}
	estimate, rmse, err := scoreOn(fit, truth, "RMSE")
	if err != nil {
		return nil, err
	}
	terms = append(terms, rmse)
	for _, finer := range c.Finer {
		f, err := finer.Test.At(i)
		if err == nil {
			_, rmse, err = scoreOn(fit, f, "RMSE, "+finer.Name)
		}
		if err != nil {
			return nil, err
		}
		terms = append(terms, rmse)
	}
	if biased != "" {
		named := term{name: "named", weight: 1}
		if f := fit.Faults.Sensors; len(f) == 1 && f[0].Sensor == biased {
			named.value = 1
		}
		terms = append(terms, named)
	}
	if !c.Intervals || fit.Posterior.SD == nil {
		return terms, nil
	}
	sd, err := fit.SD(truth.Grid)
	if err != nil {
		return nil, err
	}
	hidden, err := truth.Without(readings)
	if err != nil {
		return nil, err
	}
	bars, err := field.ScoreSD(estimate, sd, hidden)
	n := float64(bars.Count)
	return append(terms, term{"coverage", bars.Coverage, n, false}, term{"CRPS", bars.CRPS, n, false}, term{"constant CRPS", bars.ConstantCRPS, n, false}), err
}

func scoreOn(fit *field.Reconstruction, truth *field.Field, name string) (*field.Field, term, error) {
	estimate, err := fit.On(truth.Grid)
	if err != nil {
		return nil, term{}, err
	}
	e, err := field.Score(estimate, truth)
	return estimate, term{name, e.RMSE * e.RMSE, float64(e.Count), true}, err
}
