package equations

import (
	"fmt"

	"github.com/goursat-lab/goursat/field"
)

// A Dataset is the [field.Dataset] that [Generate] returns. It is safe for concurrent use.
type Dataset struct {
	recipe recipe
	n      int
	seed   uint64
	key    string
	values []float32 // Shape [n, grid points], unless the recipe is solved on demand.
}

// Len returns the number of samples.
func (d *Dataset) Len() int { return d.n }

// At returns sample i, for 0 ≤ i < Len(). Its values are a new slice; its grid is shared.
func (d *Dataset) At(i int) (*field.Field, error) {
	if i < 0 || i >= d.n {
		return nil, fmt.Errorf("equations: there is no sample %d in a data set of %d; they are numbered from 0", i, d.n)
	}
	var u []float32
	if size := d.recipe.grid.Len(); d.recipe.onDemand {
		u = d.recipe.sample(d.seed, i)
	} else {
		u = d.values[i*size : (i+1)*size]
	}
	return &field.Field{Grid: d.recipe.grid, Channels: []field.Channel{{Name: "u"}}, Values: widen(u)}, nil
}

// Key identifies the contents: the equation, the count, the seed and the code that solves it.
func (d *Dataset) Key() string { return d.key }

func widen(u []float32) []float64 {
	wide := make([]float64, len(u))
	for i, v := range u {
		wide[i] = float64(v)
	}
	return wide
}
