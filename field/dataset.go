package field

import (
	"errors"
	"fmt"
)

// A Dataset is a sequence of fields that need not all be in memory.
//
// A data set may also have a method Key() string that identifies its contents. The run store then
// uses that, unless it is empty, in place of a hash of every value.
type Dataset interface {
	// Len returns the number of fields.
	Len() int
	// At returns field i, for 0 ≤ i < Len(). The caller must not change it.
	At(i int) (*Field, error)
}

// Fields is a data set in memory.
type Fields []*Field

// Len returns the number of fields.
func (fs Fields) Len() int { return len(fs) }

// At returns field i.
func (fs Fields) At(i int) (*Field, error) {
	if err := checkIndex(i, len(fs)); err != nil {
		return nil, err
	}
	return fs[i], nil
}

// Split returns the first n fields of d, and the rest.
func Split(d Dataset, n int) (head, tail Dataset, err error) {
	if d == nil {
		return nil, nil, errors.New("field: the data set is nil; check the error of the call that made it")
	}
	if n < 0 || n > d.Len() {
		return nil, nil, fmt.Errorf("field: cannot split %d fields at %d, want 0 to %d", d.Len(), n, d.Len())
	}
	return subset{d, 0, n}, subset{d, n, d.Len()}, nil
}

type subset struct {
	of       Dataset
	from, to int
}

func (s subset) Len() int { return s.to - s.from }

func (s subset) At(i int) (*Field, error) {
	if err := checkIndex(i, s.Len()); err != nil {
		return nil, err
	}
	return s.of.At(s.from + i)
}

func (s subset) Key() string {
	if keyed, ok := s.of.(interface{ Key() string }); ok && keyed.Key() != "" {
		return fmt.Sprintf("%s[%d:%d]", keyed.Key(), s.from, s.to)
	}
	return ""
}

func checkIndex(i, n int) error {
	if i < 0 || i >= n {
		return fmt.Errorf("field: there is no field %d in a data set of %d; they are numbered from 0", i, n)
	}
	return nil
}
