package delaunay

import (
	"context"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// ghost is a vertex at infinity. A triangle joins it to each edge of the hull, so that every edge
// has a triangle on both sides.
const ghost = -1

// A Mesh is a Delaunay triangulation. Triangle i is the anticlockwise half-edges 3i, 3i+1 and 3i+2.
type Mesh struct {
	points []Point
	from   []int // The vertex at which each half-edge starts.
	twin   []int // The same edge, in the triangle on its other side.
	around []int // For each vertex, a half-edge of a real triangle that it belongs to.
	tree   tree
	hull   [2][]side
}

// These lead to the other half-edges of a triangle, from each of its three.
var toNext, toPrev = [3]int{1, 1, -2}, [3]int{2, -1, -1}

func next(e int) int { return e + toNext[uint(e)%3] }
func prev(e int) int { return e + toPrev[uint(e)%3] }

// New triangulates distinct points, which must not all lie on a line, in about n log n time.
// It inserts them one by one and flips edges, in the biased random order of Amenta, Choi and Rote.
func New(ctx context.Context, points []Point) (*Mesh, error) {
	third := -1
	if len(points) >= 3 {
		third = slices.IndexFunc(points, func(p Point) bool { return Area2(points[0], points[1], p) != 0 })
	}
	if third < 0 {
		return nil, errors.New("delaunay: the points lie on a line")
	}
	members := make([]member, len(points))
	for i, p := range points {
		members[i] = member{p, i}
	}
	m := &Mesh{
		points: points,
		from:   make([]int, 0, 6*len(points)),
		twin:   make([]int, 0, 6*len(points)),
		around: make([]int, len(points)),
		tree:   newTree(members),
	}
	m.begin(0, 1, third)

	// Each round has twice the points of the one before, and takes them in the order of the tree.
	var rounds [65][]int
	rng := rand.NewPCG(1, 1)
	for _, v := range members {
		if v.id > 1 && v.id != third {
			round := 64 - bits.TrailingZeros64(rng.Uint64())
			rounds[round] = append(rounds[round], v.id)
		}
	}
	last := 0
	for _, v := range slices.Concat(rounds[:]...) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m.insert(v, m.walk(m.around[last], points[v], rng))
		last = v
	}
	m.hull = m.findHull()
	return m, nil
}

// begin makes the first triangle and the three ghost triangles around it.
func (m *Mesh) begin(a, b, c int) {
	if Area2(m.points[a], m.points[b], m.points[c]) < 0 {
		a, b = b, a
	}
	m.from = append(m.from, a, b, c, b, a, ghost, c, b, ghost, a, c, ghost)
	m.twin = append(m.twin, 3, 6, 9, 0, 11, 7, 1, 5, 10, 2, 8, 4)
}

// set makes the half-edges e, next(e) and prev(e) the triangle abc.
func (m *Mesh) set(e, a, b, c int) {
	m.from[e], m.from[next(e)], m.from[prev(e)] = a, b, c
}

func (m *Mesh) link(e, f int) { m.twin[e], m.twin[f] = f, e }

func (m *Mesh) isGhost(e int) bool {
	corners := m.from[e-e%3:][:3]
	return corners[0]|corners[1]|corners[2] == ghost // All its bits are set.
}

// walk goes from the real triangle of half-edge e to the one that holds p or, if p is outside the
// hull, to a ghost triangle that faces it. Trying the edges in random order rules out cycles.
func (m *Mesh) walk(e int, p Point, rng *rand.PCG) int {
	e += int(rng.Uint64()%3) - e%3
	for passed := 0; passed < 3; {
		if Area2(m.points[m.from[e]], m.points[m.from[next(e)]], p) >= 0 {
			e, passed = next(e), passed+1
			continue
		}
		if e = m.twin[e]; m.isGhost(e) {
			return e
		}
		e, passed = e-e%3+int(rng.Uint64()%3), 0
	}
	return e
}

// insert splits the triangle of half-edge e in three at vertex v, and restores the Delaunay property.
func (m *Mesh) insert(v, e int) {
	a, b, c := m.from[e], m.from[next(e)], m.from[prev(e)]
	f, g := len(m.from), len(m.from)+3
	m.from, m.twin = m.from[:g+3], m.twin[:g+3]
	m.link(f, m.twin[next(e)])
	m.link(g, m.twin[prev(e)])
	m.set(e, a, b, v)
	m.set(f, b, c, v)
	m.set(g, c, a, v)
	m.link(next(e), prev(f))
	m.link(next(f), prev(g))
	m.link(next(g), prev(e))

	for doubtful := []int{e, f, g}; len(doubtful) > 0; { // Half-edges that are opposite v.
		e := doubtful[len(doubtful)-1]
		doubtful = doubtful[:len(doubtful)-1]
		f := m.twin[e]
		a, b, q := m.from[e], m.from[f], m.from[prev(f)]
		if !m.mustFlip(a, b, v, q) {
			if !m.isGhost(e) {
				m.around[a], m.around[b], m.around[v] = e, e, e
			}
			continue
		}
		// The triangles abv and baq become aqv and qbv.
		aq, qb, bv := m.twin[next(f)], m.twin[prev(f)], m.twin[next(e)]
		m.set(e, a, q, v)
		m.set(f, q, b, v)
		m.link(e, aq)
		m.link(f, qb)
		m.link(next(f), bv)
		m.link(next(e), prev(f))
		doubtful = append(doubtful, e, f)
	}
}

// mustFlip reports whether the edge between triangles abv and baq must give way to the edge vq.
func (m *Mesh) mustFlip(a, b, v, q int) bool {
	p := m.points
	switch {
	case a == ghost: // v may see the next edge of the hull too.
		return Area2(p[q], p[b], p[v]) > 0
	case b == ghost:
		return Area2(p[a], p[q], p[v]) > 0
	case Area2(p[a], p[b], p[v]) == 0: // v is on the edge.
		return true
	}
	return q != ghost && inCircle(p[a], p[b], p[v], p[q])
}
