package datasets

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/atomicfile"
	"github.com/goursat-lab/goursat/internal/memory"
	"github.com/goursat-lab/goursat/internal/npy"
)

// Save writes a field's values as float64, in the axis order of sel. The path must end in .npy.
// Without Axes the order is the grid's, followed by a channel axis if there are several channels.
// A file that is already there is replaced only once the new one is complete.
func Save(path string, f *field.Field, sel Selection) error {
	if err := save(path, field.Fields{f}, sel, nil); err != nil {
		return fileError("saving", path, err)
	}
	return nil
}

// SaveAll is like [Save] for a data set whose fields have one shape. Without Axes the sample axis
// is first, and then only one field is in memory at a time.
func SaveAll(path string, d field.Dataset, sel Selection) error {
	if err := save(path, d, sel, []role{sampleAxis}); err != nil {
		return fileError("saving", path, err)
	}
	return nil
}

// save writes d. If sel names no axes, those of leading come before the field's own.
func save(path string, d field.Dataset, sel Selection, leading []role) error {
	if ext := filepath.Ext(path); !strings.EqualFold(ext, ".npy") {
		return fmt.Errorf("cannot write the format %q; end the name in .npy", ext)
	}
	if d == nil || d.Len() == 0 {
		return errors.New("the data set is empty; check the error of the call that made it")
	}
	first, err := d.At(0)
	if err != nil {
		return err
	}
	if err := first.Validate(); err != nil {
		return err
	}
	l, err := saveLayout(first, d.Len(), sel, leading)
	if err != nil {
		return err
	}
	batch, part := d.Len(), l // The fields that are in memory together, and their layout.
	if l[0].role == sampleAxis {
		batch, part = 1, l[1:]
	}
	if err := memory.Check(8 * float64(batch) * float64(len(first.Values))); err != nil {
		return fmt.Errorf("cannot reorder the data set: %w; put the sample axis first", err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if err := npy.WriteHeader(w, l.shape()); err != nil {
			return err
		}
		values := make([]float64, 0, batch*len(first.Values))
		for i := range d.Len() {
			f, err := sampleLike(first, d, i)
			if err != nil {
				return fmt.Errorf("sample %d: %w", i, err)
			}
			if values = append(values, f.Values...); len(values) == cap(values) {
				if err := writeValues(w, values, part); err != nil {
					return err
				}
				values = values[:0]
			}
		}
		return nil
	})
}

// sampleLike returns field i of d, which must have the shape of first.
func sampleLike(first *field.Field, d field.Dataset, i int) (*field.Field, error) {
	f, err := d.At(i)
	if err != nil {
		return nil, err
	}
	if err := f.Validate(); err != nil {
		return nil, err
	}
	if !slices.Equal(f.Grid.Shape(), first.Grid.Shape()) || f.NumChannels() != first.NumChannels() {
		return nil, fmt.Errorf("it has shape %v and %d channel(s), unlike the first with %v and %d; save it to a file of its own",
			f.Grid.Shape(), f.NumChannels(), first.Grid.Shape(), first.NumChannels())
	}
	return f, nil
}

func writeValues(w io.Writer, values []float64, l layout) error {
	at := newCursor(l)
	buffer := make([]float64, min(len(values), blockSize))
	for left := len(values); left > 0; left -= blockSize {
		block := buffer[:min(left, blockSize)]
		for i := range block {
			block[i] = values[at.next()]
		}
		if err := npy.WriteValues(w, block); err != nil {
			return err
		}
	}
	return nil
}

// saveLayout returns the axes of a file that holds some samples shaped like f.
func saveLayout(f *field.Field, samples int, sel Selection, leading []role) (layout, error) {
	if len(f.Grid) > int(zAxis) {
		return nil, fmt.Errorf("the grid has %d axes, want at most t, x, y and z", len(f.Grid))
	}
	own := layout{{role: sampleAxis, size: samples, stride: len(f.Values)}}
	onGrid, stride := gridRoles(f.Grid), len(f.Values)
	for k, size := range f.Grid.Shape() {
		stride /= size
		own = append(own, dim{role: onGrid[k], size: size, stride: stride})
	}
	own = append(own, dim{role: channelAxis, size: f.NumChannels(), stride: 1})

	var needed []role
	for _, d := range own {
		if d.role.onGrid() || d.size > 1 || slices.Contains(leading, d.role) && len(sel.Axes) == 0 {
			needed = append(needed, d.role)
		}
	}
	roles, err := sel.roles()
	switch {
	case err != nil:
		return nil, err
	case roles == nil:
		roles = needed
	}
	var l layout
	for _, r := range roles {
		if i := own.index(r); i >= 0 {
			l = append(l, own[i])
		}
	}
	if len(l) < len(roles) || slices.ContainsFunc(needed, func(r role) bool { return l.index(r) < 0 }) {
		return nil, fmt.Errorf("the axes named are %v, but the data has %v; name those, in any order", roles, needed)
	}
	return l, nil
}

// gridRoles knows a grid's axes by their names or, if those do not tell, takes them for t, x, y and z.
func gridRoles(g field.Grid) []role {
	roles := make([]role, len(g))
	for k, a := range g {
		r, ok := roleOf(a.Name)
		if !ok || !r.onGrid() || slices.Contains(roles[:k], r) {
			for k := range roles {
				roles[k] = timeAxis + role(k)
			}
			break
		}
		roles[k] = r
	}
	return roles
}
