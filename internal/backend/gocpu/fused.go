package gocpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/shapes"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/engine"
)

// errUnsuited means that compute should run the whole program.
var errUnsuited = errors.New("the program does not suit the engine")

// fused is a program that the engine runs.
type fused struct {
	program *engine.Program
	islands []*island
	names   []string
	inputs  []shapes.Shape
	floats  []int // The inputs that the engine reads.
	outputs []shapes.Shape
	shelves []*shelf // By output.
}

func (b *backend) fuse(r *recording) (_ *fused, err error) {
	if r == nil || !r.suitsEngine() {
		return nil, errUnsuited
	}
	f, g := &fused{names: r.names}, engine.NewGraph()
	defer func() {
		if err != nil {
			f.Finalize()
		}
	}()
	values := map[*operation]engine.Value{}
	valuesOf := func(operations []*operation) (in []engine.Value) {
		for _, o := range operations {
			in = append(in, values[o])
		}
		return in
	}
	for i, p := range r.parameters {
		if f.inputs = append(f.inputs, fromShape(p.shape)); p.isFloat32() {
			values[p], f.floats = g.Input(p.shape.Dimensions), append(f.floats, i)
		}
	}
	repeated := 0 // Islands share no work, so a long chain of integers could be computed many times.
	for _, o := range r.needed() {
		if !o.isFloat32() || o.kind == backends.OpTypeParameter {
			continue
		}
		if !slices.ContainsFunc(o.operands, func(operand *operation) bool { return !operand.isFloat32() }) {
			if v, ok := lowerRelu(g, o, values); ok {
				values[o] = v
				continue
			}
			if v, ok := lower(g, o, valuesOf(o.operands)); ok {
				values[o] = v
				continue
			}
		}
		is, err := b.newIsland(r, o)
		if err != nil {
			return nil, err
		}
		values[o], f.islands = g.Call(len(f.islands), o.shape.Dimensions, valuesOf(is.args)...), append(f.islands, is)
		if repeated += is.size; repeated > 8*len(r.order) {
			return nil, errUnsuited
		}
	}
	for _, o := range r.outputs {
		f.outputs, f.shelves = append(f.outputs, fromShape(o.shape)), append(f.shelves, b.shelf(o.shape))
	}
	f.program, err = g.Compile(b.kernels, b.cores(), valuesOf(r.outputs)...)
	return f, err
}

func (f *fused) Inputs() ([]string, []shapes.Shape) { return f.names, f.inputs }
func (f *fused) Outputs() []shapes.Shape            { return f.outputs }

func (f *fused) Finalize() {
	for _, is := range f.islands {
		is.program.Finalize()
	}
}

func (f *fused) Execute(in []backends.Buffer, donate []bool, _ backends.DeviceNum) (out []backends.Buffer, err error) {
	defer func() {
		for i, donated := range donate[:min(len(donate), len(in))] {
			if donated {
				err = errors.Join(err, in[i].(compute.Buffer).Finalize())
			}
		}
	}()
	if len(in) != len(f.inputs) {
		return nil, fmt.Errorf("the program got %d inputs, want %d", len(in), len(f.inputs))
	}
	parameters := unwrap(in)
	inputs, outputs := make([][]float32, len(f.floats)), make([][]float32, len(f.shelves))
	for k, i := range f.floats {
		data, err := parameters[i].Data()
		if err != nil {
			return nil, err
		}
		inputs[k], _ = data.([]float32) // Run refuses another type for its size.
	}
	for i, shelf := range f.shelves {
		s, err := shelf.take()
		if err != nil {
			return nil, err
		}
		outputs[i], out = s.numbers, append(out, &lent{s.buffer, s})
	}
	err = f.program.Run(inputs, outputs, func(id int, args [][]float32, result []float32) error {
		return f.islands[id].run(parameters, args, result)
	})
	if err != nil {
		return nil, err
	}
	return out, nil
}
