package classical

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"github.com/goursat-lab/goursat/internal/delaunay"
)

// A line interpolates readings that have no mesh because they are collinear.
type line struct {
	from, to delaunay.Point // The outermost readings.
	profile  interp.Predictor
}

// newLine reports whether the points are within 1e-9 of their length from a line. Rounding would
// otherwise turn a straight track into slivers that join readings far apart.
func newLine(points []delaunay.Point, values []float64) (l line, ok bool) {
	farthest := func(from delaunay.Point) delaunay.Point {
		return slices.MaxFunc(points, func(p, q delaunay.Point) int {
			return cmp.Compare(delaunay.Distance2(from, p), delaunay.Distance2(from, q))
		})
	}
	l.from = farthest(points[0])
	l.to = farthest(l.from)
	tolerance := 1e-9 * delaunay.Distance2(l.from, l.to)
	sites := make([]site, len(points))
	for i, p := range points {
		if math.Abs(delaunay.Area2(l.from, l.to, p)) > tolerance {
			return line{}, false
		}
		sites[i] = site{delaunay.Point{l.along(p)}, values[i]}
	}
	points, values = merge(sites)
	if len(points) == 1 {
		l.profile = interp.Constant(values[0])
		return l, true
	}
	positions := make([]float64, len(points))
	for i, p := range points {
		positions[i] = p[0]
	}
	var profile interp.PiecewiseLinear
	_ = profile.Fit(positions, values) // It always returns nil.
	l.profile = profile
	return l, true
}

// along returns the distance of p along the line, times the line's length.
func (l line) along(p delaunay.Point) float64 {
	return (p[0]-l.from[0])*(l.to[0]-l.from[0]) + (p[1]-l.from[1])*(l.to[1]-l.from[1])
}

func (l line) evaluator() func(delaunay.Point) float64 {
	return func(p delaunay.Point) float64 { return l.profile.Predict(l.along(p)) }
}
