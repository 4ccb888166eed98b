package npde

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/train"
	"github.com/goursat-lab/goursat/internal/units"
)

// A stored model is a run of this kind. Its version covers the tensors' names and modelState.
const (
	modelKind    = "npde-model"
	modelVersion = 1
)

// modelState is what a stored model holds beside its tensors.
type modelState struct {
	Config   Config
	Grid     field.Grid
	Channels []field.Channel
	Units    []units.Units
	Misfit   float64   // The mean squared error on standardised training data.
	Probe    []float64 // See evaluator.probe.
	OwnLoss  bool      `json:",omitempty"` // Hooks.Loss was set.
}

// A Model is a trained Neural PDE with a prior over its codes. It is safe for concurrent use.
type Model struct {
	run   *store.Result
	state modelState
	eval  *evaluator
	prior prior
}

// Open loads the model in a folder: one from [Model.Save], or a run in the store. If it was trained
// with hooks, pass the same; otherwise pass Hooks{}.
func Open(dir string, hooks Hooks) (*Model, error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("npde: %w", err)
	}
	return newModel(run, hooks)
}

// OpenFS is [Open] for a model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, hooks Hooks) (*Model, error) {
	run, err := store.OpenFS(fsys)
	if err != nil {
		return nil, fmt.Errorf("npde: %w", err)
	}
	return newModel(run, hooks)
}

// Save writes the model to a folder of its own. Hooks are code, and are not saved.
func (m *Model) Save(dir string) error {
	return store.Save(dir, m.run.Manifest, m.run.Artifact, false)
}

// Dir returns the folder that the model came from, or "" if it came from [OpenFS].
func (m *Model) Dir() string { return m.run.Dir }

// Config returns the settings that the model was trained with.
func (m *Model) Config() Config { return m.state.Config }

// Grid returns the training data's grid. The model's domain is its box, and less than one step beyond.
func (m *Model) Grid() field.Grid {
	grid := slices.Clone(m.state.Grid)
	for k := range grid {
		grid[k].Coords = slices.Clone(grid[k].Coords)
	}
	return grid
}

// Loss returns the training loss at each step.
func (m *Model) Loss() []float64 { return train.History(m.run.Tensors) }

func newModel(run *store.Result, hooks Hooks) (*Model, error) {
	m := &Model{run: run}
	if err := m.load(hooks); err != nil {
		return nil, fmt.Errorf("npde: opening the model %s: %w", run.Dir, err)
	}
	return m, nil
}

func (m *Model) load(hooks Hooks) error {
	if err := m.run.Manifest.Expect(modelKind, modelVersion, "a trained Neural PDE"); err != nil {
		return err
	}
	if err := json.Unmarshal(m.run.State, &m.state); err != nil {
		return err
	}
	m.state.Config.Hooks = hooks
	c := m.state.Config
	if err := errors.Join(c.Validate(), m.state.Grid.Validate()); err != nil {
		return err
	}
	l, err := newLattice(c, m.state.Grid)
	if err != nil {
		return err
	}
	if m.prior, err = priorFrom(m.run.Tensors, l.windows, c.Latent); err != nil {
		return err
	}
	m.eval = newEvaluator(network{c, l, len(m.state.Units)}, m.state.Units, m.run.Tensors)
	probe, err := m.eval.probe(m.run.Tensors[priorMeanName].Data)
	if err == nil && !floats.EqualApprox(probe, m.state.Probe, 1e-3) {
		err = errors.New("the network gives other values than when it was trained")
	}
	if err == nil && m.state.OwnLoss && hooks.Loss == nil {
		err = errors.New("it has a loss of its own")
	}
	if err != nil {
		return fmt.Errorf("%w; pass the hooks that it was trained with to npde.Open", err)
	}
	return nil
}

// probe returns standardised values at a few points, by which a model notices that it was opened
// with other hooks than it was trained with.
func (e *evaluator) probe(codes []float32) ([]float64, error) {
	s, err := e.states(codes)
	if err != nil {
		return nil, err
	}
	var points []float64
	for i := range 8 {
		ts, xs := e.grid[0].Coords, e.grid[1].Coords
		points = append(points, ts[i*len(ts)/8], xs[(3*i%8)*len(xs)/8])
	}
	values, err := e.values(s, points)
	for i, v := range values {
		values[i] = float64(e.units[i%e.channels].Standardise(v))
	}
	return values, err
}

// modelArtifact turns a finished training into a model: the encoder and the codes give way to a prior.
func modelArtifact(s *samples, channels []field.Channel, weights map[string]store.Tensor, codes [][]float32) (store.Artifact, error) {
	p, err := learnPrior(codes, s.Latent)
	if err != nil {
		return store.Artifact{}, err
	}
	weights = maps.Clone(weights)
	maps.DeleteFunc(weights, func(name string, _ store.Tensor) bool {
		return name == codesName || strings.HasPrefix(name, "encoder/")
	})
	p.addTo(weights)

	e := newEvaluator(s.network, s.units, weights)
	state := modelState{Config: s.Config, Grid: s.grid, Channels: channels, Units: s.units, OwnLoss: s.Hooks.Loss != nil}
	if state.Misfit, err = e.trainingMisfit(s, codes); err != nil {
		return store.Artifact{}, err
	}
	if state.Probe, err = e.probe(weights[priorMeanName].Data); err != nil {
		return store.Artifact{}, err
	}
	encoded, err := json.Marshal(state)
	metrics := map[string]float64{"trajectories": float64(len(codes)), "standardised training RMSE": math.Sqrt(state.Misfit)}
	return store.Artifact{Tensors: weights, State: encoded, Metrics: metrics}, err
}

// trainingMisfit returns the mean squared standardised error over the first half million values or so.
func (e *evaluator) trainingMisfit(s *samples, codes [][]float32) (float64, error) {
	var sum, count float64
	for i := 0; i < len(codes) && i*len(s.values[i]) < 1<<19; i++ {
		r, err := e.reconstruction(codes[i], make([]field.Channel, e.channels))
		if err != nil {
			return 0, err
		}
		f, err := r.On(e.grid)
		if err != nil {
			return 0, err
		}
		for k, want := range s.values[i] {
			if d := float64(e.units[k%e.channels].Standardise(f.Values[k]) - want); !math.IsNaN(d) {
				sum, count = sum+d*d, count+1
			}
		}
	}
	return sum / count, nil
}
