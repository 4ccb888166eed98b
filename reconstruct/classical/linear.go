package classical

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/delaunay"
)

// Linear interpolates readings with two coordinates, usually (t, x), which may lie anywhere.
//
// It is linear on each triangle of their Delaunay mesh, and takes the nearest reading outside their
// convex hull. With fixed sensors that see every frame, that is linear interpolation along x.
// Readings on one line, such as those of a single sensor or frame, are interpolated along it and
// held constant across it. Readings at one position are averaged, and channels are independent.
//
// Distances are measured in mean spacings of Readings.Grid or, if that is nil, in extents of the
// readings, so the result does not depend on the units of either axis.
type Linear struct{}

// Reconstruct returns the interpolant, which can be evaluated anywhere and from many goroutines.
func (Linear) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	r, err := r.Clean()
	if err != nil {
		return nil, err
	}
	if axes := len(r.Points[0].At); axes != 2 {
		return nil, fmt.Errorf("classical: the readings have %d coordinate(s), but Linear takes 2, such as t and x; reconstruct one plane at a time", axes)
	}
	plane, err := newPlane(r)
	if err != nil {
		return nil, err
	}
	sites := make([][]site, r.NumChannels())
	for _, p := range r.Points {
		sites[p.Channel] = append(sites[p.Channel], site{plane.place(p.At), p.Value})
	}
	channels := make([]interpolant, len(sites))
	for c := range channels {
		if len(sites[c]) == 0 {
			return nil, fmt.Errorf("classical: channel %d: %w; add some, or leave the channel out", c, field.ErrNoReadings)
		}
		if channels[c], err = newInterpolant(ctx, sites[c]); err != nil {
			return nil, err
		}
	}
	return field.NewReconstruction(2, r.Channels, func(points []float64) ([]float64, error) {
		n := len(points) / 2
		values := make([]float64, n*len(channels))
		for c, channel := range channels {
			at := channel.evaluator()
			for i := range n {
				values[i*len(channels)+c] = at(plane.place(points[2*i:]))
			}
		}
		return values, nil
	}), nil
}

// A plane maps the user's coordinates to those of a mesh, which resolve 1e-12 of the readings' extent.
type plane struct{ origin, unit [2]float64 }

func newPlane(r field.Readings) (plane, error) {
	var p plane
	var widest float64 // In units.
	for k := range 2 {
		low, high := math.Inf(1), math.Inf(-1)
		for _, reading := range r.Points {
			low, high = min(low, reading.At[k]), max(high, reading.At[k])
		}
		var spacing float64
		if r.Grid != nil {
			first, last := r.Grid[k].Bounds()
			spacing = (last - first) / float64(max(len(r.Grid[k].Coords)-1, 1))
		}
		p.origin[k], p.unit[k] = low, cmp.Or(spacing, high-low, 1)
		if widest = max(widest, (high-low)/p.unit[k]); !(widest <= delaunay.Size && p.unit[k] > 1e-200 && p.unit[k] < 1e200) {
			return plane{}, fmt.Errorf("classical: coordinate %d of the readings runs from %g to %g in steps of %g, which is too wide a range; "+
				"remove outliers, and give the readings and their grid the same units", k, low, high, p.unit[k])
		}
	}
	// A power of two keeps the points of an even grid on an exact lattice.
	_, exponent := math.Frexp(widest)
	for k := range p.unit {
		p.unit[k] = math.Ldexp(p.unit[k], exponent) / delaunay.Size
	}
	return p, nil
}

func (p plane) place(at []float64) (q delaunay.Point) {
	const far = 1 << 60
	for k := range q {
		q[k] = min(max(math.Round((at[k]-p.origin[k])/p.unit[k]), -far), far)
	}
	return q
}

// A site is a reading of one channel.
type site struct {
	at    delaunay.Point
	value float64
}

// merge sorts sites, and averages those at one position.
func merge(sites []site) (points []delaunay.Point, values []float64) {
	slices.SortFunc(sites, func(a, b site) int {
		return cmp.Or(slices.Compare(a.at[:], b.at[:]), cmp.Compare(a.value, b.value))
	})
	var repeats float64
	for i, s := range sites {
		if i == 0 || s.at != sites[i-1].at {
			points, values, repeats = append(points, s.at), append(values, 0), 0
		}
		repeats++
		mean := &values[len(values)-1]
		*mean += s.value/repeats - *mean/repeats
	}
	return points, values
}

// An interpolant is one channel of a reconstruction.
type interpolant interface {
	// evaluator returns a function for one goroutine to use.
	evaluator() func(delaunay.Point) float64
}

func newInterpolant(ctx context.Context, sites []site) (interpolant, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	points, values := merge(sites)
	if l, ok := newLine(points, values); ok {
		return l, nil
	}
	mesh, err := delaunay.New(ctx, points)
	return surface{mesh, values}, err
}

// A surface is linear on each triangle of a mesh.
type surface struct {
	mesh   *delaunay.Mesh
	values []float64 // At the vertices.
}

func (s surface) evaluator() func(delaunay.Point) float64 {
	locator := s.mesh.Locator()
	return func(p delaunay.Point) float64 {
		v, w := locator.Locate(p)
		return w[0]*s.values[v[0]] + w[1]*s.values[v[1]] + w[2]*s.values[v[2]]
	}
}
