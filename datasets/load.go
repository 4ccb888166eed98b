package datasets

import (
	"errors"
	"fmt"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/memory"
)

// Load reads one field. Its grid has time first, and the array's indices as coordinates.
func Load(path string, sel Selection) (*field.Field, error) {
	var f *field.Field
	err := withArray(path, func(a array) error {
		l, err := a.layout(sel, []role{timeAxis, xAxis})
		if err != nil {
			return err
		}
		if n := l.size(sampleAxis); n > 1 {
			return fmt.Errorf("the array holds %d samples, want one field; use LoadAll, or save one sample to a file of its own", n)
		}
		all, err := a.load(l)
		if err == nil {
			f = all.sample(0)
		}
		return err
	})
	return f, err
}

// LoadAll reads one field for each index of the sample axis, or a single field if sel names no such axis.
func LoadAll(path string, sel Selection) (field.Dataset, error) {
	var d field.Dataset
	err := withArray(path, func(a array) error {
		l, err := a.layout(sel, []role{sampleAxis, timeAxis, xAxis})
		if err != nil {
			return err
		}
		all, err := a.load(l)
		if err == nil {
			d = all
		}
		return err
	})
	return d, err
}

// layout matches the array's axes to their names, or to the usual ones if sel has none.
func (a array) layout(sel Selection, usual []role) (layout, error) {
	roles, err := sel.roles()
	switch {
	case err != nil:
		return nil, err
	case len(a.Shape) == 0:
		return nil, errors.New("the file holds a single number, want an array")
	case a.Len() == 0:
		return nil, fmt.Errorf("the array has shape %v and so no values; save it again with its data", a.Shape)
	case roles == nil && len(usual) != len(a.Shape):
		return nil, fmt.Errorf("the array has shape %v, which does not fit the usual axes %v; name its axes in order, from sample, t, x, y, z and channel", a.Shape, usual)
	case roles == nil:
		roles = usual
	case len(roles) != len(a.Shape):
		return nil, fmt.Errorf("the array has shape %v, but the axes named are %v; give one name to each", a.Shape, roles)
	}
	l := make(layout, len(roles))
	for k, r := range roles {
		l[k] = dim{role: r, size: a.Shape[k], stride: 1}
		for j, other := range roles {
			if other > r {
				l[k].stride *= a.Shape[j]
			}
		}
	}
	if a.Fortran {
		slices.Reverse(l)
	}
	return l, nil
}

func (a array) load(l layout) (*stack, error) {
	count := a.Len()
	for _, size := range a.Shape {
		count += size // Coordinates.
	}
	if err := memory.Check(8 * float64(count)); err != nil {
		return nil, fmt.Errorf("cannot load an array of shape %v: %w; save a part of it to another file", a.Shape, err)
	}
	s := &stack{samples: l.size(sampleAxis)}
	for r := timeAxis; r <= zAxis; r++ {
		if l.index(r) >= 0 {
			s.grid = append(s.grid, indexAxis(r.String(), l.size(r)))
		}
	}
	if err := s.grid.Validate(); err != nil {
		return nil, err
	}
	if l.index(channelAxis) >= 0 {
		s.channels = make([]field.Channel, l.size(channelAxis))
	}
	s.values = make([]float64, a.Len())
	at := newCursor(l)
	err := a.each(func(block []float64) {
		for _, v := range block {
			s.values[at.next()] = v
		}
	})
	if err != nil {
		return nil, err
	}
	for i := range s.samples {
		if err := s.sample(i).Validate(); err != nil {
			if s.samples > 1 {
				err = fmt.Errorf("sample %d: %w", i, err)
			}
			return nil, err
		}
	}
	return s, nil
}

func indexAxis(name string, n int) field.Axis {
	coords := make([]float64, n)
	for i := range coords {
		coords[i] = float64(i)
	}
	return field.Axis{Name: name, Coords: coords}
}

// A stack is a data set of fields on one grid.
type stack struct {
	grid     field.Grid
	channels []field.Channel
	samples  int
	values   []float64 // Shape [samples, grid points, channels].
}

func (s *stack) Len() int { return s.samples }

func (s *stack) At(i int) (*field.Field, error) {
	if i < 0 || i >= s.samples {
		return nil, fmt.Errorf("datasets: there is no sample %d in a data set of %d; they are numbered from 0", i, s.samples)
	}
	return s.sample(i), nil
}

func (s *stack) sample(i int) *field.Field {
	n := len(s.values) / s.samples
	return &field.Field{Grid: s.grid, Channels: s.channels, Values: s.values[i*n : (i+1)*n : (i+1)*n]}
}
