package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments/internal/inpaint"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/pretrained"
	"github.com/goursat-lab/goursat/reconstruct/classical"
	"github.com/goursat-lab/goursat/runs"
)

// MaskedReconstruction is the validation of the masked autoencoder's paper: hide patches at random in
// consecutive windows of each trajectory, and fill them in.
type MaskedReconstruction struct {
	Model       *mae.Model
	Test        field.Dataset
	Frames      int     // Only windows within this many first frames count.
	Resolutions []int   // Each field is resized to each of these. Nil keeps its own.
	Ratio       float64 // The share of the patches that is hidden.
	// Fit, if not nil, adds two baselines that learn from these trajectories. "interpolation" solves
	// Laplace's equation over the gaps, with the best of a few weights for time. "kriging" takes their
	// mean given the rest, under the windows' covariance in periodic space.
	Fit     field.Dataset
	Process bool   // Adds the Gaussian process of each whole trajectory, which learns from nothing else.
	Seed    uint64 // Of the masks, which are the same for every method.
	Repeats int    // The number of further seeds, after that one.
}

// DefaultMaskedReconstruction returns the paper's protocol for a model: its first mask ratio, over 200
// frames or, with two space axes, 96.
func DefaultMaskedReconstruction(model *mae.Model, test field.Dataset) MaskedReconstruction {
	c := MaskedReconstruction{Model: model, Test: test, Frames: 200, Seed: 1}
	if model != nil {
		c.Ratio = model.Config().MaskRatios[0]
		if len(model.Config().Patch) > 2 {
			c.Frames = 96
		}
	}
	return c
}

// A filler returns a field without its NaNs.
type filler func(*field.Field) (*field.Field, error)

// networkAlone fills without the check against kriging.
func networkAlone(model *mae.Model) filler {
	return func(f *field.Field) (*field.Field, error) {
		z, err := model.Encode(f)
		if err != nil {
			return nil, err
		}
		return model.Decode(z)
	}
}

func byProcess(ctx context.Context) filler {
	return func(f *field.Field) (*field.Field, error) {
		readings, err := f.Readings()
		if err != nil {
			return nil, err
		}
		fit, err := classical.GaussianProcess{}.Reconstruct(ctx, readings)
		if err != nil {
			return nil, err
		}
		return fit.On(f.Grid)
	}
}

// A maskedTrial is one method at one resolution; 0 points means the data's own.
type maskedTrial struct {
	points  int
	prepare func(points int) (filler, error)
}

// Run returns a table with the factor "method" and, given Resolutions, "points". The metric "MSE" is the
// paper's, over all points with the visible ones exact; "hidden MSE" is over the hidden ones alone.
func (c MaskedReconstruction) Run(ctx context.Context) (*runs.Table, error) {
	if c.Model == nil || c.Test == nil || c.Test.Len() == 0 {
		return nil, errors.New("experiments: MaskedReconstruction needs a model and test trajectories")
	}
	if window := c.Model.Config().Window; c.Frames < window || !(c.Ratio > 0 && c.Ratio < 1) {
		return nil, fmt.Errorf("experiments: Frames is %d and Ratio %g, want at least the window of %d, and above 0 and below 1", c.Frames, c.Ratio, window)
	}
	names := []string{"masked autoencoder"}
	methods := []func(int) (filler, error){func(int) (filler, error) { return c.Model.Fill, nil }}
	if c.Fit != nil {
		names, methods = append(names, "interpolation", "kriging"), append(methods, c.interpolation, c.kriging)
	}
	if c.Process {
		names, methods = append(names, "Gaussian process"), append(methods, func(int) (filler, error) { return byProcess(ctx), nil })
	}
	names, methods = append(names, "its network alone"), append(methods, func(int) (filler, error) { return networkAlone(c.Model), nil })
	var factors []runs.Factor[maskedTrial]
	if c.Resolutions != nil {
		factors = append(factors, runs.Vary("points", func(t *maskedTrial, n int) { t.points = n }, c.Resolutions...))
	}
	factors = append(factors, runs.Vary("method", func(t *maskedTrial, m func(int) (filler, error)) { t.prepare = m }, methods...).Labeled(names...))
	seeds := []uint64{c.Seed}
	for len(seeds) <= min(c.Repeats, 100) {
		seeds = append(seeds, c.Seed+uint64(len(seeds)))
	}
	return runs.Sweep(ctx, maskedTrial{}, seeds, func(ctx context.Context, t maskedTrial, seed uint64) ([]runs.Metric, error) {
		c := c
		c.Seed = seed
		fill, err := t.prepare(t.points)
		if err != nil {
			return nil, err
		}
		all, hidden, err := c.score(ctx, c.Test, t.points, fill)
		return []runs.Metric{{Name: "MSE", Value: all}, {Name: "hidden MSE", Value: hidden}}, err
	}, factors...)
}

// score returns the mean squared error over all points, and over the hidden ones.
func (c MaskedReconstruction) score(ctx context.Context, data field.Dataset, points int, fill filler) (all, hidden float64, err error) {
	meter := progress.Start(ctx, "filling", 0, data.Len())
	defer meter.Finish()
	var squares, count, gaps float64
	for i := range data.Len() {
		truth, err := c.wholeWindows(data, i, points)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return 0, 0, err
		}
		masked, err := c.Model.Hide(truth, c.Ratio, c.Seed<<32+uint64(i))
		if err != nil {
			return 0, 0, err
		}
		filled, err := fill(masked)
		if err != nil {
			return 0, 0, err
		}
		for k, want := range truth.Values {
			if math.IsNaN(want) {
				continue
			}
			if count++; math.IsNaN(masked.Values[k]) {
				gaps, squares = gaps+1, squares+(filled.Values[k]-want)*(filled.Values[k]-want)
			}
		}
		meter.Step(i+1, nil)
	}
	return squares / count, squares / gaps, nil
}

