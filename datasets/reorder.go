package datasets

import (
	"cmp"
	"slices"

	"github.com/goursat-lab/goursat/field"
)

// sortingOrder returns the indices of values, from that of the least to that of the greatest.
func sortingOrder[T cmp.Ordered](values []T) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// reorder moves index order[i] of axis k to index i. It changes f's values and grid in place, but
// not the slice of coordinates.
func reorder(f *field.Field, k int, order []int) {
	coords := make([]float64, len(order))
	for i, from := range order {
		coords[i] = f.Grid[k].Coords[from]
	}
	f.Grid[k].Coords = coords

	inner := f.Grid[k+1:].Len() * f.NumChannels()
	spare, moved := make([]float64, inner), make([]bool, len(order))
	for block := range slices.Chunk(f.Values, len(order)*inner) {
		row := func(i int) []float64 { return block[i*inner:][:inner] }
		clear(moved)
		for start := range order { // Each cycle of the permutation turns once.
			if moved[start] {
				continue
			}
			copy(spare, row(start))
			i := start
			for ; order[i] != start; i = order[i] {
				copy(row(i), row(order[i]))
				moved[i] = true
			}
			copy(row(i), spare)
			moved[i] = true
		}
	}
}
