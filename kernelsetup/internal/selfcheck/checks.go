package selfcheck

import (
	"context"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/mae/downstream"
	"github.com/goursat-lab/goursat/npde"
)

const (
	steps             = 5
	float32Tolerance  = 1e-3
	bfloat16Tolerance = 2e-2 // It keeps 8 bits, and the Go backend computes in float32.
)

// A check is a tiny training, which returns its losses.
type check struct {
	name      string
	tolerance float64
	train     func(context.Context) ([]float64, error)
}

// A fixture is what the checks train on.
type fixture struct {
	line, plane field.Dataset // With one space axis, and with two.
	readings    field.Readings
	encoder     *mae.Model
}

// newChecks returns a check for every model. Only a GPU takes products in bfloat16.
func newChecks(ctx context.Context, gpu bool) ([]check, error) {
	f, err := newFixture(ctx)
	if err != nil {
		return nil, err
	}
	checks := []check{
		{"Neural PDE training", float32Tolerance, f.neuralPDE},
		{"Neural PDE fit to readings", float32Tolerance, f.fit},
		{"masked autoencoder, our recipe", float32Tolerance, f.pretraining(mae.Default1D())},
		{"masked autoencoder, the paper's", float32Tolerance, f.pretraining(mae.Paper1D())},
		{"regressor", float32Tolerance, f.regressor},
		{"classifier", float32Tolerance, f.classifier},
		{"time-stepper, FNO", float32Tolerance, stepper(f.line, f.encoder, downstream.FNOSolver)},
		{"time-stepper, U-Net in 2D", float32Tolerance, stepper(f.plane, nil, downstream.UNetSolver)},
		{"upsampler", float32Tolerance, f.upsampler},
	}
	if gpu {
		c := mae.Paper1D()
		c.BFloat16 = true
		checks = append(checks, check{"masked autoencoder, bfloat16", bfloat16Tolerance, f.pretraining(c)})
	}
	return append(checks, f.baselines()...), nil
}

func newFixture(ctx context.Context) (f fixture, err error) {
	line, plane := equations.DefaultAdvection(), equations.DefaultAdvection2D()
	line.Frames, line.Points, plane.Frames, plane.Points = 12, 16, 12, 8
	if f.line, err = equations.Generate(ctx, line, 8, 1); err != nil {
		return f, err
	}
	if f.plane, err = equations.Generate(ctx, plane, 4, 1); err != nil {
		return f, err
	}
	truth, err := f.line.At(0)
	if err != nil {
		return f, err
	}
	if f.readings, err = field.Sample(truth, field.Random{Rate: 0.5, Seed: 1}); err != nil {
		return f, err
	}
	c := tinyMAE(mae.Default1D())
	c.Resolutions = []int{8, 16} // An upsampler's encoder sees the coarse field.
	f.encoder, err = mae.Train(ctx, f.line, c)
	return f, err
}

// lossOf takes the results of a training.
func lossOf[Model interface{ Loss() []float64 }](model Model, err error) ([]float64, error) {
	if err != nil {
		return nil, err
	}
	return model.Loss(), nil
}

func tinyNeuralPDE(c npde.Config) npde.Config {
	c.Steps, c.Cells, c.Shooting.Window = steps, 4, 5
	return c
}

func (f fixture) neuralPDE(ctx context.Context) ([]float64, error) {
	return lossOf(npde.Train(ctx, f.line, tinyNeuralPDE(npde.DefaultConfig())))
}

func (f fixture) fit(ctx context.Context) ([]float64, error) {
	return f.lossOfFit(ctx, npde.Fit{Config: tinyNeuralPDE(npde.DefaultFit().Config)})
}

func (f fixture) lossOfFit(ctx context.Context, method field.Reconstructor) ([]float64, error) {
	result, err := method.Reconstruct(ctx, f.readings)
	if err != nil {
		return nil, err
	}
	return result.Loss, nil
}

func tinyMAE(c mae.Config) mae.Config {
	c.Window, c.Patch, c.Resolutions, c.MaskRatios = 4, []int{2, 4}, []int{12}, []float64{0.5}
	for _, t := range []*mae.Transformer{&c.Encoder, &c.Decoder} {
		t.Width, t.Depth, t.Heads, t.HeadSize, t.Hidden = 16, 1, 2, 8, 32
	}
	c.Steps, c.Batch, c.Augment.Boost = steps, 4, 0.5
	return c
}

func (f fixture) pretraining(c mae.Config) func(context.Context) ([]float64, error) {
	return func(ctx context.Context) ([]float64, error) { return lossOf(mae.Train(ctx, f.line, tinyMAE(c))) }
}

// features fine-tunes from the first step, so that one program is compiled and not two.
func (f fixture) features() downstream.FeatureConfig {
	c := downstream.DefaultFeatures(f.encoder)
	c.HeadSteps, c.Steps, c.Encoder.Rate = 0, steps, 1
	return c
}

func (f fixture) regressor(ctx context.Context) ([]float64, error) {
	return lossOf(downstream.TrainRegressor(ctx, f.line, []string{"c"}, f.features()))
}

func (f fixture) classifier(ctx context.Context) ([]float64, error) {
	bySign := func(f *field.Field) string {
		if f.Values[0] < 0 {
			return "negative"
		}
		return "positive"
	}
	return lossOf(downstream.TrainClassifier(ctx, f.line, bySign, f.features()))
}

var tinyFNO = downstream.FNO{Width: 16, Modes: 3, Blocks: 1}

func stepper(data field.Dataset, encoder *mae.Model, solver downstream.Solver) func(context.Context) ([]float64, error) {
	c := downstream.DefaultStepper(encoder)
	c.Window, c.Solver, c.FNO, c.UNet.Widths = 4, solver, tinyFNO, []int{8, 8}
	c.Steps, c.LearningRate, c.Batch, c.Residual = 2*steps, 0.02, 2, false // A residual would hide the network behind persistence.
	return func(ctx context.Context) ([]float64, error) { return lossOf(downstream.TrainStepper(ctx, data, c)) }
}

func (f fixture) upsampler(ctx context.Context) ([]float64, error) {
	c := downstream.DefaultUpsampler(f.encoder)
	c.ResNet, c.FNO = downstream.ResNet{Width: 4, Growth: 2, Groups: 1}, tinyFNO
	c.Steps, c.Batch, c.Residual = steps, 2, false
	return lossOf(downstream.TrainUpsampler(ctx, f.line, c))
}
