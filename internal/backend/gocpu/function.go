package gocpu

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/gomlx/compute"
	cdtypes "github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/notimplemented"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	"github.com/gomlx/gomlx/pkg/core/shapes"
)

// function leaves the fused operations to notimplemented, so that GoMLX decomposes them.
type function struct {
	notimplemented.Function
	f         compute.Function
	parent    backends.Function
	recording *recording // Only for a main function that the engine may run.
}

func wrap(f compute.Function, parent backends.Function) *function {
	// Without an ErrFn, GoMLX logs an error for every fused operation it tries.
	missing := func(op backends.OpType) error { return fmt.Errorf("%s: %w", op, backends.ErrNotImplemented) }
	return &function{Function: notimplemented.Function{ErrFn: missing}, f: f, parent: parent}
}

func inner(f backends.Function) compute.Function { return f.(*function).f }

func (f *function) Name() string              { return f.f.Name() }
func (f *function) Parent() backends.Function { return f.parent }

func (f *function) Closure() (backends.Function, error) {
	c, err := f.f.Closure()
	return wrap(c, f), err
}

func (f *function) Parameter(name string, s shapes.Shape, _ *backends.ShardingSpec) (backends.Value, error) {
	v, err := f.add(backends.OpTypeParameter, nil, nil, func(c compute.Function, _ []compute.Value) (compute.Value, error) {
		return c.Parameter(name, toShape(s), nil)
	})
	if r := f.recording; r != nil && err == nil {
		r.parameters, r.names = append(r.parameters, r.operations[v]), append(r.names, name)
	}
	return v, err
}

func (f *function) Constant(flat any, dims ...int) (backends.Value, error) {
	if numbers := reflect.ValueOf(flat); numbers.Kind() == reflect.Slice && f.recording != nil { // They are only lent.
		flat = reflect.AppendSlice(reflect.Zero(numbers.Type()), numbers).Interface()
	}
	return f.add(backends.OpTypeConstant, nil, []any{flat}, func(c compute.Function, _ []compute.Value) (compute.Value, error) {
		return c.Constant(flat, dims...)
	})
}

func (f *function) Return(out []backends.Value, _ []*backends.ShardingSpec) error {
	if r := f.recording; r != nil {
		r.outputs = r.lookUp(cast[compute.Value](out))
	}
	return f.f.Return(cast[compute.Value](out), nil)
}

func (f *function) Call(g backends.Function, in ...backends.Value) ([]backends.Value, error) {
	return many(f.f.Call(inner(g), cast[compute.Value](in)...))
}

func (f *function) Sort(less backends.Function, axis int, stable bool, in ...backends.Value) ([]backends.Value, error) {
	return many(f.f.Sort(inner(less), axis, stable, cast[compute.Value](in)...))
}

func (f *function) While(cond, body backends.Function, in ...backends.Value) ([]backends.Value, error) {
	return many(f.f.While(inner(cond), inner(body), cast[compute.Value](in)...))
}

func (f *function) If(pred backends.Value, yes, no backends.Function) ([]backends.Value, error) {
	return many(f.f.If(pred, inner(yes), inner(no)))
}

func (f *function) RNGBitGenerator(state backends.Value, s shapes.Shape) (backends.Value, backends.Value, error) {
	return f.f.RNGBitGenerator(state, toShape(s), compute.RNGPhilox)
}

func (f *function) Pad(x, fill backends.Value, axes ...backends.PadAxis) (backends.Value, error) {
	pads := make([]compute.PadAxis, len(axes))
	for i, a := range axes {
		pads[i] = compute.PadAxis(a)
	}
	return f.add(backends.OpTypePad, []backends.Value{x, fill}, []any{slices.Clone(axes)}, func(c compute.Function, in []compute.Value) (compute.Value, error) {
		return c.Pad(in[0], in[1], pads...)
	})
}

func (f *function) ConvertDType(x backends.Value, to dtypes.DType) (backends.Value, error) {
	if err := refuseHalf(to); err != nil {
		return nil, err
	}
	return f.add(backends.OpTypeConvertDType, []backends.Value{x}, nil, func(c compute.Function, in []compute.Value) (compute.Value, error) {
		return c.ConvertDType(in[0], cdtypes.DType(to))
	})
}
