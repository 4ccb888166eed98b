package field

import (
	"context"
	"fmt"
)

// A Reconstructor recovers a field from sparse readings of it.
type Reconstructor interface {
	Reconstruct(ctx context.Context, r Readings) (*Reconstruction, error)
}

// A Reconstruction is a continuous field, which can be evaluated anywhere in its domain.
type Reconstruction struct {
	// Loss is the objective as the fit went on, for a method that searches.
	Loss []float64
	// Converged is false if the search used up its steps before it met a tolerance.
	Converged bool

	axes     int
	channels []Channel
	eval     func(points []float64) ([]float64, error)
}

// NewReconstruction wraps a method's result, for those who write a [Reconstructor].
// eval maps finite points, flat with shape [n, axes], to values with shape [n, channels].
func NewReconstruction(axes int, channels []Channel, eval func(points []float64) ([]float64, error)) *Reconstruction {
	return &Reconstruction{Converged: true, axes: axes, channels: channels, eval: eval}
}

// On returns the field at every point of g, which may be finer than the readings, or uneven.
func (r *Reconstruction) On(g Grid) (*Field, error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	if len(g) != r.axes {
		return nil, fmt.Errorf("field: the grid has %d axes, want %d like the readings", len(g), r.axes)
	}
	points := make([]float64, g.Len()*r.axes)
	for i := range g.Len() {
		g.point(i, points[i*r.axes:])
	}
	values, err := r.eval(points)
	if err != nil {
		return nil, err
	}
	f := &Field{Grid: g, Channels: r.channels, Values: values}
	if err := f.Validate(); err != nil {
		return nil, err
	}
	return f, nil
}

// At returns the values at the points, with shape [len(points), channels].
func (r *Reconstruction) At(points ...[]float64) ([]float64, error) {
	flat := make([]float64, 0, len(points)*r.axes)
	for i, p := range points {
		if err := checkPoint(p, r.axes); err != nil {
			return nil, fmt.Errorf("field: point %d %w", i, err)
		}
		flat = append(flat, p...)
	}
	if len(flat) == 0 {
		return nil, nil
	}
	return r.eval(flat)
}
