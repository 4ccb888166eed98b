// Package train is the one training loop: optimiser, schedule, checkpoints, progress and divergence.
package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/progress"
	"github.com/goursat-lab/goursat/internal/store"
)

const (
	checkpointEvery = 30 * time.Second
	historyName     = "history/loss"
)

// Config sets the optimiser. The rate rises over the first steps, then falls along a cosine to zero.
type Config struct {
	Steps     int
	Rate      float64
	TableRate float64 // Multiplies Rate for tables.
	Clip      float64 // The largest gradient norm; 0 turns clipping off.
	Muon      bool    // Update layers' matrices by Muon, not Adam.
	Seed      uint64  // Of the first weights and the batches.
}

func (c Config) rate(step int) float64 {
	warmup := min(100, c.Steps/10+1)
	return c.Rate * min(1, float64(step+1)/float64(warmup)) * (1 + math.Cos(math.Pi*float64(step)/float64(c.Steps))) / 2
}

// A Job is a loss and the way to minimise it.
type Job struct {
	Config
	Name   string // For progress reports.
	Inputs []shapes.Shape
	// Loss returns a scalar, which is about 1 or less for an untrained model.
	Loss func(s nn.Scope, inputs []*graph.Node) *graph.Node
}

// A Feed supplies a job's data.
type Feed struct {
	// Start holds first values for some variables; the rest are drawn.
	Start map[string]store.Tensor
	// Batch returns a step's inputs. It must depend on its arguments alone, which is what makes a
	// resumed run exact. Nil serves a job without inputs.
	Batch func(step int, rng *rand.Rand) []*tensors.Tensor
}

// graph takes the job's inputs, then the rate and the step count; it returns the loss before the update.
func (j Job) graph(s nn.Scope, in []*graph.Node) []*graph.Node {
	n := len(j.Inputs)
	loss := j.Loss(s, in[:n])
	j.step(s, loss, in[n], in[n+1])
	return []*graph.Node{loss}
}

func (j Job) inputs() []shapes.Shape { return append(slices.Clone(j.Inputs), nn.Floats(), nn.Floats()) }

// Fingerprint identifies the code of a step: the loss, its gradient, the optimiser and the schedule.
func (j Job) Fingerprint() (string, error) {
	code, err := nn.Fingerprint(j.graph, j.inputs()...)
	return fmt.Sprintf("%s-%.6g-%.6g", code, j.rate(j.Steps/50), j.rate(j.Steps*3/4)), err
}

// A stepper takes the steps of a job.
type stepper struct {
	job     Job
	feed    Feed
	program *nn.Program
	state   *nn.State
}

func (s *stepper) batch(step int) []*tensors.Tensor {
	var inputs []*tensors.Tensor
	if s.feed.Batch != nil {
		inputs = s.feed.Batch(step, rand.New(rand.NewPCG(s.job.Seed, uint64(step))))
	}
	return append(inputs, tensors.FromScalar(float32(s.job.rate(step))), tensors.FromScalar(float32(step+1)))
}

// Run returns trained weights, starting from the run's checkpoint if it has one.
// It checkpoints by wall time, at the end, and at
// once when ctx ends or the process is interrupted; the error then wraps the context's.
func (j Job) Run(ctx context.Context, run *store.Run, feed Feed) (map[string]store.Tensor, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()

	var loss []float64
	if saved, ok := run.Resume(); ok {
		feed.Start, loss = saved.Tensors, History(saved.Tensors)
		progress.Note(ctx, "%s resumes at step %d of %d", j.Name, len(loss), j.Steps)
	}
	b, err := backend.From(ctx)
	if err != nil {
		return nil, err
	}
	run.SetBackend(backend.Name(b))
	program, err := nn.Build(b, j.graph, j.inputs()...)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	s := &stepper{j, feed, program, nn.NewState(feed.Start)}
	s.state.Initialize(program, j.Seed)

	loss, err = s.loop(ctx, run, loss)
	if errors.Is(err, ErrDiverged) {
		return nil, errors.Join(err, run.Discard())
	} else if err != nil {
		return nil, err
	}
	weights, err := s.checkpoint(run, loss) // What follows training may be interrupted too.
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(weights, func(name string, _ store.Tensor) bool { return strings.HasPrefix(name, optimizerScope+"/") })
	return weights, nil
}

// Stored returns the weights that the store holds under spec, and trains them if it has none.
func (j Job) Stored(ctx context.Context, spec store.Spec, feed Feed) (map[string]store.Tensor, error) {
	result, err := store.Do(ctx, spec, func(run *store.Run) (store.Artifact, error) {
		weights, err := j.Run(ctx, run, feed)
		return store.Artifact{Tensors: weights}, err
	})
	if err != nil {
		return nil, err
	}
	return result.Tensors, nil
}

// loop takes the steps that loss does not cover yet, preparing each batch during the step before.
func (s *stepper) loop(ctx context.Context, run *store.Run, loss []float64) ([]float64, error) {
	meter := progress.Start(ctx, s.job.Name, len(loss), s.job.Steps)
	defer meter.Finish()
	next := make(chan []*tensors.Tensor, 1)
	prepare := func(step int) {
		if step < s.job.Steps {
			go func() { next <- s.batch(step) }()
		}
	}
	prepare(len(loss))
	saved := time.Now()
	for step := len(loss); step < s.job.Steps; step++ {
		batch, stopped := <-next, ctx.Err()
		if stopped != nil || time.Since(saved) > checkpointEvery {
			if _, err := s.checkpoint(run, loss); err != nil {
				return nil, err
			}
			saved = time.Now()
		}
		if stopped != nil {
			return nil, fmt.Errorf("stopped after step %d of %d; run it again to resume: %w", step, s.job.Steps, stopped)
		}
		prepare(step + 1)
		out, err := s.program.Run(s.state, batch...)
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", step+1, err)
		}
		loss = append(loss, float64(out[0][0]))
		meter.Step(len(loss), loss)
		if err := s.job.checkLoss(loss); err != nil {
			return nil, err
		}
	}
	return loss, nil
}

// checkpoint stores the state with the loss history, and returns what it stored.
func (s *stepper) checkpoint(run *store.Run, loss []float64) (map[string]store.Tensor, error) {
	values, err := s.state.Values()
	if err != nil || len(loss) == 0 {
		return values, err
	}
	for name, t := range values {
		if slices.ContainsFunc(t.Data, func(v float32) bool { return !finite(float64(v)) }) {
			return nil, errors.Join(s.job.diverged("%s is not finite after step %d", name, len(loss)), run.Discard())
		}
	}
	values[historyName] = store.Tensor{Shape: []int{len(loss)}, Data: nn.Convert[float32](loss)}
	return values, run.Checkpoint(store.Artifact{Tensors: values})
}

// History returns the loss at each step, which trained weights carry with them.
func History(weights map[string]store.Tensor) []float64 {
	return nn.Convert[float64](weights[historyName].Data)
}
