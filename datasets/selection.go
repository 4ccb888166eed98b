package datasets

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/goursat-lab/goursat/internal/arrayfile"
	"github.com/goursat-lab/goursat/internal/catalog"
)

// A Selection says which part of a file to take, and what its axes mean. The zero value takes all
// of the file's only field. Saving uses Variable and Axes alone.
type Selection struct {
	// Variable names an array, such as "train/u", or a group that holds one field, such as "train".
	// A .npy file needs none, and ignores it.
	Variable string
	// Channels, in place of Variable, names several arrays on one grid, to be the channels of a field.
	Channels []string

	// Axes names the array's axes in the order of its shape, such as {"x", "t"}; those of length 1
	// may be left out. The names are sample, t, x, y, z and channel. Letter case and spaces are
	// ignored, and spellings such as "time" are understood. Nil means what the file tells or, if it
	// tells nothing, t, x for a field and sample, t, x for a data set. When saving, nil means the
	// field's own order.
	Axes []string

	Samples, Frames, X, Y, Z Range // The indices to take along each axis, as the file numbers them.
}

// A Range selects the indices Start, Start+Step and so on, up to but not including Stop.
// The zero value selects all of them.
type Range struct {
	Start int
	Stop  int // 0 means the end of the axis.
	Step  int // 0 means 1.
}

// Index returns the range of index i alone.
func Index(i int) Range { return Range{Start: i, Stop: i + 1} }

// Validate reports unknown axes, and ranges that are empty or go backwards.
func (s Selection) Validate() error {
	_, err := catalog.ParseRoles(s.Axes)
	if s.Variable != "" && len(s.Channels) > 0 {
		err = errors.Join(err, errors.New("both Variable and Channels are set; list every array in Channels"))
	}
	for role := catalog.Sample; role <= catalog.Z; role++ {
		if name, r := s.along(role); r.Start < 0 || r.Step < 0 || r.Stop != 0 && r.Stop <= r.Start {
			err = errors.Join(err, fmt.Errorf("%s is %+v, want 0 ≤ Start < Stop and a Step of 1 or more", name, r))
		}
	}
	return err
}

// along returns the range for the samples, time or a space axis, and the name of its setting.
func (s Selection) along(role catalog.Role) (name string, r Range) {
	i := role - catalog.Sample
	return [...]string{"Samples", "Frames", "X", "Y", "Z"}[i], [...]Range{s.Samples, s.Frames, s.X, s.Y, s.Z}[i]
}

func (s Selection) hasRanges() bool { return cmp.Or(s.Samples, s.Frames, s.X, s.Y, s.Z) != Range{} }

// indices returns what the selection takes of an axis of some size.
func (s Selection) indices(role catalog.Role, size int) (arrayfile.Range, error) {
	name, r := s.along(role)
	stop, step := cmp.Or(r.Stop, size), cmp.Or(r.Step, 1)
	if r.Start >= size || stop > size {
		return arrayfile.Range{}, fmt.Errorf("%s is %+v, but axis %s has length %d; indices count from 0, and a Stop of 0 means the end", name, r, role, size)
	}
	return arrayfile.Range{Start: r.Start, Count: (stop-r.Start-1)/step + 1, Stride: min(step, size)}, nil
}

// variables returns the arrays that the selection names.
func (s Selection) variables(c *catalog.Catalog) ([]*catalog.Variable, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if len(s.Channels) == 0 {
		return c.Choose(s.Variable)
	}
	var all []*catalog.Variable
	for _, name := range s.Channels {
		some, err := c.Choose(name)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}
