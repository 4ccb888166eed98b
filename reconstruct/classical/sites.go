package classical

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/delaunay"
	"github.com/goursat-lab/goursat/internal/kdtree"
)

// Sites are the readings of one channel, at sorted and distinct points of a [space].
type sites struct {
	axes   int
	points []kdtree.Point
	values []float64
}

// An interpolant gives one channel's values at points of a [space].
type interpolant func(points []kdtree.Point) ([]float64, error)

// interpolate returns the reconstruction that has an interpolant for each channel.
func interpolate(ctx context.Context, r field.Readings, fit func(sites) (interpolant, error)) (*field.Reconstruction, error) {
	r, members, err := byChannel(r)
	if err != nil {
		return nil, err
	}
	s, err := newSpace(r)
	if err != nil {
		return nil, err
	}
	channels := make([]interpolant, len(members))
	for c := range channels {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if channels[c], err = fit(s.sites(r.Points, members[c])); err != nil {
			return nil, err
		}
	}
	return field.NewReconstruction(s.axes, r.Channels, func(flat []float64) ([]float64, error) {
		points := make([]kdtree.Point, len(flat)/s.axes)
		for i := range points {
			points[i] = s.place(flat[i*s.axes:][:s.axes])
		}
		values := make([]float64, len(points)*len(channels))
		for c, channel := range channels {
			own, err := channel(points)
			if err != nil {
				return nil, err
			}
			for i, v := range own {
				values[i*len(channels)+c] = v
			}
		}
		return values, nil
	}), nil
}

// pointwise returns the values of a function that cannot fail, as an interpolant would.
func pointwise(f func(kdtree.Point) float64, points []kdtree.Point) ([]float64, error) {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = f(p)
	}
	return values, nil
}

// A space maps the user's coordinates to whole numbers, which resolve 1e-12 of the readings' extent.
type space struct {
	axes         int
	origin, unit kdtree.Point
}

func newSpace(r field.Readings) (space, error) {
	s := space{axes: len(r.Points[0].At)}
	var widest float64 // In units.
	for k := range s.axes {
		low, high := math.Inf(1), math.Inf(-1)
		for _, reading := range r.Points {
			low, high = min(low, reading.At[k]), max(high, reading.At[k])
		}
		var spacing float64
		if r.Grid != nil {
			first, last := r.Grid[k].Bounds()
			spacing = (last - first) / float64(max(len(r.Grid[k].Coords)-1, 1))
		}
		s.origin[k], s.unit[k] = low, cmp.Or(spacing, high-low, 1)
		if widest = max(widest, (high-low)/s.unit[k]); !(widest <= delaunay.Size && s.unit[k] > 1e-200 && s.unit[k] < 1e200) {
			return space{}, fmt.Errorf("classical: coordinate %d of the readings runs from %g to %g in steps of %g, which is too wide a range; "+
				"remove outliers, and give the readings and their grid the same units", k, low, high, s.unit[k])
		}
	}
	// A power of two keeps the points of an even grid on an exact lattice. The margin keeps rounding
	// from choosing that power.
	_, exponent := math.Frexp(widest * (1 + 1e-6))
	for k := range s.unit {
		s.unit[k] = math.Ldexp(s.unit[k], exponent) / delaunay.Size
	}
	return s, nil
}

func (s space) place(at []float64) (q kdtree.Point) {
	const far = 1 << 60
	for k, x := range at {
		q[k] = min(max(math.Round((x-s.origin[k])/s.unit[k]), -far), far)
	}
	return q
}

func (s space) sites(readings []field.Reading, members []int) sites {
	all := make([]site, len(members))
	for j, i := range members {
		all[j] = site{s.place(readings[i].At), readings[i].Value}
	}
	return merge(s.axes, all)
}

type site struct {
	at    kdtree.Point
	value float64
}

// merge sorts sites, and averages those at one position.
func merge(axes int, all []site) sites {
	slices.SortFunc(all, func(a, b site) int {
		return cmp.Or(slices.Compare(a.at[:], b.at[:]), cmp.Compare(a.value, b.value))
	})
	merged := sites{axes: axes}
	var repeats float64
	for i, s := range all {
		if i == 0 || s.at != all[i-1].at {
			merged.points, merged.values, repeats = append(merged.points, s.at), append(merged.values, 0), 0
		}
		repeats++
		mean := &merged.values[len(merged.values)-1]
		*mean += s.value/repeats - *mean/repeats
	}
	return merged
}
