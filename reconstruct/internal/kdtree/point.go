package kdtree

import "math"

// Axes is the most coordinates that a point may have.
const Axes = 4

// A Point has 0 for the coordinates that it does not use.
type Point [Axes]float64

// Distance2 returns the squared distance between two points.
func Distance2(p, q *Point) float64 {
	a, b, c, d := p[0]-q[0], p[1]-q[1], p[2]-q[2], p[3]-q[3]
	return a*a + b*b + c*c + d*d
}

// Dot returns the inner product of p and q.
func (p *Point) Dot(q *Point) float64 { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] + p[3]*q[3] }

// Plus returns p + scale·q.
func (p *Point) Plus(scale float64, q *Point) Point {
	return Point{p[0] + scale*q[0], p[1] + scale*q[1], p[2] + scale*q[2], p[3] + scale*q[3]}
}

// A Box includes its faces.
type Box struct{ Low, High Point }

// Bounds returns the least box around one or more points.
func Bounds(points []Point) Box {
	b := Box{points[0], points[0]}
	for i := range points {
		b.Include(&points[i])
	}
	return b
}

// Include widens the box to hold p.
func (b *Box) Include(p *Point) {
	for k, x := range p {
		if x < b.Low[k] {
			b.Low[k] = x
		}
		if x > b.High[k] {
			b.High[k] = x
		}
	}
}

// Clamp returns the point of the box that is nearest to p.
func (b *Box) Clamp(p Point) Point {
	for k, x := range p {
		p[k] = min(max(x, b.Low[k]), b.High[k])
	}
	return p
}

// Distance2 returns the squared distance from p to the box.
func (b *Box) Distance2(p *Point) float64 {
	w, x, y, z := b.outside(p, 0), b.outside(p, 1), b.outside(p, 2), b.outside(p, 3)
	return (w*w + x*x + y*y + z*z) / 4
}

// outside returns twice the distance from p to the box along an axis. It has no branch, which a search would mispredict.
func (b *Box) outside(p *Point, k int) float64 {
	below, above := b.Low[k]-p[k], p[k]-b.High[k]
	return (below + math.Abs(below)) + (above + math.Abs(above))
}

// Longest returns the axis of the box's longest side.
func (b *Box) Longest() (axis int) {
	for k := range Axes {
		if b.High[k]-b.Low[k] > b.High[axis]-b.Low[axis] {
			axis = k
		}
	}
	return axis
}
