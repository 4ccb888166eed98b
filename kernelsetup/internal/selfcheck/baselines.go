package selfcheck

import (
	"context"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/pde"
	"github.com/goursat-lab/goursat/reconstruct/neural"
)

// baselines returns the checks of the learned baselines.
func (f fixture) baselines() []check {
	// Their outputs start near zero, so it takes more steps, and larger ones, for the loss to depend on the network.
	brief := neural.DefaultFNO().Training
	brief.Window, brief.Steps, brief.Batch, brief.LearningRate = 4, 3*steps, 2, 0.02
	mmgnet, s3gm := neural.DefaultMMGNet(), neural.DefaultS3GM()
	mmgnet.Width, mmgnet.Filters, mmgnet.Code, mmgnet.Batch, mmgnet.Steps = 16, 2, 4, 16, steps
	s3gm.Widths, s3gm.Training, s3gm.SamplingSteps = []int{8, 8}, brief, 2
	return []check{
		f.baseline("U-Net", neural.UNet{Widths: []int{8, 8}, Training: brief}.Train),
		f.baseline("FNO", neural.FNO{Width: 8, Modes: 3, Training: brief}.Train),
		f.baseline("LNO", neural.LNO{Width: 8, Poles: 2, Modes: 3, Head: 8, Training: brief}.Train),
		f.baseline("DeepONet", neural.DeepONet{Filters: 4, Width: 16, Basis: 4, Training: brief}.Train),
		f.baseline("MMGNet", mmgnet.Train),
		f.baseline("S³GM", func(ctx context.Context, data field.Dataset, _ masks) (*neural.Model, error) {
			return s3gm.Train(ctx, data)
		}),
		{"baseline, PINN", float32Tolerance, f.pinn},
	}
}

// pinn fits Burgers' equation, so that the loss has first and second derivatives and a product of fields.
func (f fixture) pinn(ctx context.Context) (_ []float64, err error) {
	c := neural.DefaultPINN()
	c.Width, c.Depth, c.Steps, c.Batch, c.LearningRate = 16, 2, 3*steps, 32, 0.02
	if c.Equation, err = pde.Parse("u_t = 0.1*u_xx - u*u_x"); err != nil {
		return nil, err
	}
	return f.lossOfFit(ctx, c)
}

type masks = func(seed uint64) field.Mask

// baseline reads the losses from the training's last report, since the model does not keep them.
func (f fixture) baseline(name string, train func(context.Context, field.Dataset, masks) (*neural.Model, error)) check {
	return check{"baseline, " + name, float32Tolerance, func(ctx context.Context) (loss []float64, err error) {
		ctx = progress.With(ctx, func(u progress.Update) {
			if len(u.Loss) > 0 {
				loss = u.Loss
			}
		})
		_, err = train(ctx, f.line, func(seed uint64) field.Mask { return field.Random{Rate: 0.5, Seed: seed} })
		return loss, err
	}}
}
