package npde

import (
	"context"
	"fmt"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/train"
	"github.com/goursat-lab/goursat/internal/units"
	"github.com/goursat-lab/goursat/shooting"
)

// Fit reconstructs from readings alone, when there is no training set: it learns the weights and the
// codes together from the one record. That takes more readings, and far longer, than
// [Model.Reconstruct]. Start from [DefaultFit].
type Fit struct {
	Config
	// Frames is the number of solver times, which sets the resolution in time. 0 takes the readings' own
	// times, or fewer where the readings are too sparse to support them.
	Frames int
}

// DefaultFit returns settings that take a minute or two on two cores for tens of thousands of readings.
func DefaultFit() Fit {
	c := DefaultConfig()
	c.Shooting, c.CodeNoise, c.CodePenalty = shooting.DefaultConfig(), 0.05, 1e-3
	c.Steps, c.LearningRate, c.Optimizer = 1000, 5e-3, Adam
	return Fit{Config: c}
}

// Reconstruct fits the readings. The domain is the box around them and their grid. The result is kept
// in the run store, and a fit that was interrupted resumes.
func (f Fit) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	f.Batch, f.Encoder = 1, false // They do not apply, so they must not change the key.
	if err := f.Validate(); err != nil {
		return nil, err
	}
	r, err := r.Clean()
	if err != nil {
		return nil, err
	}
	p, err := f.pose(r)
	if err != nil {
		return nil, err
	}
	fit, err := p.run(ctx, r)
	if err != nil {
		return nil, fmt.Errorf("npde: fitting %d readings: %w", len(r.Points), err)
	}
	return fit, nil
}

// A fitProblem is one record on its lattice.
type fitProblem struct {
	network
	observations
	units   []units.Units
	rows    int // Sites per step.
	corners int // 4, or 2 if every site lies on a frame.
}

func (f Fit) pose(r field.Readings) (*fitProblem, error) {
	const maxFrames = 1 << 20
	if f.Frames < 0 || f.Frames == 1 || f.Frames > maxFrames {
		return nil, fmt.Errorf("npde: Frames is %d, want 2 to %d, or 0 to choose", f.Frames, maxFrames)
	}
	l, err := newLattice(f.Config, recordGrid(r, f.Frames, f.Shooting.Window))
	if err != nil {
		return nil, err
	}
	p := &fitProblem{network: network{f.Config, l, r.NumChannels()}, corners: 2}
	tallies := make([]units.Tally, p.channels)
	for _, reading := range r.Points {
		tallies[reading.Channel].Add(reading.Value)
	}
	if p.units, err = units.Of(tallies); err != nil {
		return nil, err
	}
	if p.observations, err = p.observe(r, p.units); err != nil {
		return nil, fmt.Errorf("npde: %w", err)
	}
	for i, s := range p.sites {
		if s.t.weight == 1 { // On the last frame: index it, so that the first two corners suffice.
			p.sites[i].t = between{s.t.index + 1, 0}
		} else if s.t.weight != 0 {
			p.corners = 4
		}
	}
	// A small record gains nothing from sampling.
	p.rows = min(len(p.sites), max(2048, int(f.Share*float64(len(p.sites)))))
	return p, f.checkStepSize(p.windows, p.rows, "Frames, Share, Cells or the widths")
}

func (p *fitProblem) run(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	job := p.job()
	code, err := job.Fingerprint()
	if err != nil {
		return nil, err
	}
	spec := store.Spec{
		Kind: "npde-fit", Version: 1, Config: Fit{p.Config, len(p.grid[0].Coords)}, Inputs: []string{p.hash()},
		Code: code + "-" + train.HashTensors(p.batch(0, rand.New(rand.NewPCG(0, 0)))),
	}
	weights, err := job.Stored(ctx, spec, train.Feed{Batch: func(step int, rng *rand.Rand) ([]*tensors.Tensor, error) {
		return p.batch(step, rng), nil
	}})
	if err != nil {
		return nil, err
	}
	e, codes := newEvaluator(p.network, p.units, weights), weights[codesName].Data
	fit, err := e.reconstruction(codes, r.Channels)
	if err != nil {
		return nil, err
	}
	c, err := e.compare(codes, p.observations)
	if err != nil {
		return nil, err
	}
	fit.Loss = train.History(weights)
	if rms := p.rms(c.residual); rms > poorFit && p.rms(nn.Convert[float64](p.values)) > poorFit {
		warn(ctx, fit, "the fit misses its own readings by %.0f%% of their spread; unless they are that noisy, "+
			"raise Cells, Frames or Steps, or use linear interpolation", 100*rms)
	}
	return fit, nil
}

// job takes what batch returns.
func (p *fitProblem) job() train.Job {
	return train.Job{
		Config: p.training(), Name: "fitting",
		Forms: []train.Form{{
			Inputs: []shapes.Shape{
				nn.Floats(p.windows, p.Latent), nn.Ints(p.corners*p.rows, 1), nn.Floats(p.corners*p.rows, 1),
				nn.Floats(p.rows, p.channels), nn.Floats(p.rows, 1),
			},
			Loss: func(s nn.Scope, in []*Node) *Node {
				noise, corners, weights, channel, observed := in[0], in[1], in[2], in[3], in[4]
				codes := s.Variable(codesName, nn.Table, 0, 0.1, p.windows, p.Latent)
				h := p.solve(s, Add(codes, noise))
				at := ReduceSum(Reshape(Mul(Gather(Reshape(h, -1, p.Latent), corners), weights), p.corners, p.rows, p.Latent), 0)
				predicted := ReduceAndKeep(Mul(p.decode(s, at, inPlace), channel), ReduceSum, 1)
				return Add(ReduceAllMean(p.misfit(predicted, observed)), p.penalties(codes, h))
			},
		}},
	}
}

// batch draws one site from each of rows groups. It returns the codes' noise; the lattice rows around
// the sites and their weights, [corners × rows, 1]; the one-hot channels; and the values.
func (p *fitProblem) batch(_ int, rng *rand.Rand) []*tensors.Tensor {
	corners, weights := make([]int32, p.corners*p.rows), make([]float32, p.corners*p.rows)
	var channel, observed []float32
	for row := range p.rows {
		from, to := row*len(p.sites)/p.rows, (row+1)*len(p.sites)/p.rows
		i := from + rng.IntN(to-from)
		indices, w := p.lattice.corners(p.sites[i], p.windows)
		for k := range p.corners {
			corners[k*p.rows+row], weights[k*p.rows+row] = int32(indices[k]), w[k]
		}
		channel, observed = append(channel, p.channel[i*p.channels:][:p.channels]...), append(observed, p.values[i])
	}
	return []*tensors.Tensor{
		p.codeNoise(p.windows, rng),
		tensors.FromFlatDataAndDimensions(corners, len(corners), 1), tensors.FromFlatDataAndDimensions(weights, len(weights), 1),
		tensors.FromFlatDataAndDimensions(channel, p.rows, p.channels), tensors.FromFlatDataAndDimensions(observed, p.rows, 1),
	}
}
