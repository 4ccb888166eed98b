package mae

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/ml/nn"
	"github.com/goursat-lab/goursat/internal/sys/guard"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

// Traits declares that the model is trained.
func (*Model) Traits() field.Traits { return field.Traits{Trained: true} }

// Reconstruct fills in the readings' grid, which must divide into whole patches. Each reading
// counts for the nearest grid point, and the result is linear between those.
//
// The encoder sees whole patches only. So frames that have as many readings as patches are first
// completed by cubic interpolation, but for patches that have no reading at all. The model predicts what
// is then left: missing frames, and holes. Readings that leave it nothing to see, or nothing to predict,
// get an error that wraps [errors.ErrUnsupported].
func (m *Model) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	if m == nil || m.net == nil {
		return nil, errors.New("mae: the model is not trained; check the error of the call that made it")
	}
	f, interpolated, err := m.net.pose(r)
	if err != nil {
		return nil, err
	}
	if err := m.net.takes(len(f.Grid)-1, f.NumChannels()); err != nil {
		return nil, guard.Unsupported("the readings' Grid does not suit the model: %v", err)
	}
	if err := errors.Join(ctx.Err(), interpolate(ctx, f, interpolated)); err != nil {
		return nil, fmt.Errorf("mae: completing the patches: %w", err)
	}
	if f, err = m.fill(ctx, f); err != nil {
		return nil, err
	}
	fit, err := f.Continuous()
	if err != nil {
		return nil, err
	}
	if n := countOutside(r); n > 0 {
		fit.Warnings = []field.Warning{{Kind: field.DoubtfulInput, Text: fmt.Sprintf("%d reading(s) outside the grid were left out; widen it to use them", n)}}
		progress.Warn(ctx, fit.Warnings...)
	}
	return fit, nil
}

// CheckReadings returns the error that [Model.Reconstruct] would for any model of this architecture,
// so that none need be trained to find out.
func (a Architecture) CheckReadings(r field.Readings) error {
	if err := a.validate(); err != nil {
		return guard.In("mae", err)
	}
	_, _, err := a.pose(r)
	return err
}

// pose returns the readings on their grid, and the indices of the gaps that interpolation is to fill.
func (a Architecture) pose(r field.Readings) (gaps *field.Field, interpolated []int, err error) {
	if r.Grid == nil {
		return nil, nil, guard.Unsupported("a masked autoencoder works on a grid; set the readings' Grid")
	}
	if gaps, err = r.On(r.Grid); err != nil {
		return nil, nil, err
	}
	g := geometry{r.Grid.Shape(), a.Patch, gaps.NumChannels()}
	if len(g.shape) != len(a.Patch) {
		return nil, nil, guard.Unsupported("the masked autoencoder's patch has %d axes and the readings %d; use a model for that many", len(a.Patch), len(g.shape))
	}
	if g.shape[0] < a.Window || !slices.EqualFunc(g.shape, a.Patch, func(n, size int) bool { return n%size == 0 }) {
		return nil, nil, guard.Unsupported("a masked autoencoder needs whole patches of %v and %d frames or more, and the grid has shape %v; choose such a Grid", a.Patch, a.Window, g.shape)
	}
	visible, interpolated := g.complete(gaps.Values)
	if !slices.Contains(visible, false) && interpolated != nil {
		return nil, nil, guard.Unsupported("a masked autoencoder fills in missing frames and patches, and none is missing; interpolate these readings")
	}
	row := g.patches() / g.counts()[0]
	for _, start := range windowStarts(g.shape[0], a.Window) {
		if !slices.Contains(visible[start/a.Patch[0]*row:(start+a.Window)/a.Patch[0]*row], true) {
			return nil, nil, guard.Unsupported("a masked autoencoder sees whole patches only, and the readings of frames %d to %d are too few to complete one; use the Neural PDE", start, start+a.Window-1)
		}
	}
	return gaps, interpolated, nil
}

// complete returns which patches of a whole record the encoder will see, and the gaps to interpolate.
func (g geometry) complete(values []float64) (visible []bool, interpolated []int) {
	var dense []bool // By frame: it has as many readings as patches.
	for frame := range slices.Chunk(values, g.frameSize()) {
		dense = append(dense, (&field.Field{Values: frame}).Known()*nn.Size(g.patch[1:]) >= len(frame))
	}
	for _, patch := range g.offsets() {
		gaps := slices.DeleteFunc(patch, func(i int) bool { return !math.IsNaN(values[i]) })
		left := len(gaps)
		for _, i := range gaps {
			if len(gaps) < g.patchSize() && dense[i/g.frameSize()] {
				interpolated, left = append(interpolated, i), left-1
			}
		}
		visible = append(visible, left == 0)
	}
	return visible, interpolated
}

// interpolate sets some of f's gaps by cubic interpolation of its known values.
func interpolate(ctx context.Context, f *field.Field, gaps []int) error {
	if gaps == nil {
		return nil
	}
	r, err := f.Readings()
	if err != nil {
		return err
	}
	fit, err := classical.Cubic{}.Reconstruct(ctx, r)
	if err != nil {
		return err
	}
	whole, err := fit.On(f.Grid)
	if err != nil {
		return err
	}
	for _, i := range gaps {
		f.Values[i] = whole.Values[i]
	}
	return nil
}

// countOutside counts the readings that [field.Readings.On] leaves out of their own grid.
func countOutside(r field.Readings) (n int) {
	for _, p := range r.Points {
		inside := func(a field.Axis, x float64) bool {
			first, last := a.Bounds()
			return x >= first-a.Spacing() && x <= last+a.Spacing()
		}
		if !math.IsNaN(p.Value) && !slices.EqualFunc(r.Grid, p.At, inside) {
			n++
		}
	}
	return n
}
