package equations

import (
	"context"
	"fmt"
	"sync"

	"github.com/goursat-lab/goursat/field"
)

// A Dataset is the [field.Dataset] that [Generate] returns. It holds no samples in memory, and is
// safe for concurrent use.
type Dataset struct {
	recipe recipe
	n      int
	seed   uint64
	key    string
	stored *shards // Nil if the recipe is solved on demand.

	buffers sync.Pool // Of *[]float32, each the size of a sample.
}

// Len returns the number of samples.
func (d *Dataset) Len() int { return d.n }

// At returns sample i, for 0 ≤ i < Len(), with its label. Its values are a new slice; its grid is
// shared. A stored sample that has been damaged or deleted is solved again.
func (d *Dataset) At(i int) (*field.Field, error) {
	if i < 0 || i >= d.n {
		return nil, fmt.Errorf("equations: there is no sample %d in a data set of %d; they are numbered from 0", i, d.n)
	}
	label, err := d.recipe.label(d.seed, i)
	if err != nil {
		return nil, fmt.Errorf("equations: sample %d: %w", i, err)
	}
	buffer, _ := d.buffers.Get().(*[]float32)
	if buffer == nil {
		buffer = new(make([]float32, d.recipe.size()))
	}
	defer d.buffers.Put(buffer)
	u := *buffer
	if d.stored != nil {
		err = d.stored.read(i, u)
	} else {
		err = d.recipe.solve(context.Background(), d.seed, i, u)
	}
	if err != nil {
		return nil, err
	}
	f := &field.Field{Grid: d.recipe.grid, Channels: d.recipe.channels, Values: widen(u), Label: label}
	if f.Channels == nil {
		f.Channels = []field.Channel{{Name: "u"}}
	}
	return f, nil
}

// Key identifies the contents: the equation, the count, the seed and the code that solves it.
func (d *Dataset) Key() string { return d.key }
