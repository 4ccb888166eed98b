package npy

import (
	"cmp"
	"io"

	"github.com/goursat-lab/goursat/internal/rawarray"
)

// A Header describes the array that follows it.
type Header struct {
	Shape   []int // Empty for a scalar.
	Fortran bool  // The first axis is fastest in the file, rather than the last.
	Type    rawarray.Type
}

// Len returns the number of elements.
func (h Header) Len() int {
	n := 1
	for _, size := range h.Shape {
		n *= size
	}
	return n
}

// ReadHeader reads up to the first element of a file of size bytes, and checks that every element
// is there.
func ReadHeader(r io.Reader, size int64) (Header, error) {
	a, err := readHeader(r)
	if err := cmp.Or(rawarray.Explain(err, "its header"), a.Refusal); err != nil {
		return Header{}, err
	}
	want, err := a.Stored.Bytes(a.Shape...)
	if err == nil && want > size-a.Offset {
		err = rawarray.Truncated("a %s array of shape %v takes %d bytes, but there are %d", a.Type, a.Shape, want, size-a.Offset)
	}
	return Header{a.Shape, a.ColumnMajor, a.Stored}, err
}
