package npde

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/memory"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/train"
)

// ErrDiverged is the cause of an error when the loss blew up. Nothing is stored then.
var ErrDiverged = train.ErrDiverged

// codesName is the variable that holds free codes.
const codesName = "codes"

// Train learns a model from trajectories that share one (t, x) grid. NaN marks a gap.
//
// The result is kept in the run store under the data, the config and the code, hooks included, so a
// second call only loads it. A training that was interrupted resumes.
func Train(ctx context.Context, data field.Dataset, c Config) (*Model, error) {
	t, err := newTrainer(data, c)
	if err != nil {
		return nil, err
	}
	result, err := t.run(ctx)
	if err != nil {
		return nil, fmt.Errorf("npde: training: %w", err)
	}
	return newModel(result, c.Hooks)
}

// A trainer is a training that has been checked but has not read its data.
type trainer struct {
	network
	data  field.Dataset
	names []field.Channel
	batch int // Trajectories per step.
}

func newTrainer(data field.Dataset, c Config) (*trainer, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if data == nil || data.Len() == 0 {
		return nil, errors.New("npde: there are no trajectories to train on; for readings alone use npde.Fit")
	}
	first, err := data.At(0)
	if err == nil {
		err = first.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("npde: trajectory 0: %w", err)
	}
	if err := memory.Check(4 * float64(data.Len()) * float64(len(first.Values))); err != nil {
		return nil, fmt.Errorf("npde: cannot hold the training set: %w; use fewer trajectories or a coarser grid", err)
	}
	l, err := newLattice(c, first.Grid)
	if err != nil {
		return nil, err
	}
	t := &trainer{network{c, l, first.NumChannels()}, data, first.Channels, min(c.Batch, data.Len())}
	windows := t.batch * t.windows
	return t, c.checkStepSize(windows, windows*t.frames*t.columns(), "Batch, Share, Cells or the widths")
}

func (t *trainer) run(ctx context.Context) (*store.Result, error) {
	job := t.job()
	code, err := job.Fingerprint()
	if err != nil {
		return nil, err
	}
	plain, err := trainingProbe()
	if err != nil {
		return nil, err
	}
	key, err := store.DatasetKey(t.data)
	if err != nil {
		return nil, err
	}
	spec := store.Spec{Kind: modelKind, Version: modelVersion, Config: t.Config, Inputs: []string{key}, Code: code + "-" + plain}
	return store.Do(ctx, spec, func(run *store.Run) (store.Artifact, error) {
		s, features, err := t.load(ctx)
		if err != nil {
			return store.Artifact{}, err
		}
		weights, err := job.Run(ctx, run, t.feed(s, features))
		if err != nil {
			return store.Artifact{}, err
		}
		codes, err := t.trainedCodes(weights, features)
		if err != nil {
			return store.Artifact{}, err
		}
		return modelArtifact(s, t.names, weights, codes)
	})
}

func (t *trainer) load(ctx context.Context) (*samples, [][]float32, error) {
	s, err := loadSamples(ctx, t.network, t.data)
	if err != nil {
		return nil, nil, err
	}
	features, err := s.windowFeatures(ctx)
	return s, features, err
}

// job takes what names the codes, their noise, and then what samples.targets returns.
func (t *trainer) job() train.Job {
	windows := t.batch * t.windows
	rows := t.columns() * t.frames * windows
	source := nn.Ints(t.batch, 1)
	if t.Encoder {
		source = nn.Floats(windows, t.features())
	}
	return train.Job{
		Config: t.training(), Name: "training",
		Forms: []train.Form{{
			Inputs: []shapes.Shape{
				source, nn.Floats(windows, t.Latent),
				nn.Floats(t.columns(), t.nodes), nn.Floats(rows, t.channels), nn.Floats(rows, t.channels),
			},
			Loss: func(s nn.Scope, in []*Node) *Node {
				source, noise, interpolation, observed, weights := in[0], in[1], in[2], in[3], in[4]
				codes := t.codes(s, source)
				h := t.solve(s, Add(codes, noise))
				predicted := t.decode(s, Reshape(h, -1, t.Latent), func(z *Node) *Node {
					return Reshape(nn.Product(interpolation, Reshape(z, t.nodes, -1)), rows, -1)
				})
				misfit := Div(ReduceAllSum(Mul(t.misfit(predicted, observed), weights)), MaxScalar(ReduceAllSum(weights), 1))
				return Add(misfit, t.penalties(codes, h))
			},
		}},
	}
}

// codes returns [batch, Latent], from the windows' features or from the trajectories' indices.
func (t *trainer) codes(s nn.Scope, source *Node) *Node {
	if !t.Encoder {
		table := s.Variable(codesName, nn.Table, 0, 0, t.data.Len(), t.windows*t.Latent)
		return Reshape(Gather(table, source), -1, t.Latent)
	}
	s = s.In("encoder")
	return Add(SliceAxis(source, 1, AxisRange(0, t.Latent)), s.Dense("out", s.Hidden(source, 256, 2, nn.Relu), t.Latent, 0.1))
}

func (t *trainer) feed(s *samples, features [][]float32) train.Feed {
	var feed train.Feed
	if !t.Encoder { // Free codes start at the leading components.
		var start []float32
		for _, f := range features {
			for window := range slices.Chunk(f, t.features()) {
				start = append(start, window[:t.Latent]...)
			}
		}
		feed.Start = map[string]store.Tensor{codesName: {Shape: []int{len(features), t.windows * t.Latent}, Data: start}}
	}
	feed.Batch = func(_ int, rng *rand.Rand) ([]*tensors.Tensor, error) {
		chosen := rng.Perm(len(features))[:t.batch]
		var indices []int32
		var inputs []float32
		for _, i := range chosen {
			indices, inputs = append(indices, int32(i)), append(inputs, features[i]...)
		}
		source := tensors.FromFlatDataAndDimensions(indices, t.batch, 1)
		if t.Encoder {
			source = tensors.FromFlatDataAndDimensions(inputs, t.batch*t.windows, t.features())
		}
		return append([]*tensors.Tensor{source, t.codeNoise(t.batch*t.windows, rng)}, s.targets(chosen, rng)...), nil
	}
	return feed
}

// trainedCodes returns each trajectory's codes, [windows, Latent].
func (t *trainer) trainedCodes(weights map[string]store.Tensor, features [][]float32) ([][]float32, error) {
	if !t.Encoder {
		return slices.Collect(slices.Chunk(weights[codesName].Data, t.windows*t.Latent)), nil
	}
	b, err := backend.Light()
	if err != nil {
		return nil, err
	}
	encode, err := nn.Build(b, func(s nn.Scope, in []*Node) []*Node { return []*Node{t.codes(s, in[0])} }, nn.Floats(t.windows, t.features()))
	if err != nil {
		return nil, err
	}
	defer encode.Close()
	state, codes := nn.NewState(weights), make([][]float32, len(features))
	for i, f := range features {
		out, err := encode.Run(state, tensors.FromFlatDataAndDimensions(f, t.windows, t.features()))
		if err != nil {
			return nil, err
		}
		codes[i] = out[0]
	}
	return codes, nil
}
