package npde

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/train"
)

// Fit reconstructs from readings alone, when there is no training set: it learns the weights and the
// codes together from the one record. That takes thousands of readings, and far longer than
// [Model.Reconstruct]. Start from [DefaultFit].
type Fit struct {
	Config
	// Frames is the number of evenly spaced solver times across the record. 0 takes the times of the
	// readings' grid, or fewer where the readings are too sparse to support them.
	Frames int
}

// DefaultFit returns settings that take a minute or two on two cores for tens of thousands of readings.
func DefaultFit() Fit {
	c := DefaultConfig()
	c.Shooting.Continuity, c.CodeNoise, c.CodePenalty = 0.5, 0.05, 1e-3
	c.Steps, c.LearningRate, c.Optimizer = 1000, 5e-3, Adam
	c.Encoder = false
	return Fit{Config: c}
}

// Reconstruct fits the readings. The domain is the box around them and their grid. The result is kept
// in the run store, and a fit that was interrupted resumes.
func (f Fit) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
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
	units   []units
	rows    int // Sites per step.
	corners int // 4, or 2 if every site lies on a frame.
}

func (f Fit) pose(r field.Readings) (*fitProblem, error) {
	const maxFrames = 1 << 20
	if f.Frames < 0 || f.Frames == 1 || f.Frames > maxFrames {
		return nil, fmt.Errorf("npde: Frames is %d, want 2 to %d, or 0 to choose", f.Frames, maxFrames)
	}
	l, err := newLattice(f.Config, f.solverGrid(r))
	if err != nil {
		return nil, err
	}
	p := &fitProblem{network: network{f.Config, l, r.NumChannels()}, corners: 2}
	values := make([][]float64, p.channels)
	for _, reading := range r.Points {
		values[reading.Channel] = append(values[reading.Channel], reading.Value)
	}
	for c, v := range values {
		if len(v) == 0 {
			return nil, fmt.Errorf("%w of channel %d; leave it out of Readings.Channels", field.ErrNoReadings, c)
		}
		p.units = append(p.units, unitsOf(v))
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

// solverGrid returns the frames and the space axis for a record.
func (f Fit) solverGrid(r field.Readings) field.Grid {
	const readingsPerFrame = 8 // With fewer, a window's code is barely constrained.
	grid := make(field.Grid, len(r.Points[0].At))
	for k := range grid {
		first, last := math.Inf(1), math.Inf(-1)
		for _, p := range r.Points {
			first, last = min(first, p.At[k]), max(last, p.At[k])
		}
		n := max(f.Shooting.Window, int(math.Sqrt(float64(len(r.Points)))))
		covered := false
		if r.Grid != nil {
			grid[k] = r.Grid[k]
			lo, hi := grid[k].Bounds()
			covered, first, last, n = lo <= first && last <= hi, min(first, lo), max(last, hi), max(len(grid[k].Coords), 2)
		}
		if k == 0 {
			n = cmp.Or(f.Frames, min(n, max(f.Shooting.Window, len(r.Points)/readingsPerFrame)))
		}
		if first == last {
			n = 1
		}
		if !covered || n != len(grid[k].Coords) || k == 0 && f.Frames > 0 {
			grid[k].Coords = field.Span("", first, last, n).Coords
		}
	}
	return grid
}

func (p *fitProblem) run(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	job := p.job()
	code, err := job.Fingerprint()
	if err != nil {
		return nil, err
	}
	spec := store.Spec{
		Kind: "npde-fit", Version: 1, Config: Fit{p.Config, len(p.grid[0].Coords)}, Inputs: []string{store.HashReadings(r)},
		Code: code + "-" + hashTensors(p.batch(0, rand.New(rand.NewPCG(0, 0)))), Backend: backend.Name(),
	}
	weights, err := job.Stored(ctx, spec, train.Feed{Batch: p.batch})
	if err != nil {
		return nil, err
	}
	fit, err := newEvaluator(p.network, p.units, weights).reconstruction(weights[codesName].Data, r.Channels)
	if err != nil {
		return nil, err
	}
	fit.Loss, fit.Converged = train.History(weights), false
	return fit, nil
}

// job takes what batch returns.
func (p *fitProblem) job() train.Job {
	return train.Job{
		Config: p.training(), Name: "fitting",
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
			if w[k] != 0 { // A corner without weight may lie past the last frame.
				corners[k*p.rows+row], weights[k*p.rows+row] = int32(indices[k]), w[k]
			}
		}
		channel, observed = append(channel, p.channel[i*p.channels:][:p.channels]...), append(observed, p.values[i])
	}
	return []*tensors.Tensor{
		p.codeNoise(p.windows, rng),
		tensors.FromFlatDataAndDimensions(corners, len(corners), 1), tensors.FromFlatDataAndDimensions(weights, len(weights), 1),
		tensors.FromFlatDataAndDimensions(channel, p.rows, p.channels), tensors.FromFlatDataAndDimensions(observed, p.rows, 1),
	}
}
