package mae

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/train"
	"github.com/goursat-lab/goursat/internal/units"
)

// A stored model is a run of this kind. Its version covers the tensors' names and modelState.
const (
	modelKind    = "mae-model"
	modelVersion = 1
)

// modelState is what a stored model holds beside its tensors.
type modelState struct {
	Config Config
	Domain domain
	Units  []units.Units
	Probe  []float64 // See evaluator.probe.
}

// A Model is a pretrained masked autoencoder. It is safe for concurrent use.
//
// It takes fields with its number of space axes and channels, within the range of resolutions that it
// was trained on, and of any length from one window up that is a whole number of patches. It sees values
// only: coordinates and units pass through unread.
type Model struct {
	run   *store.Result
	state modelState
	net   *evaluator
}

// Open loads the model in a folder: one from [Model.Save], or a run in the store. If it was trained
// with Hooks.Block, pass the same; otherwise pass Hooks{}.
func Open(dir string, hooks Hooks) (*Model, error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("mae: %w", err)
	}
	return newModel(run, hooks)
}

// OpenFS is [Open] for a model at the root of a file system, such as an embedded one.
func OpenFS(fsys fs.FS, hooks Hooks) (*Model, error) {
	run, err := store.OpenFS(fsys)
	if err != nil {
		return nil, fmt.Errorf("mae: %w", err)
	}
	return newModel(run, hooks)
}

// Save writes the model to a folder of its own. Hooks are code, and are not saved.
func (m *Model) Save(dir string) error {
	return store.Save(dir, m.run.Manifest, m.run.Artifact, false)
}

// Dir returns the folder that the model came from, or "" if it came from [OpenFS].
func (m *Model) Dir() string { return m.run.Dir }

// Config returns the settings that the model was last trained with.
func (m *Model) Config() Config { return m.state.Config.clone() }

// Loss returns the loss at each step of that training.
func (m *Model) Loss() []float64 { return train.History(m.run.Tensors) }

// Parameters returns the numbers of trained weights.
func (m *Model) Parameters() (encoder, decoder int) {
	for name, t := range m.run.Tensors {
		if strings.HasPrefix(name, "encoder/") {
			encoder += len(t.Data)
		} else if strings.HasPrefix(name, "decoder/") {
			decoder += len(t.Data)
		}
	}
	return encoder, decoder
}

// key identifies the weights. The run's own key would not: another backend gives others for it.
func (m *Model) key() string {
	var values [][]float64
	for _, name := range slices.Sorted(maps.Keys(m.run.Tensors)) {
		values = append(values, nn.Convert[float64](m.run.Tensors[name].Data))
	}
	return m.run.Manifest.Key + "-" + store.HashValues(values...)
}

func newModel(run *store.Result, hooks Hooks) (*Model, error) {
	m := &Model{run: run}
	if err := m.load(hooks); err != nil {
		return nil, fmt.Errorf("mae: opening the model %s: %w", run.Dir, err)
	}
	return m, nil
}

func (m *Model) load(hooks Hooks) error {
	if err := m.run.Manifest.Expect(modelKind, modelVersion, "a masked autoencoder"); err != nil {
		return err
	}
	if err := json.Unmarshal(m.run.State, &m.state); err != nil {
		return err
	}
	m.state.Config.Hooks = hooks
	if err := m.state.check(); err != nil {
		return err
	}
	m.net = newEvaluator(newNetwork(m.state.Config, m.state.Domain), m.state.Units, m.run.Tensors)
	probe, err := m.net.probe()
	if err == nil && !floats.EqualApprox(probe, m.state.Probe, 1e-2) {
		err = errors.New("the encoder gives other values than when it was trained")
	}
	if err != nil {
		return fmt.Errorf("%w; pass the hooks that it was trained with to mae.Open", err)
	}
	return nil
}

func (s modelState) check() error {
	c, d := s.Config, s.Domain
	if err := c.Validate(); err != nil {
		return err
	}
	if axes := len(c.Patch) - 1; len(d.Least) != axes || len(d.Most) != axes || len(d.Base) != axes || slices.Min(d.Least) < 1 || d.Channels != len(s.Units) || d.Channels < 1 {
		return errors.New("its manifest contradicts itself; copy it or train it again")
	}
	return nil
}