// wholeWindows returns the frames of field i that count, resized unless points is 0.
func (c MaskedReconstruction) wholeWindows(data field.Dataset, i, points int) (*field.Field, error) {
	f, err := firstFrames(data, i, c.Frames)
	if err != nil {
		return nil, err
	}
	if frames, window := len(f.Grid[0].Coords), c.Model.Config().Window; frames > window {
		f, err = f.Frames(0, frames/window*window)
	}
	if err != nil || points == 0 {
		return f, err
	}
	return mae.Resize(f, points)
}

// eachWindow passes the consecutive windows of f to use.
func (c MaskedReconstruction) eachWindow(f *field.Field, use func(*field.Field) error) error {
	window := c.Model.Config().Window
	for start := 0; start < len(f.Grid[0].Coords); start += window {
		part, err := f.Frames(start, start+window)
		if err == nil {
			err = use(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// byWindow makes a baseline see one window at a time, as the model does.
func (c MaskedReconstruction) byWindow(fill filler) filler {
	return func(f *field.Field) (*field.Field, error) {
		whole := &field.Field{Grid: f.Grid, Channels: f.Channels}
		return whole, c.eachWindow(f, func(window *field.Field) error {
			filled, err := fill(window)
			if err == nil {
				whole.Values = append(whole.Values, filled.Values...)
			}
			return err
		})
	}
}

// fitSample returns at most n of the trajectories in Fit, spread evenly.
func (c MaskedReconstruction) fitSample(n, points int) (field.Fields, error) {
	sample := make(field.Fields, min(n, c.Fit.Len()))
	if len(sample) == 0 {
		return nil, errors.New("experiments: Fit is empty; give training trajectories, or nil for no baselines")
	}
	for i := range sample {
		var err error
		if sample[i], err = c.wholeWindows(c.Fit, i*c.Fit.Len()/len(sample), points); err != nil {
			return nil, err
		}
	}
	return sample, nil
}

func (c MaskedReconstruction) interpolation(points int) (best filler, err error) {
	sample, err := c.fitSample(6, points)
	if err != nil {
		return nil, err
	}
	least := math.Inf(1)
	for _, weight := range []float64{0.3, 3, 30, 1000} {
		fill := c.byWindow(func(f *field.Field) (*field.Field, error) { return inpaint.Harmonic(f, weight) })
		mse, _, err := c.score(context.Background(), sample, 0, fill)
		if err != nil {
			return nil, err
		}
		if mse < least {
			best, least = fill, mse
		}
	}
	return best, nil
}

func (c MaskedReconstruction) kriging(points int) (filler, error) {
	sample, err := c.fitSample(192, points)
	if err != nil {
		return nil, err
	}
	var windows field.Fields
	for _, f := range sample {
		if err := c.eachWindow(f, func(w *field.Field) error { windows = append(windows, w); return nil }); err != nil {
			return nil, err
		}
	}
	k, err := inpaint.FitKriging(windows)
	if err != nil {
		return nil, err
	}
	return c.byWindow(k.Fill), nil
}

func reproduceMasked1D(ctx context.Context, b Budget) ([]Result, error) {
	model, err := pretrained.MAE1D()
	if err != nil {
		return nil, err
	}
	c, err := maskedProtocol(ctx, b, model, b.Choose(1, 128, 1024), equations.DefaultKdVBurgers())
	if err != nil {
		return nil, err
	}
	c.Resolutions, c.Repeats = PaperResolutions()[:b.Choose(1, 11, 11)], b.Choose(0, 0, 2)
	table, err := c.Run(ctx)
	return titled("KdV-Burgers", table), err
}

// maskedOn tests a problem's shipped model on so many trajectories of each of its equations, at the quick budget.
func maskedOn(quick int, problems ...Problem) runner {
	return joined(each(problems, func(p Problem) runner {
		return func(ctx context.Context, b Budget) ([]Result, error) {
			model, err := p.Shipped()
			s, _ := p.source(0)
			if err != nil || b == Smoke && p != problems[0] {
				return nil, err
			}
			c, err := maskedProtocol(ctx, b, model, b.Choose(1, quick, 8*quick), s.equations...)
			if err != nil {
				return nil, err
			}
			c.Process = true
			table, err := c.Run(ctx)
			return titled(string(p), table), err
		}
	})...)
}

// maskedProtocol tests a model on n trajectories of each equation, beside baselines fitted to training data.
func maskedProtocol(ctx context.Context, b Budget, model *mae.Model, n int, eqs ...equations.Equation) (MaskedReconstruction, error) {
	test, err := Mixture(ctx, n, TestSeed, eqs...)
	c := DefaultMaskedReconstruction(model, test)
	if err != nil {
		return c, err
	}
	if c.Repeats = b.Choose(0, 2, 2); b == Smoke {
		c.Frames = model.Config().Window
	}
	c.Fit, err = Mixture(ctx, b.Choose(1, 192, 192)/len(eqs)+1, TrainSeed, eqs...)
	return c, err
}
