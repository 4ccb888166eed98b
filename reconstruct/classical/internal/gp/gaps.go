package gp

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// gaps are the distances from random places in the data's box to the nearest reading. Hiding what lies
// so near a reading makes it about as hard to predict as the field is.
type gaps struct {
	points []Point   // The data's, in a fixed metric, so that every model meets the same gaps.
	radii2 []float64 // Squared.
	// crowded means that a random place is about as far from a reading as one reading is from its third nearest, as beside
	// tracks; among scattered ones it is half as far. Neighbours are then predicted across one gap, and their errors are alike.
	crowded bool
}

func newGaps(m metric, data []Datum) *gaps {
	x := newIndex(m, data)
	g := &gaps{points: make([]Point, len(data)), radii2: make([]float64, 512)}
	for i := range data {
		g.points[i] = m.apply(&data[i].At)
	}
	// A gap is at most as wide as a usual crowd of readings, which bounds the cost of looking past it.
	crowd := min(256, len(data)/16+1)
	widest := 0.999 * medianRadius2(x, data, crowd, false) // Not quite, or rounding would decide ties on a lattice.
	rng := rand.New(rand.NewPCG(1, 3))
	var found []kdtree.Neighbor
	radii2, sums := make([]float64, len(g.radii2)), make([]float64, len(g.radii2))
	var total float64
	for i := range radii2 {
		q := kdtree.Query{Among: len(data)}
		for k := range q.At {
			q.At[k] = x.box.Low[k] + rng.Float64()*(x.box.High[k]-x.box.Low[k])
		}
		found = x.tree.Nearest(found[:0], q, 1)
		if k, near := m.ring, &g.points[found[0].Index]; k > 0 { // Only the surface has gaps.
			scale := math.Hypot(near[k], near[last]) / math.Hypot(q.At[k], q.At[last])
			q.At[k], q.At[last] = scale*q.At[k], scale*q.At[last]
			found = x.tree.Nearest(found[:0], q, 1)
		}
		radii2[i] = min(found[0].Distance2, widest)
		total += radii2[i]
		sums[i] = total
	}
	g.crowded = slices.Sorted(slices.Values(radii2))[len(radii2)/2] > 0.75*medianRadius2(x, data, 4, false)
	// Most of the squared error lies in the wide gaps, so they are drawn in proportion to their square.
	for i := range g.radii2 {
		j, _ := slices.BinarySearch(sums, rng.Float64()*total)
		g.radii2[i] = radii2[j]
	}
	return g
}

// around returns whether a reading is reading i, or within the gap that it has been dealt.
func (g *gaps) around(i int) func(int) bool {
	radius2 := g.radii2[i%len(g.radii2)]
	return func(j int) bool { return j == i || kdtree.Distance2(&g.points[i], &g.points[j]) < radius2 }
}

// medianRadius2 returns the usual squared distance from a reading to its k-th nearest, itself included or, if it is apart
// and there are other sensors, without its own.
func medianRadius2(x index, data []Datum, k int, apart bool) float64 {
	radii := make([]float64, min(len(data), 129))
	var found []kdtree.Neighbor
	for i := range radii {
		q := kdtree.Query{At: x.metric.apply(&data[i].At), Among: len(data), Skip: data[i].Sensor}
		if found = found[:0]; apart {
			found = x.tree.Nearest(found, q, k)
		}
		if q.Skip = 0; len(found) == 0 {
			found = x.tree.Nearest(found, q, k)
		}
		radii[i] = found[len(found)-1].Distance2
	}
	slices.Sort(radii)
	return radii[len(radii)/2]
}
