package engine

import (
	"unsafe"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// An instruction runs some pieces of a loop. A kernel covers the last axes, and Go those before.
type instruction struct {
	operands []operand
	outer    []int
	inner    [3]int
	axis     int // The one that is cut, counting the outer ones first.
	perPiece int // Indices along it.
	kernel   innerLoop
}

// An innerLoop takes the addresses of up to four operands, and the sizes of up to three axes.
type innerLoop func(dst, a, b, c unsafe.Pointer, x, y, z int, ahead *kernel.Ahead)

// An operand moves on with the piece, unless it is in scratch, and with the part if it is a total.
type operand struct {
	place
	perPiece, perPart int
	strides           []int
}

func newInstruction(kernels *kernel.Set, l *loop, pieces int) instruction {
	in := instruction{axis: l.axis, perPiece: l.dims[l.axis] / pieces, outer: l.dims[:len(l.dims)-2]}
	for _, a := range l.operands {
		o := operand{place: a.node.place.plus(a.offset), strides: a.strides}
		if !a.node.local() {
			o.perPiece = in.perPiece * a.strides[l.axis]
		}
		in.operands = append(in.operands, o)
	}
	if l.kind == product {
		in.outer, in.kernel = l.dims[:len(l.dims)-3], productLoop(kernels, l)
	} else {
		in.kernel = rowLoop(kernels, l)
	}
	copy(in.inner[:], l.dims[len(in.outer):])
	return in
}

// matrix returns the strides of the loop's i-th operand, if it has one, along two axes counted from the end.
func (l *loop) matrix(i, row, col int) kernel.Matrix {
	if i >= len(l.operands) {
		return kernel.Matrix{}
	}
	strides := l.operands[i].strides
	return kernel.Matrix{Row: kernel.Word * strides[len(strides)+row], Col: kernel.Word * strides[len(strides)+col]}
}

// factors returns the strides in c = start + a b.
func (l *loop) factors() (c, a, b, start kernel.Matrix) {
	const m, n, k = -3, -2, -1
	return l.matrix(0, m, n), l.matrix(1, m, k), l.matrix(2, k, n), l.matrix(3, m, n)
}

func at(data unsafe.Pointer, m kernel.Matrix) kernel.Matrix {
	m.Data = data
	return m
}

func productLoop(kernels *kernel.Set, l *loop) innerLoop {
	c, a, b, start := l.factors()
	if l.shared(l.dst()) {
		return func(pc, pa, pb, _ unsafe.Pointer, m, n, k int, ahead *kernel.Ahead) {
			kernels.Multiply(at(pc, c), at(pa, a), at(pb, b), at(pc, c), m, n, k, ahead)
		}
	}
	return func(pc, pa, pb, ps unsafe.Pointer, m, n, k int, ahead *kernel.Ahead) {
		kernels.Multiply(at(pc, c), at(pa, a), at(pb, b), at(ps, start), m, n, k, ahead)
	}
}

func rowLoop(kernels *kernel.Set, l *loop) innerLoop {
	dst, a, b := l.matrix(0, -2, -1), l.matrix(1, -2, -1), l.matrix(2, -2, -1)
	f := kernels.Map(l.op, kernel.Vectors)
	switch {
	case l.kind == moving:
		return func(pd, pa, _, _ unsafe.Pointer, rows, cols, _ int, _ *kernel.Ahead) {
			kernels.Move(at(pd, dst), at(pa, a), rows, cols)
		}
	case l.kind == folding && dst.Col != 0:
		return func(pd, pa, _, _ unsafe.Pointer, rows, cols, _ int, _ *kernel.Ahead) {
			f(pd, pd, pa, rows, cols, dst.Row, dst.Row, a.Row)
		}
	case l.kind == folding:
		f = kernels.Reduce(l.op)
	case a.Col == 0:
		f = kernels.Map(l.op, kernel.ScalarA)
	case b.Col == 0 && len(l.operands) == 3:
		f = kernels.Map(l.op, kernel.ScalarB)
	}
	return func(pd, pa, pb, _ unsafe.Pointer, rows, cols, _ int, _ *kernel.Ahead) {
		f(pd, pa, pb, rows, cols, dst.Row, a.Row, b.Row)
	}
}

// run does count pieces from the first on, for a part.
func (in *instruction) run(w *worker, part, first, count int) {
	var p [4]unsafe.Pointer
	for i := range in.operands {
		o := &in.operands[i]
		p[i] = w.address(o.plus(first*o.perPiece + part*o.perPart))
	}
	inner := in.inner
	if in.axis >= len(in.outer) {
		inner[in.axis-len(in.outer)] = count * in.perPiece
	}
	in.nest(w, &p, &inner, 0, count)
}

// nest loops over the outer axes, from the given one on.
func (in *instruction) nest(w *worker, p *[4]unsafe.Pointer, inner *[3]int, axis, count int) {
	if axis == len(in.outer) {
		in.kernel(p[0], p[1], p[2], p[3], inner[0], inner[1], inner[2], &w.ahead)
		return
	}
	n := in.outer[axis]
	if axis == in.axis {
		n = count * in.perPiece
	}
	var q [4]unsafe.Pointer
	for index := range n {
		for i := range in.operands {
			q[i] = unsafe.Add(p[i], kernel.Word*index*in.operands[i].strides[axis])
		}
		in.nest(w, &q, inner, axis+1, count)
	}
}
