package npde

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/dense"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/pod"
	"github.com/goursat-lab/goursat/internal/prior"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/train"
	"github.com/goursat-lab/goursat/internal/units"
	"github.com/goursat-lab/goursat/reconstruct/classical"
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
	prior *prior.Prior
	basis *pod.Basis // May be nil.
	// hash identifies the weights, which a run's key does not pin: a forced training on a GPU gives others.
	hash       func() string
	searchCode func() (string, error)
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

// Grid returns the training data's grid. The model's domain is its box, less than one step beyond, and any later time.
func (m *Model) Grid() field.Grid {
	grid := slices.Clone(m.state.Grid)
	for k := range grid {
		grid[k].Coords = slices.Clone(grid[k].Coords)
	}
	return grid
}

// POD returns gappy POD with the leading modes of the training data, as a baseline for the model.
// It is nil if that data was sparse, lacked over a tenth of its values, or was too large.
func (m *Model) POD() *classical.POD { return (*classical.POD)(m.basis) }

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
	if m.basis, err = pod.From(m.run.Tensors, m.state.Grid, m.state.Channels, m.state.Units); err != nil {
		return err
	}
	var modes int
	if m.basis != nil {
		modes = len(m.basis.Deviations())
	}
	if m.prior, err = prior.From(m.run.Tensors, l.windows, c.Latent, modes); err != nil {
		return err
	}
	m.hash = sync.OnceValue(func() string {
		var weights [][]float64
		for _, name := range slices.Sorted(maps.Keys(m.run.Tensors)) {
			weights = append(weights, nn.Convert[float64](m.run.Tensors[name].Data))
		}
		return store.HashValues(weights...)
	})
	m.eval = newEvaluator(network{c, l, len(m.state.Units)}, m.state.Units, m.run.Tensors)
	m.searchCode = sync.OnceValues(m.eval.searchCode)
	probe, err := m.eval.probe(m.prior.Mean())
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
func (e *evaluator) probe(codes []float64) ([]float64, error) {
	s, err := e.states(e.lattice, nn.Convert[float32](codes))
	if err != nil {
		return nil, err
	}
	var points []float64
	for i := range 8 {
		for k, a := range e.grid {
			points = append(points, a.Coords[(2*k+1)*i%8*len(a.Coords)/8])
		}
	}
	values, err := e.values(s, points)
	for i, v := range values {
		values[i] = float64(e.units[i%e.channels].Standardise(v))
	}
	return values, err
}

// mostModes is the number of POD modes that a model carries.
const mostModes = 128

// learned is a finished training.
type learned struct {
	*evaluator
	names   []field.Channel
	weights map[string]store.Tensor
	codes   dense.Matrix // [records, windows × Latent]
	misfit  float64

	basis        *pod.Basis   // Nil if the records were sparse.
	coefficients dense.Matrix // [records, modes]
}

// artifact returns the model, in which the training codes have given way to a prior.
func (l learned) artifact(ctx context.Context) (store.Artifact, error) {
	weights := maps.Clone(l.weights)
	delete(weights, codesName)
	var deviations []float64
	if l.basis != nil {
		l.basis.AddTo(weights)
		deviations = l.basis.Deviations()
	}
	whole := l.windows
	if l.plan.Start(whole-1)+l.frames > len(l.grid[0].Coords) {
		whole--
	}
	p, err := prior.Learn(ctx, l.codes, l.Latent, whole, l.coefficients, deviations)
	if err != nil {
		return store.Artifact{}, err
	}
	p.AddTo(weights)
	state := modelState{Config: l.Config, Grid: l.grid, Channels: l.names, Units: l.units, Misfit: l.misfit, OwnLoss: l.Hooks.Loss != nil}
	if state.Probe, err = l.probe(p.Mean()); err != nil {
		return store.Artifact{}, err
	}
	encoded, err := json.Marshal(state)
	metrics := map[string]float64{"trajectories": float64(l.codes.Rows), "standardised training RMSE": math.Sqrt(state.Misfit)}
	return store.Artifact{Tensors: weights, State: encoded, Metrics: metrics}, err
}
