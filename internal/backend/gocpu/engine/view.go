package engine

import "slices"

// An access finds the element at an index in a node, at offset + Σ index × strides.
type access struct {
	node    *node
	offset  int
	strides []int
}

// A Value is a tensor of a [Graph].
type Value struct {
	access
	dims []int
}

// shaped returns the whole node, in row-major order.
func (n *node) shaped(dims []int) Value {
	strides, stride := make([]int, len(dims)), 1
	for i, d := range slices.Backward(dims) {
		strides[i], stride = stride, stride*d
	}
	return Value{access{n, 0, strides}, dims}
}

// isWhole reports whether v is all of its node, in row-major order.
func (v Value) isWhole() bool {
	flat, ok := v.reshaped([]int{volume(v.dims)})
	return ok && flat.dims[0] == v.node.size && flat.innerStride() == 1
}

// innerStride is that of the last axis with several elements, or 1.
func (v Value) innerStride() int {
	for i, d := range slices.Backward(v.dims) {
		if d > 1 {
			return v.strides[i]
		}
	}
	return 1
}

// Transpose returns the value whose i-th axis is v's axis order[i].
func (v Value) Transpose(order []int) Value {
	return Value{access{v.node, v.offset, pick(v.strides, order)}, pick(v.dims, order)}
}

// Broadcast returns a value of the given shape, whose axis axes[i] is v's i-th.
func (v Value) Broadcast(dims, axes []int) Value {
	strides := make([]int, len(dims))
	for i, axis := range axes {
		if v.dims[i] > 1 {
			strides[axis] = v.strides[i]
		}
	}
	return Value{access{v.node, v.offset, strides}, dims}
}

// Range keeps count elements of an axis, from first on. The step may be negative.
func (v Value) Range(axis, first, count, step int) Value {
	v.dims, v.strides = slices.Clone(v.dims), slices.Clone(v.strides)
	v.offset += first * v.strides[axis]
	v.dims[axis], v.strides[axis] = count, step*v.strides[axis]
	return v
}

// reshaped returns the same elements in another shape, if strides can describe that.
func (v Value) reshaped(dims []int) (_ Value, ok bool) {
	runs, merged := mergeAxes(v.dims, [][]int{v.strides})
	strides := make([]int, len(dims))
	left, stride := 1, 0 // What the new axes have not covered of the current run.
	for i, d := range slices.Backward(dims) {
		if last := len(runs) - 1; left == 1 && d > 1 {
			left, stride, runs = runs[last], merged[0][last], runs[:last]
		}
		if left%d != 0 {
			return v, false
		}
		strides[i], stride, left = stride, stride*d, left/d
	}
	return Value{access{v.node, v.offset, strides}, dims}, true
}

// mergeAxes drops axes of size 1, and joins neighbours that every list of strides walks as one.
func mergeAxes(dims []int, strides [][]int) (mergedDims []int, merged [][]int) {
	merged = make([][]int, len(strides))
	for axis, d := range dims {
		if d == 1 {
			continue
		}
		last := len(mergedDims) - 1
		joins := last >= 0
		for i, s := range strides {
			joins = joins && merged[i][last] == d*s[axis]
		}
		if joins {
			d *= mergedDims[last]
		} else {
			last++
		}
		mergedDims = append(mergedDims[:last], d)
		for i, s := range strides {
			merged[i] = append(merged[i][:last], s[axis])
		}
	}
	return mergedDims, merged
}

func pick(from, indices []int) []int {
	picked := make([]int, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}

// otherAxes returns the axes of v that are not listed.
func (v Value) otherAxes(listed ...[]int) []int {
	all := slices.Concat(listed...)
	return slices.DeleteFunc(upTo(len(v.dims)), func(axis int) bool { return slices.Contains(all, axis) })
}
