package gocpu

import (
	"fmt"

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
	f      compute.Function
	parent backends.Function
}

func wrap(f compute.Function, parent backends.Function) *function {
	// Without an ErrFn, GoMLX logs an error for every fused operation it tries.
	missing := func(op backends.OpType) error { return fmt.Errorf("%s: %w", op, backends.ErrNotImplemented) }
	return &function{notimplemented.Function{ErrFn: missing}, f, parent}
}

func inner(f backends.Function) compute.Function { return f.(*function).f }

func (f *function) Name() string              { return f.f.Name() }
func (f *function) Parent() backends.Function { return f.parent }

func (f *function) Closure() (backends.Function, error) {
	c, err := f.f.Closure()
	return wrap(c, f), err
}

func (f *function) Parameter(name string, s shapes.Shape, _ *backends.ShardingSpec) (backends.Value, error) {
	return f.f.Parameter(name, toShape(s), nil)
}

func (f *function) Constant(flat any, dims ...int) (backends.Value, error) {
	return f.f.Constant(flat, dims...)
}

func (f *function) Return(out []backends.Value, _ []*backends.ShardingSpec) error {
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
	return f.f.Pad(x, fill, pads...)
}

func (f *function) ConvertDType(x backends.Value, to dtypes.DType) (backends.Value, error) {
	if err := refuseHalf(to); err != nil {
		return nil, err
	}
	return f.f.ConvertDType(x, cdtypes.DType(to))
}
