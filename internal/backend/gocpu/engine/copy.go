package engine

import (
	"fmt"
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// write adds a loop that copies src to a part of a node.
func write(dst, src Value) {
	if volume(dst.dims) == 0 {
		return
	}
	l := newLoop(moving, kernel.Copy, dst.dims, dst, src)
	// The kernel transposes fast if the source's adjacent elements lie along the last axis but one.
	rows := len(l.dims) - 2
	if adjacent := slices.Index(l.operands[1].strides, 1); adjacent >= 0 && adjacent < rows {
		order := slices.Insert(slices.Delete(upTo(len(l.dims)), adjacent, adjacent+1), rows, adjacent)
		l.dims, l.axis = pick(l.dims, order), slices.Index(order, l.axis)
		for i, a := range l.operands {
			l.operands[i].strides = pick(a.strides, order)
		}
	}
	dst.node.loops = append(dst.node.loops, l)
}

// copied returns v in a new node.
func (g *Graph) copied(v Value) Value {
	result := g.array(v.dims)
	write(result, v)
	return result
}

// whole returns v as all of a node, in row-major order. It copies no view twice, so a weight that an
// unrolled solver needs transposed is transposed once.
func (g *Graph) whole(v Value) Value {
	if v.isWhole() {
		return v.node.shaped(v.dims)
	}
	dims, strides := mergeAxes(v.dims, [][]int{v.strides})
	key := fmt.Sprint(v.node.id, v.offset, dims, strides)
	if g.copies[key] == nil {
		g.copies[key] = g.copied(v).node
	}
	return g.copies[key].shaped(v.dims)
}

// copyDistinct is whole, but leaves a broadcast axis as one.
func (g *Graph) copyDistinct(v Value) Value {
	dims := v.dims
	for axis, stride := range v.strides {
		if stride == 0 {
			v = v.Range(axis, 0, 1, 1)
		}
	}
	return g.whole(v).Broadcast(dims, upTo(len(dims)))
}

// Reshape returns v's elements, in row-major order, in another shape.
func (g *Graph) Reshape(v Value, dims []int) Value {
	if view, ok := v.reshaped(dims); ok {
		return view
	}
	return g.whole(v).node.shaped(dims)
}

// Concatenate joins the parts along an axis, into the given shape.
func (g *Graph) Concatenate(dims []int, axis int, parts ...Value) Value {
	result, first := g.array(dims), 0
	for _, part := range parts {
		write(result.Range(axis, first, part.dims[axis], 1), part)
		first += part.dims[axis]
	}
	return result
}

// Pad fills the given shape with a scalar, but for v's elements. On each axis, those begin at first
// and are step apart.
func (g *Graph) Pad(dims []int, v, fill Value, first, step []int) Value {
	result := g.array(dims)
	blank := func(part Value) { write(part, fill.Broadcast(part.dims, nil)) }
	rest := result // No element is written twice, so the pieces may run in any order.
	for axis, count := range v.dims {
		end := first[axis] + (count-1)*step[axis] + 1
		blank(rest.Range(axis, 0, first[axis], 1))
		blank(rest.Range(axis, end, dims[axis]-end, 1))
		for gap := 1; gap < step[axis]; gap++ {
			blank(rest.Range(axis, first[axis]+gap, count-1, step[axis]))
		}
		rest = rest.Range(axis, first[axis], count, step[axis])
	}
	write(rest, v)
	return result
}
