package gocpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/backends"
)

// An island is an operation that the engine lacks, as a program of compute's. It includes the integers
// and booleans that lead to it, so the engine sees none.
type island struct {
	program compute.Executable
	inputs  []islandInput
	args    []*operation // Those that the engine supplies.
	size    int          // In operations.
}

// An islandInput is a parameter of the whole program, which is not copied, or else the next argument.
type islandInput struct {
	parameter int
	shelf     *shelf // For an argument's copy.
}

func (b *backend) newIsland(r *recording, root *operation) (_ *island, err error) {
	is, builder := &island{}, b.Backend.Builder(root.kind.String())
	built := map[*operation]compute.Value{}
	var build func(o *operation) compute.Value
	build = func(o *operation) compute.Value {
		if built[o] != nil || err != nil {
			return built[o]
		}
		var failed error
		if o.kind != backends.OpTypeParameter && (o == root || !o.isFloat32() || needsNoWork(o)) {
			in := make([]compute.Value, len(o.operands))
			for i, operand := range o.operands {
				in[i] = build(operand)
			}
			built[o], failed = o.build(builder.Main(), in)
		} else {
			input := islandInput{parameter: slices.Index(r.parameters, o)}
			if input.parameter < 0 {
				input.shelf, is.args = b.shelf(o.shape), append(is.args, o)
			}
			is.inputs = append(is.inputs, input)
			built[o], failed = builder.Main().Parameter(fmt.Sprint("input", len(is.inputs)), o.shape, nil)
		}
		err = cmp.Or(err, failed)
		return built[o]
	}
	if result := build(root); err == nil {
		err = builder.Main().Return([]compute.Value{result}, nil)
	}
	if err == nil {
		is.program, err = builder.Compile()
	}
	is.size = len(built)
	return is, err
}

// needsNoWork reports whether o is a constant or a parameter, in whatever shape.
func needsNoWork(o *operation) bool {
	o = through(o, backends.OpTypeReshape, backends.OpTypeIdentity)
	return o.kind == backends.OpTypeConstant || o.kind == backends.OpTypeParameter
}

func (is *island) run(parameters []compute.Buffer, args [][]float32, result []float32) error {
	inputs := make([]compute.Buffer, len(is.inputs))
	for i, input := range is.inputs {
		if input.shelf == nil {
			inputs[i] = parameters[input.parameter]
			continue
		}
		s, err := input.shelf.take()
		if err != nil {
			return err
		}
		defer s.putBack()
		copy(s.numbers, args[0])
		inputs[i], args = s.buffer, args[1:]
	}
	outputs, err := is.program.Execute(inputs, nil, 0)
	if err != nil {
		return err
	}
	return cmp.Or(outputs[0].ToFlatData(result), outputs[0].Finalize())
}
