package gocpu

import (
	"slices"

	"github.com/gomlx/gomlx/backends"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/engine"
	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

var elementwise = map[backends.OpType]kernel.Op{
	backends.OpTypeAdd: kernel.Add, backends.OpTypeSub: kernel.Sub, backends.OpTypeMul: kernel.Mul, backends.OpTypeDiv: kernel.Div,
	backends.OpTypeMax: kernel.Max, backends.OpTypeMin: kernel.Min, backends.OpTypeAbs: kernel.Abs, backends.OpTypeSign: kernel.Sign,
	backends.OpTypeSqrt: kernel.Sqrt, backends.OpTypeExp: kernel.Exp, backends.OpTypeTanh: kernel.Tanh, backends.OpTypeErf: kernel.Erf,
	backends.OpTypeLog: kernel.Log, backends.OpTypeSin: kernel.Sin, backends.OpTypeCos: kernel.Cos,
}

// lower gives the engine an operation on float32 operands, unless the engine lacks it.
func lower(g *engine.Graph, o *operation, in []engine.Value) (_ engine.Value, ok bool) {
	dims := o.shape.Dimensions
	apply := func(op kernel.Op, operands ...engine.Value) engine.Value { return g.Map(op, dims, operands...) }
	negate := func(x engine.Value) engine.Value { return apply(kernel.Mul, x, g.Scalar(-1)) }
	if op, ok := elementwise[o.kind]; ok {
		return apply(op, in...), true
	}
	switch o.kind {
	case backends.OpTypeConstant:
		return g.Constant(o.settings[0].([]float32), dims), true
	case backends.OpTypeNeg:
		return negate(in[0]), true
	case backends.OpTypeRsqrt:
		return apply(kernel.Div, g.Scalar(1), apply(kernel.Sqrt, in[0])), true
	case backends.OpTypeLogistic:
		return apply(kernel.Div, g.Scalar(1), apply(kernel.Add, g.Scalar(1), apply(kernel.Exp, negate(in[0])))), true
	case backends.OpTypeReduceSum:
		return g.Reduce(kernel.Add, in[0], reducedAxes(o)), true
	case backends.OpTypeReduceMax:
		return g.Reduce(kernel.Max, in[0], reducedAxes(o)), true
	case backends.OpTypeDotGeneral:
		return g.Dot(in[0], o.settings[0].(engine.Axes), in[1], o.settings[1].(engine.Axes)), true
	case backends.OpTypeIdentity, backends.OpTypeReshape, backends.OpTypeConvertDType:
		return g.Reshape(in[0], dims), true
	case backends.OpTypeTranspose:
		return in[0].Transpose(o.ints(0)), true
	case backends.OpTypeBroadcastInDim:
		return in[0].Broadcast(dims, o.ints(1)), true
	case backends.OpTypeSlice:
		for axis, count := range dims {
			in[0] = in[0].Range(axis, o.ints(0)[axis], count, o.ints(2)[axis])
		}
		return in[0], true
	case backends.OpTypeReverse:
		for _, axis := range o.ints(0) {
			in[0] = in[0].Range(axis, dims[axis]-1, dims[axis], -1)
		}
		return in[0], true
	case backends.OpTypeConcatenate:
		return g.Concatenate(dims, o.settings[0].(int), in...), true
	case backends.OpTypePad:
		return lowerPad(g, o, in)
	}
	return engine.Value{}, false
}

// reducedAxes returns those of a reduction, where none means all.
func reducedAxes(o *operation) []int {
	if axes := o.ints(0); len(axes) > 0 {
		return axes
	}
	all := make([]int, o.operands[0].shape.Rank())
	for i := range all {
		all[i] = i
	}
	return all
}

// lowerPad leaves negative padding to compute.
func lowerPad(g *engine.Graph, o *operation, in []engine.Value) (_ engine.Value, ok bool) {
	first, step := make([]int, o.shape.Rank()), slices.Repeat([]int{1}, o.shape.Rank())
	for axis, pad := range o.settings[0].([]backends.PadAxis) {
		if pad.Start < 0 || pad.End < 0 {
			return engine.Value{}, false
		}
		first[axis], step[axis] = pad.Start, pad.Interior+1
	}
	return g.Pad(o.shape.Dimensions, in[0], in[1], first, step), true
}
