package engine

import (
	"math"
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// identity is what a fold starts from.
func identity(op kernel.Op) float32 {
	if op == kernel.Max {
		return float32(math.Inf(-1))
	}
	return 0
}

// Reduce folds some axes of v away. op is Add or Max.
func (g *Graph) Reduce(op kernel.Op, v Value, axes []int) Value {
	kept := v.otherAxes(axes)
	dims := pick(v.dims, kept)
	terms := volume(v.dims) / volume(dims)
	if terms == 1 {
		return g.Reshape(v, dims)
	}
	if v.innerStride() != 1 {
		v = g.whole(v)
	}
	start := g.Scalar(identity(op))
	result := g.array(dims)
	l := newLoop(folding, op, v.dims, result.Broadcast(v.dims, kept), v)
	if !l.shared(l.dst()) || result.node.size > min(maxTotal, 64*terms) {
		// Each piece has its own elements of the result, rather than a total of its own for all of them.
		l.axis = slices.IndexFunc(l.dst().strides, func(stride int) bool { return stride != 0 })
		write(result, start.Broadcast(dims, nil))
		fill := result.node.loops[0]
		fill.axis = len(fill.dims) - 1
	}
	result.node.loops = append(result.node.loops, l)
	return result
}
