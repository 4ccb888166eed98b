package engine

import (
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// Axes says which axes of an operand of [Graph.Dot] are summed over, and which number separate products.
type Axes struct{ Contracted, Batch []int }

// A factor is an operand of a product, with its axes in three groups: batch, free and contracted.
type factor struct {
	Value
	batch, free int // How many axes each has.
}

func newFactor(v Value, axes Axes) factor {
	free := v.otherAxes(axes.Batch, axes.Contracted)
	return factor{v.Transpose(slices.Concat(axes.Batch, free, axes.Contracted)), len(axes.Batch), len(free)}
}

// group merges the axes from one to another, into one at least.
func (f factor) group(from, to int) (dims, strides []int) {
	dims, merged := mergeAxes(f.dims[from:to], [][]int{f.strides[from:to]})
	if len(dims) == 0 {
		return []int{1}, []int{1}
	}
	return dims, merged[0]
}

func (f factor) freeAxes() (dims, strides []int) { return f.group(f.batch, f.batch+f.free) }
func (f factor) summed() (dims, strides []int)   { return f.group(f.batch+f.free, len(f.dims)) }

// matrix returns the size and stride of the last free axis, and whether the factor is fit to use as it is:
// with one contracted axis, and no short free one inside others.
func (f factor) matrix() (size, stride int, fit bool) {
	dims, strides := f.freeAxes()
	summed, _ := f.summed()
	last := len(dims) - 1
	return dims[last], strides[last], len(summed) == 1 && (last == 0 || dims[last] >= 16)
}

// freeLast copies a factor so that its free axes are one, with adjacent elements.
func (g *Graph) freeLast(f factor) factor {
	axes, end := upTo(len(f.dims)), f.batch+f.free
	order := slices.Concat(axes[:f.batch], axes[end:], axes[f.batch:end])
	f.Value = g.whole(f.Transpose(order)).Transpose(inverse(order))
	return f
}

func inverse(order []int) []int {
	back := make([]int, len(order))
	for i, axis := range order {
		back[axis] = i
	}
	return back
}

// Dot is a general matrix product. The result's axes are the batch's, then a's free ones, then b's.
func (g *Graph) Dot(a Value, aAxes Axes, b Value, bAxes Axes) Value {
	x, y := newFactor(a, aAxes), newFactor(b, bAxes)
	batch, left, right := x.dims[:x.batch], x.dims[x.batch:][:x.free], y.dims[y.batch:][:y.free]
	dims := slices.Concat(batch, left, right)
	m, mStride, _ := x.matrix()
	switch n := volume(right); {
	case n < 16 && m > n && mStride == 1: // Vectors run along n, so the transposed product fills them better.
		axes := upTo(len(dims))
		swapped := g.Reshape(g.multiply(y, x), slices.Concat(batch, right, left))
		return swapped.Transpose(slices.Concat(axes[:x.batch], axes[x.batch+y.free:], axes[x.batch:][:y.free]))
	case n == 1 && x.innerStride() == 1 && len(x.dims) > x.batch+x.free:
		axes := upTo(len(x.dims))
		summed := axes[x.batch+x.free:]
		column := g.Reshape(y.Value, slices.Concat(batch, pick(x.dims, summed)))
		terms := g.Map(kernel.Mul, x.dims, x.Value, column.Broadcast(x.dims, slices.Concat(axes[:x.batch], summed)))
		return g.Reshape(g.Reduce(kernel.Add, terms, summed), dims)
	}
	return g.Reshape(g.multiply(x, y), dims)
}

// multiply returns the product with the axes of Dot's, but some of them merged.
func (g *Graph) multiply(a, b factor) Value {
	if _, _, fit := a.matrix(); !fit {
		a.Value = g.whole(a.Value)
	}
	k := volume(b.dims[b.batch+b.free:])
	_, bInner := b.summed()
	if n, stride, fit := b.matrix(); !fit || stride != 1 && (bInner[0] != 1 || k*n <= maxWeights) {
		b = g.freeLast(b) // But a large product transposes b as it goes.
	}
	_, aInner := a.summed()
	_, bInner = b.summed()
	batch, batchStrides := mergeAxes(a.dims[:a.batch], [][]int{a.strides[:a.batch], b.strides[:b.batch]})
	ms, aFree := a.freeAxes()
	ns, bFree := b.freeAxes()
	i, j := len(ms)-1, len(ns)-1 // The free axes before these join the batch.
	m, n := ms[i], ns[j]

	stored := slices.Concat(batch, ms[:i], ns[:j], []int{m, n})
	result := g.array(stored)
	l := &loop{kind: product, dims: append(slices.Clone(stored), k), operands: []access{
		{result.node, 0, append(slices.Clone(result.strides), 0)},
		{a.node, a.offset, slices.Concat(batchStrides[0], aFree[:i], make([]int, j), []int{aFree[i], 0, aInner[0]})},
		{b.node, b.offset, slices.Concat(batchStrides[1], make([]int, i), bFree[:j], []int{0, bFree[j], bInner[0]})},
	}}
	switch {
	case len(stored) == 2 && aInner[0] >= m*aFree[i] && bFree[j] == 1 && m*n <= maxTotal && k >= max(min(m, n), 16) && (aInner[0] > 1 || k > maxWeights/n):
		l.axis = 2 // A weight's gradient is a sum over the rows of both factors.
	case k*n > maxWeights:
		l.kind = largeProduct
	}
	result.node.loops = []*loop{l}

	axes, mAxis := upTo(len(stored)), len(stored)-2
	return result.Transpose(slices.Concat(axes[:len(batch)+i], []int{mAxis}, axes[len(batch)+i:mAxis], []int{mAxis + 1}))
}
