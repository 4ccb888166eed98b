package classical

import (
	"context"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/kdtree"
)

// Nearest gives each point the value of the nearest reading, or of the earliest among those equally near.
// It takes 1 to 4 coordinates, and treats distances, repeated positions and channels as [Linear] does.
type Nearest struct{}

// Reconstruct returns the interpolant, which can be evaluated anywhere and from many goroutines.
func (Nearest) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	return interpolate(ctx, r, func(s sites) (interpolant, error) { return nearest(s), nil })
}

func nearest(s sites) interpolant {
	tree := kdtree.New(s.points, nil)
	return func(points []kdtree.Point) ([]float64, error) {
		var found []kdtree.Neighbor
		return pointwise(func(p kdtree.Point) float64 {
			found = tree.Nearest(found[:0], kdtree.Query{At: p, Among: tree.Len()}, 1)
			return s.values[found[0].Index]
		}, points)
	}
}
