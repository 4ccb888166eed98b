package field

import (
	"errors"
	"fmt"
	"slices"
)

// Frame returns the field at its i-th time, on the remaining axes. It shares f's values.
func (f *Field) Frame(i int) (*Field, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	if len(f.Grid) < 2 {
		return nil, errors.New("field: the grid has 1 axis, so it has no frames; read Values instead")
	}
	frames := len(f.Grid[0].Coords)
	if i < 0 || i >= frames {
		return nil, fmt.Errorf("field: there is no frame %d in a field of %d; they are numbered from 0", i, frames)
	}
	size := len(f.Values) / frames
	return &Field{Grid: f.Grid[1:], Channels: f.Channels, Values: f.Values[i*size : (i+1)*size : (i+1)*size], Label: f.Label}, nil
}

// Frames returns a copy of the frames from, from+1, …, to−1 of f.
func (f *Field) Frames(from, to int) (*Field, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	frames := len(f.Grid[0].Coords)
	if from < 0 || to <= from || to > frames {
		return nil, fmt.Errorf("field: cannot take frames %d to %d of %d, want 0 ≤ from < to ≤ %d", from, to, frames, frames)
	}
	part, size := *f, len(f.Values)/frames
	part.Grid, part.Values = slices.Clone(f.Grid), slices.Clone(f.Values[from*size:to*size])
	part.Grid[0].Coords = slices.Clone(f.Grid[0].Coords[from:to])
	return &part, nil
}
