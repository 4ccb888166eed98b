package field

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/goursat-lab/goursat/internal/sys/memory"
)

// A Reconstructor recovers a field from sparse readings of it.
type Reconstructor interface {
	Reconstruct(ctx context.Context, r Readings) (*Reconstruction, error)
}

// A Reconstruction is a continuous field, which can be evaluated anywhere in its domain.
type Reconstruction struct {
	// Loss is the misfit as the fit went on, for a method that searches.
	Loss []float64
	// Warnings are reasons to doubt the result, such as a search that ran out of steps.
	Warnings []Warning
	// Noise is each channel's standard deviation of the readings about the field, for a method that
	// estimates it. It includes detail that the method cannot resolve.
	Noise []float64
	// Faults are the readings and sensors that look faulty, for a method that screens them.
	Faults Faults
	// Findings are what a method learned besides the field, such as its equation.
	Findings []fmt.Stringer
	// Notes go with every field that [Reconstruction.On] returns.
	Notes []string
	// Posterior is set by a method that knows how far off it may be. Use it through
	// [Reconstruction.SD] and [Reconstruction.Samples].
	Posterior Posterior

	axes     int
	channels []Channel
	limits   []Limits // May be nil.
	eval     func(points []float64) ([]float64, error)
}

// NewReconstruction wraps a method's result, for those who write a [Reconstructor].
// eval maps finite points, flat with shape [n, axes], to values with shape [n, channels].
func NewReconstruction(axes int, channels []Channel, eval func(points []float64) ([]float64, error)) *Reconstruction {
	return &Reconstruction{axes: axes, channels: channels, eval: eval}
}

// On returns the field at every point of g, which may be finer than the readings, or uneven.
func (r *Reconstruction) On(g Grid) (*Field, error) {
	points, err := r.gridPoints(g)
	if err != nil {
		return nil, err
	}
	values, err := r.evaluate(r.eval, points)
	if err != nil {
		return nil, err
	}
	return &Field{Grid: g, Channels: r.channels, Values: values, Notes: r.Notes}, nil
}

// At returns the values at the points, with shape [len(points), channels].
func (r *Reconstruction) At(points ...[]float64) ([]float64, error) {
	flat, err := r.flatten(points)
	if err != nil || len(flat) == 0 {
		return nil, err
	}
	return r.evaluate(r.eval, flat)
}

// gridPoints returns the points of g, [g.Len(), axes].
func (r *Reconstruction) gridPoints(g Grid) ([]float64, error) {
	if err := errors.Join(r.check(), g.Validate()); err != nil {
		return nil, err
	}
	if len(g) != r.axes {
		return nil, fmt.Errorf("field: the grid has %d axes, want %d like the readings", len(g), r.axes)
	}
	if err := memory.Check(8 * float64(g.Len()) * float64(r.axes+max(len(r.channels), 1))); err != nil {
		return nil, fmt.Errorf("field: evaluating on a grid of shape %v: %w; use a coarser grid, or reconstruct.Evaluate, which takes a few frames at a time", g.Shape(), err)
	}
	points, inner := make([]float64, g.Len()*r.axes), g[r.axes-1].Coords
	for i := 0; i < len(points); i += len(inner) * r.axes { // Only the last coordinate changes along a row.
		first := g.point(i/r.axes, points[i:][:r.axes])
		row := points[i:][:len(inner)*r.axes]
		for done := len(first); done < len(row); done *= 2 {
			copy(row[done:], row[:done])
		}
		for j, x := range inner {
			row[(j+1)*len(first)-1] = x
		}
	}
	return points, nil
}

func (r *Reconstruction) flatten(points [][]float64) ([]float64, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	flat := make([]float64, 0, len(points)*r.axes)
	for i, p := range points {
		if err := checkPoint(p, r.axes); err != nil {
			return nil, fmt.Errorf("field: point %d %w", i, err)
		}
		flat = append(flat, p...)
	}
	return flat, nil
}

func (r *Reconstruction) check() error {
	if r == nil || r.eval == nil || r.axes < 1 {
		return errors.New("field: the reconstruction is empty; check the error of the call that made it")
	}
	return nil
}

// evaluate calls one of the method's functions, and checks what it returns.
func (r *Reconstruction) evaluate(f func([]float64) ([]float64, error), points []float64) ([]float64, error) {
	values, err := f(points)
	if err != nil {
		return nil, err
	}
	return values, r.checkValues(values, points)
}

func (r *Reconstruction) checkValues(values, points []float64) error {
	n, channels := len(points)/r.axes, max(len(r.channels), 1)
	if len(values) != n*channels {
		return fmt.Errorf("field: the method gave %d values for %d point(s), want %d for each", len(values), n, channels)
	}
	for i, v := range values {
		if math.Abs(v) > math.MaxFloat64 {
			return fmt.Errorf("field: the reconstruction at %v is infinite; stay nearer the readings, or check that the fit converged",
				points[i/channels*r.axes:][:r.axes])
		}
	}
	return nil
}
