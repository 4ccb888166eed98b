package datasets

import "slices"

// A dim is one axis of an array in a file.
type dim struct {
	role   role
	size   int
	stride int // How far apart its elements are in memory.
}

// A layout lists the axes of an array, slowest in the file first.
type layout []dim

// size returns the length of the axis with a role, or 1 if there is none.
func (l layout) size(r role) int {
	if i := l.index(r); i >= 0 {
		return l[i].size
	}
	return 1
}

func (l layout) index(r role) int {
	return slices.IndexFunc(l, func(d dim) bool { return d.role == r })
}

func (l layout) shape() []int {
	shape := make([]int, len(l))
	for i, d := range l {
		shape[i] = d.size
	}
	return shape
}

// A cursor goes through memory in the order of a file.
type cursor struct {
	layout layout
	index  []int
	offset int
}

func newCursor(l layout) *cursor { return &cursor{layout: l, index: make([]int, len(l))} }

// next returns the place in memory of the file's next element.
func (c *cursor) next() int {
	offset := c.offset
	for k := len(c.layout) - 1; k >= 0; k-- {
		d := c.layout[k]
		c.offset += d.stride
		if c.index[k]++; c.index[k] < d.size {
			break
		}
		c.index[k], c.offset = 0, c.offset-d.size*d.stride
	}
	return offset
}

// blockSize is the number of values that are read or written at a time.
const blockSize = 1 << 15
