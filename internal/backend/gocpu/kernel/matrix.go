package kernel

import "unsafe"

const (
	// Line is the bytes in a cache line.
	Line = 64
	// StripRows is how many rows of a product are held in registers.
	StripRows = 6
	// square is the side of the blocks that are transposed in registers.
	square = 8
)

// A Matrix has its element (i, j) at Data + i × Row + j × Col.
type Matrix struct {
	Data     unsafe.Pointer
	Row, Col int
}

// From returns the part of m that starts at element (i, j). That of no matrix is no matrix.
func (m Matrix) From(i, j int) Matrix {
	if m.Data != nil {
		m.Data = unsafe.Add(m.Data, i*m.Row+j*m.Col)
	}
	return m
}

// A stripFunc sets c = start + a b for some strips of rows, one after the other. The last vector of a
// row has this many lanes. For each k of each strip it prefetches the address ahead, and moves that on by pace.
type stripFunc func(c, a, b, start, ahead unsafe.Pointer, strips, k, lanes, cRow, aRow, aCol, bRow, startRow, pace int)

// A Span is some cache lines, Stride bytes apart.
type Span struct {
	Data          unsafe.Pointer
	Lines, Stride int
}

// Ahead lists memory that will soon be needed. A product leaves the bus idle, so it fetches some as it goes.
type Ahead []Span

// take returns what a kernel should fetch in so many steps. With nothing left, that is the given address.
func (a *Ahead) take(steps int, otherwise unsafe.Pointer) (from unsafe.Pointer, pace int) {
	if a == nil || len(*a) == 0 {
		return otherwise, 0
	}
	next := &(*a)[0]
	from, pace = next.Data, next.Stride
	if steps < next.Lines {
		next.Data, next.Lines = unsafe.Add(from, steps*pace), next.Lines-steps
		return from, pace
	}
	if *a = (*a)[1:]; pace == Line { // Adjacent lines can be spread over all the steps.
		pace = (next.Lines*Line + steps - 1) / steps
	}
	return from, pace
}

// Fetch asks for so many lines now, or all that are left, and does not wait for them.
func (a *Ahead) Fetch(lines int) {
	for lines > 0 && len(*a) > 0 {
		n := min(lines, (*a)[0].Lines)
		from, pace := a.take(n, nil)
		prefetch(from, n, pace)
		lines -= n
	}
}

// Panel returns the number of columns that Multiply takes at a time.
func (s *Set) Panel() int { return len(s.products) * s.lanes }

// Multiply sets c [m, n] = start + a [m, k] b [k, n], where start may be c or the zero Matrix. All but a
// must have adjacent columns. Each sum runs in the order of k, so cutting a product up does not change it.
// ahead may be nil.
func (s *Set) Multiply(c, a, b, start Matrix, m, n, k int, ahead *Ahead) {
	strips, rest := m/StripRows, m%StripRows
	for j := 0; j < n; j += s.Panel() {
		vectors, lanes := 0, min(n-j, s.Panel())
		for ; lanes > s.lanes; lanes -= s.lanes {
			vectors++
		}
		kernels, panel := &s.products[vectors], b.From(0, j).Data
		if strips > 0 {
			next, pace := ahead.take(strips*k, panel)
			kernels[StripRows-1](c.From(0, j).Data, a.Data, panel, start.From(0, j).Data, next, strips, k, lanes, c.Row, a.Row, a.Col, b.Row, start.Row, pace)
		}
		if i := m - rest; rest > 0 {
			kernels[rest-1](c.From(i, j).Data, a.From(i, 0).Data, panel, start.From(i, j).Data, panel, 1, k, lanes, c.Row, a.Row, a.Col, b.Row, start.Row, 0)
		}
	}
}

// Move copies src [rows, cols] to dst, whatever their strides. They must not overlap.
func (s *Set) Move(dst, src Matrix, rows, cols int) {
	switch {
	case dst.Col == Word && src.Col == Word:
		s.maps[Copy][Vectors](dst.Data, src.Data, nil, rows, cols, dst.Row, src.Row, 0)
	case dst.Col == Word && src.Col == 0:
		s.maps[Copy][ScalarA](dst.Data, src.Data, nil, rows, cols, dst.Row, src.Row, 0)
	case dst.Col == Word && src.Row == Word && min(rows, cols) >= square:
		for j := 0; j < cols; j += square {
			j := min(j, cols-square) // At an edge, the last square overlaps the one before.
			transposeSquares(dst.From(0, j).Data, src.From(0, j).Data, rows/square, dst.Row, src.Col)
			if i := rows - square; rows%square != 0 {
				transposeSquares(dst.From(i, j).Data, src.From(i, j).Data, 1, dst.Row, src.Col)
			}
		}
	default:
		for i := range rows {
			to, from := unsafe.Add(dst.Data, i*dst.Row), unsafe.Add(src.Data, i*src.Row)
			for j := range cols {
				*(*float32)(unsafe.Add(to, j*dst.Col)) = *(*float32)(unsafe.Add(from, j*src.Col))
			}
		}
	}
}
