package delaunay

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// Cassini's identity gives cross products of ±1 between vectors far too long for plain float64.
func TestCrossIsExact(t *testing.T) {
	for a, b, want := 0.0, 1.0, -1.0; a+b < Size; a, b, want = b, a+b, -want {
		if got := (Point{a, b}).cross(Point{b, a + b}); got != want {
			t.Fatalf("(%g, %g): got %g, want %g", a, b, got, want)
		}
	}
}

// exactlyInCircle is inCircle in integer arithmetic.
func exactlyInCircle(a, b, c, p Point) bool {
	mul := func(x, y float64) *big.Int { return new(big.Int).Mul(big.NewInt(int64(x)), big.NewInt(int64(y))) }
	rows, sum := [3]Point{a.sub(p), b.sub(p), c.sub(p)}, new(big.Int)
	for i, r := range rows {
		s, t := rows[(i+1)%3], rows[(i+2)%3]
		lift := new(big.Int).Add(mul(r.X, r.X), mul(r.Y, r.Y))
		sum.Add(sum, lift.Mul(lift, new(big.Int).Sub(mul(s.X, t.Y), mul(s.Y, t.X))))
	}
	return sum.Sign() > 0
}

func TestMesh(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Small lattices make collinear and cocircular points the rule.
		side := rapid.SampledFrom([]int{3, 8, 30, 1000}).Draw(t, "side")
		point := rapid.Custom(func(t *rapid.T) Point {
			coordinate, step := rapid.IntRange(0, side), float64(Size/side)
			return Point{float64(coordinate.Draw(t, "x")) * step, float64(coordinate.Draw(t, "y")) * step}
		})
		var points []Point
		seen, flat := map[Point]bool{}, true
		for range rapid.IntRange(0, 80).Draw(t, "count") {
			if p := point.Draw(t, "point"); !seen[p] {
				flat = flat && (len(points) < 2 || Area2(points[0], points[1], p) == 0)
				points, seen[p] = append(points, p), true
			}
		}
		m, err := New(t.Context(), points)
		if (err != nil) != flat {
			t.Fatalf("got error %v for points whose flatness is %t", err, flat)
		} else if flat {
			return
		}
		checkMesh(t, m)
		locator := m.Locator()
		for range 20 {
			checkLocate(t, locator, point.Draw(t, "query"))
		}
		checkRow(t, m, point.Draw(t, "row").X, float64(Size/side)/4, min(4*side, 200))
	})
}

func checkMesh(t *rapid.T, m *Mesh) {
	if got, want := len(m.from)/3, 2*len(m.points)-2; got != want {
		t.Fatalf("there are %d triangles, want %d by Euler's formula", got, want)
	}
	for v, e := range m.around {
		if m.isGhost(e) {
			t.Fatalf("walks from vertex %d start in a ghost triangle", v)
		}
	}
	for e, f := range m.twin {
		if m.twin[f] != e || m.from[f] != m.from[next(e)] {
			t.Fatalf("half-edges %d and %d do not match", e, f)
		}
		if m.from[e] == ghost || m.from[f] == ghost {
			continue
		}
		a, b, c := m.points[m.from[e]], m.points[m.from[f]], m.from[prev(e)]
		if c != ghost && Area2(a, b, m.points[c]) <= 0 {
			t.Fatalf("triangle %d is flat or clockwise", e/3)
		}
		for _, p := range m.points {
			if c == ghost && Area2(a, b, p) > 0 || c != ghost && e%3 == 0 && exactlyInCircle(a, b, m.points[c], p) {
				t.Fatalf("%v is inside the circle of triangle %d", p, e/3)
			}
		}
	}
}

func checkLocate(t *rapid.T, l *Locator, p Point) {
	m, outside, least := l.mesh, false, math.Inf(1)
	for e, v := range m.from {
		if v == ghost {
			outside = outside || Area2(m.points[m.from[next(e)]], m.points[m.from[prev(e)]], p) > 0
		} else {
			least = min(least, Distance2(p, m.points[v]))
		}
	}
	corners, weights := l.Locate(p)
	var blend Point
	for i, w := range weights {
		if !(w >= 0) {
			t.Fatalf("%v has weights %v", p, weights)
		}
		blend = Point{blend.X + w*m.points[corners[i]].X, blend.Y + w*m.points[corners[i]].Y}
	}
	if d := Distance2(p, blend); outside && d != least || !outside && !(d < 1e-4) {
		t.Fatalf("%v (outside: %t) was located at %v", p, outside, blend)
	}
}

// checkRow compares the values along a row, which runs through vertices and along edges, with those of each point alone.
func checkRow(t *rapid.T, m *Mesh, x, step float64, count int) {
	values, row := make([]float64, len(m.points)), make([]kdtree.Point, count+3)
	for i := range values {
		values[i] = math.Sin(float64(i))
	}
	for i := range row {
		row[i] = kdtree.Point{x, math.Round(float64(i-1) * step)}
	}
	got := make([]float64, len(row))
	m.Interpolate(got, values, row)
	for i, p := range row {
		var want [1]float64
		m.Interpolate(want[:], values, row[i:i+1])
		if atVertex := slices.Contains(m.points, Point{p[0], p[1]}); !(math.Abs(got[i]-want[0]) < 1e-9) || atVertex && got[i] != want[0] {
			t.Fatalf("at %v the row has %g, want %g", p, got[i], want[0])
		}
	}
}
