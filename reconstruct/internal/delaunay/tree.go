package delaunay

import (
	"math"
	"slices"
)

// A tree is a k-d tree. Unlike gonum's it is built without chance, so ties always fall the same way.
type tree struct {
	low, high Point // The box around the points.
	members   []member
	halves    *[2]tree // Nil in a leaf.
}

type member struct {
	at Point
	id int
}

// newTree reorders members, so that those near each other in the slice are near in the plane.
func newTree(members []member) tree {
	const leafSize = 16
	t := tree{low: members[0].at, high: members[0].at, members: members}
	for _, m := range members {
		t.low, t.high = Point{min(t.low.X, m.at.X), min(t.low.Y, m.at.Y)}, Point{max(t.high.X, m.at.X), max(t.high.Y, m.at.Y)}
	}
	if len(members) > leafSize {
		size := t.high.sub(t.low)
		slices.SortFunc(members, func(a, b member) int {
			d := a.at.sub(b.at)
			if d.X == 0 || size.Y > size.X && d.Y != 0 {
				return int(d.Y)
			}
			return int(d.X)
		})
		half := len(members) / 2
		t.halves = &[2]tree{newTree(members[:half]), newTree(members[half:])}
	}
	return t
}

func (t *tree) holds(p Point) bool {
	return p.X >= t.low.X && p.X <= t.high.X && p.Y >= t.low.Y && p.Y <= t.high.Y
}

// gap2 returns the squared distance from p to the tree's box.
func (t *tree) gap2(p Point) float64 {
	return Distance2(p, Point{min(max(p.X, t.low.X), t.high.X), min(max(p.Y, t.low.Y), t.high.Y)})
}

type match struct {
	id        int
	distance2 float64
	work      int // How many points and boxes were measured.
}

func (t *tree) nearest(p Point) match { return t.improve(p, match{distance2: math.Inf(1)}) }

func (t *tree) improve(p Point, best match) match {
	if t.halves == nil {
		for _, m := range t.members {
			if d := Distance2(p, m.at); d < best.distance2 {
				best.id, best.distance2 = m.id, d
			}
		}
		best.work += len(t.members)
		return best
	}
	best.work += 4
	near, far := &t.halves[0], &t.halves[1]
	nearGap, farGap := near.gap2(p), far.gap2(p)
	if farGap < nearGap {
		near, far, nearGap, farGap = far, near, farGap, nearGap
	}
	if nearGap < best.distance2 {
		best = near.improve(p, best)
	}
	if farGap < best.distance2 {
		best = far.improve(p, best)
	}
	return best
}
