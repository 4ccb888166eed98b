package delaunay

import (
	"cmp"
	"slices"
	"sort"
)

// A side is an edge of the hull. The mesh lies to the left of the way from a to b.
type side struct {
	a, b Point
	edge int // The half-edge of its real triangle.
}

func (s *side) right() float64 { return max(s.a.X, s.b.X) }

// findHull returns the sides below the mesh and those above it, each from left to right. Upright ones are left out.
func (m *Mesh) findHull() (hull [2][]side) {
	for e, v := range m.from {
		if v != ghost {
			continue
		}
		s := side{m.points[m.from[prev(e)]], m.points[m.from[next(e)]], m.twin[next(e)]}
		if s.a.X < s.b.X {
			hull[0] = append(hull[0], s)
		} else if s.a.X > s.b.X {
			hull[1] = append(hull[1], s)
		}
	}
	for _, sides := range hull {
		slices.SortFunc(sides, func(s, t side) int { return cmp.Compare(s.a.X, t.a.X) })
	}
	return hull
}

// sidesAt returns the sides below and above an X within the hull's.
func (m *Mesh) sidesAt(x float64) (sides [2]*side) {
	for k, all := range m.hull {
		sides[k] = &all[sort.Search(len(all), func(i int) bool { return all[i].right() >= x })]
	}
	return sides
}
