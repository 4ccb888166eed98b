package gocpu

import (
	"slices"

	"github.com/gomlx/compute"
	cdtypes "github.com/gomlx/compute/dtypes"
	cshapes "github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/backends"
)

// An operation is a node of a graph, kept so that it can be given to the engine, or to compute again.
type operation struct {
	kind     backends.OpType
	operands []*operation
	settings []any // The other arguments, in order.
	shape    cshapes.Shape
	build    buildFunc
}

// A buildFunc adds an operation to one of compute's functions.
type buildFunc func(c compute.Function, in []compute.Value) (compute.Value, error)

func (o *operation) isFloat32() bool { return o.shape.DType == cdtypes.Float32 }

// ints returns the i-th setting, which is a list.
func (o *operation) ints(i int) []int { return o.settings[i].([]int) }

// through returns the operation that o comes from by those of these kinds, which take one operand.
func through(o *operation, kinds ...backends.OpType) *operation {
	for slices.Contains(kinds, o.kind) {
		o = o.operands[0]
	}
	return o
}

// A recording is a program's main function, but for control flow and operations with several results.
type recording struct {
	operations map[compute.Value]*operation
	order      []*operation
	parameters []*operation
	names      []string
	outputs    []*operation // Nil where one needs what was not recorded.
}

// add builds an operation in compute, which checks it, infers its shape and finds duplicates. It also records it.
func (f *function) add(kind backends.OpType, operands []backends.Value, settings []any, build buildFunc) (backends.Value, error) {
	in := cast[compute.Value](operands)
	v, err := build(f.f, in)
	r := f.recording
	if err != nil || r == nil || r.operations[v] != nil {
		return v, err
	}
	o := &operation{kind: kind, operands: r.lookUp(in), settings: settings, build: build}
	if o.shape, err = f.f.Shape(v); err == nil && !slices.Contains(o.operands, nil) {
		r.operations[v], r.order = o, append(r.order, o)
	}
	return v, err
}

func (r *recording) lookUp(values []compute.Value) []*operation {
	operations := make([]*operation, len(values))
	for i, v := range values {
		operations[i] = r.operations[v]
	}
	return operations
}

// needed returns the operations that the outputs depend on, in order.
func (r *recording) needed() []*operation {
	needed := map[*operation]bool{}
	for _, o := range r.outputs {
		needed[o] = true
	}
	for _, o := range slices.Backward(r.order) {
		if needed[o] {
			for _, operand := range o.operands {
				needed[operand] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(r.order), func(o *operation) bool { return !needed[o] })
}

// suitsEngine reports whether the program gives float32, and computes in no other type of real number.
func (r *recording) suitsEngine() bool {
	if len(r.outputs) == 0 || slices.ContainsFunc(r.outputs, func(o *operation) bool { return o == nil || !o.isFloat32() }) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(r.needed(), r.parameters), func(o *operation) bool {
		return o.shape.Size() == 0 || o.shape.DType.IsFloat() && !o.isFloat32()
	})
}
