package delaunay

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A Locator finds points in a mesh, and is fastest when each is near the one before.
// It is not safe for concurrent use, but a mesh may have many.
type Locator struct {
	mesh *Mesh
	rng  rand.PCG
	last Point
	edge int // A half-edge of the triangle around last, or -1.
	// stroll is how many steps of a walk take about as long as the tree's latest search.
	stroll int

	x     float64
	sides [2]*side // Of the hull, below and above x.

	site       int      // The nearest vertex of the latest point outside the hull, or -1.
	neighbours []member // Of the site.
}

// Locator returns a new locator.
func (m *Mesh) Locator() *Locator { return &Locator{mesh: m, edge: -1, site: -1, x: math.NaN()} }

// Locate returns the corners of the triangle around p and p's barycentric weights. Outside the hull,
// the nearest vertex has all the weight. The coordinates of p may be up to 2⁶⁰ in size.
func (l *Locator) Locate(p Point) (corners [3]int, weights [3]float64) {
	if l.inside(p) {
		return l.triangle(p)
	}
	v := l.nearest(p)
	return [3]int{v, v, v}, [3]float64{1, 0, 0}
}

// inside reports whether p is in the hull. If it is beyond a side, the next walk starts there.
func (l *Locator) inside(p Point) bool {
	if !l.mesh.tree.holds(p) {
		return false
	}
	if p.X != l.x {
		l.x, l.sides = p.X, l.mesh.sidesAt(p.X)
	}
	for _, s := range &l.sides {
		if Area2(s.a, s.b, p) < 0 {
			l.edge, l.last = s.edge, p
			return false
		}
	}
	return true
}

// triangle is [Locator.Locate] inside the hull.
func (l *Locator) triangle(p Point) (corners [3]int, weights [3]float64) {
	m, last := l.mesh, l.last
	l.last = p
	for steps := 0; l.edge >= 0 && steps < l.stroll; steps++ {
		var beyond int
		if corners, weights, beyond = m.weigh(l.edge, p); beyond < 0 {
			return corners, weights
		}
		l.edge = m.twin[beyond]
	}
	near := l.search(p)
	if near.distance2 == 0 {
		return [3]int{near.id, near.id, near.id}, [3]float64{1, 0, 0}
	}
	if l.edge < 0 || Distance2(p, last) >= near.distance2 {
		l.edge = m.around[near.id]
	}
	l.edge = m.walk(l.edge, p, &l.rng)
	corners, weights, _ = m.weigh(l.edge, p)
	return corners, weights
}

// nearest returns the vertex nearest to p.
func (l *Locator) nearest(p Point) int {
	if l.descend(p) {
		return l.site
	}
	v := l.search(p).id
	if v != l.site {
		l.visit(v)
	}
	return v
}

func (l *Locator) search(p Point) match {
	near := l.mesh.tree.nearest(p)
	l.stroll = max(near.work/2, 12)
	return near
}

// visit makes a vertex the site, unless its neighbours are too many to try.
func (l *Locator) visit(v int) {
	const most = 32
	m := l.mesh
	first := m.around[v] - m.around[v]%3
	first += slices.Index(m.from[first:first+3], v)
	l.site, l.neighbours = v, l.neighbours[:0]
	for e := first; len(l.neighbours) < most; {
		if other := m.from[next(e)]; other != ghost {
			l.neighbours = append(l.neighbours, member{m.points[other], other})
		}
		if e = m.twin[prev(e)]; e == first {
			return
		}
	}
	l.site = -1
}

// descend moves the site towards p, and reports whether it has become the one nearest vertex. In a Delaunay mesh that
// is the vertex with no neighbour as near.
func (l *Locator) descend(p Point) bool {
	for steps := 0; l.site >= 0 && 4*steps < l.stroll; steps++ {
		best, least := 0, math.Inf(1)
		for i := range l.neighbours {
			if d := Distance2(p, l.neighbours[i].at); d < least {
				best, least = i, d
			}
		}
		if own := Distance2(p, l.mesh.points[l.site]); least >= own {
			return least > own*(1+0x1p-48)
		}
		l.visit(l.neighbours[best].id)
	}
	return false
}

// weigh returns p's weights in the triangle of half-edge e and -1, or else a half-edge that p lies beyond.
func (m *Mesh) weigh(e int, p Point) (corners [3]int, weights [3]float64, beyond int) {
	first := e - e%3
	corners = [3]int(m.from[first:])
	a, b, c := m.points[corners[0]].sub(p), m.points[corners[1]].sub(p), m.points[corners[2]].sub(p)
	x, y, z := b.cross(c), c.cross(a), a.cross(b)
	switch {
	case x < 0 && x <= y && x <= z:
		return corners, weights, first + 1
	case y < 0 && y <= z:
		return corners, weights, first + 2
	case z < 0:
		return corners, weights, first
	}
	area := x + y + z
	return corners, [3]float64{x / area, y / area, z / area}, -1
}
