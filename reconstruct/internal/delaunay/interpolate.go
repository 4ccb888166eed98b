package delaunay

import "github.com/goursat-lab/goursat/reconstruct/internal/kdtree"

// Interpolate sets out to the function with these values at the vertices, at the first two coordinates of each point. It is
// linear on each triangle, and has the nearest vertex's value outside the hull. It is fastest for runs of points
// that rise in their second coordinate alone, as the rows of a grid do.
func (m *Mesh) Interpolate(out, values []float64, points []kdtree.Point) {
	l := m.Locator()
	for i := 0; i < len(points); i++ {
		p := Point{points[i][0], points[i][1]}
		if !l.inside(p) {
			out[i] = values[l.nearest(p)]
			continue
		}
		corners, weights := l.triangle(p)
		out[i] = weights[0]*values[corners[0]] + weights[1]*values[corners[1]] + weights[2]*values[corners[2]]
		if corners[0] != corners[1] && i+1 < len(points) && points[i+1][0] == p.X {
			i += l.climb(out[i+1:], values, points[i+1:])
		}
	}
}

// A crossing is where a line of one X meets an edge.
type crossing struct {
	left, right int     // The edge's ends. The left one may be on the line.
	share, y    float64 // Of the way from left to right; and the height.
}

func (m *Mesh) crossing(left, right int, x float64) crossing {
	a, b := m.points[left], m.points[right]
	share := (x - a.X) / (b.X - a.X)
	return crossing{left, right, share, a.Y + share*(b.Y-a.Y)}
}

func (c crossing) value(values []float64) float64 {
	return (1-c.share)*values[c.left] + c.share*values[c.right]
}

// section returns where a line enters and leaves the triangle of half-edge e, and the half-edge by which it leaves, or -1
// if it only touches. A line along an edge takes the triangle on its right.
func (m *Mesh) section(e int, x float64) (below, above crossing, top int) {
	top = -1
	for range 3 {
		switch a, b := m.from[e], m.from[next(e)]; {
		case m.points[a].X <= x && x < m.points[b].X:
			below = m.crossing(a, b, x)
		case m.points[b].X <= x && x < m.points[a].X:
			above, top = m.crossing(b, a, x), e
		case m.points[a].X == x && m.points[b].X == x && m.points[a].Y < m.points[b].Y && !m.isGhost(m.twin[e]):
			return m.section(m.twin[e], x)
		}
		e = next(e)
	}
	return below, above, top
}

// climb evaluates the first points, for as long as they rise along one line from the locator's triangle, and returns their
// number. On that line the function is linear from each edge to the next, however thin the triangles are.
// A point so near an edge that rounding might put it on the wrong side is left to [Locator.Locate].
func (l *Locator) climb(out, values []float64, points []kdtree.Point) (n int) {
	const margin = Size * 0x1p-48 // Far more than the rounding of a crossing.
	const stride = 32             // Past so many edges the tree is quicker, unless they are longer than the way that is left.
	m, x := l.mesh, points[0][0]
	below, above, top := m.section(l.edge, x)
	for top >= 0 && n < len(points) && points[n][0] == x {
		y := points[n][1]
		for steps := 0; y >= above.y; steps++ {
			bottom := m.twin[top]
			apex := m.from[prev(bottom)]
			if apex == ghost || steps > stride && (y-above.y)*(y-above.y) > Distance2(m.points[above.left], m.points[above.right]) {
				return n
			}
			if below = above; m.points[apex].X <= x {
				above, top = m.crossing(apex, below.right, x), next(bottom)
			} else {
				above, top = m.crossing(below.left, apex, x), prev(bottom)
			}
		}
		l.edge, l.last = top, Point{x, y}
		if y == below.y && below.share == 0 { // At a vertex.
			out[n], n = values[below.left], n+1
			continue
		}
		low, high, scale, first := below.value(values), above.value(values), 1/(above.y-below.y), n
		for ; n < len(points) && points[n][0] == x && points[n][1] > below.y+margin && points[n][1] < above.y-margin; n++ {
			share := (points[n][1] - below.y) * scale
			out[n] = (1-share)*low + share*high
		}
		if n == first {
			break
		}
	}
	return n
}
