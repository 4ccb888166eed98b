package nn

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/sys/guard"
)

func init() {
	MinConstValueSizeToKeep = 1 << 24 // So that a fingerprint sees the value of every constant.
}

// A Func builds a program's outputs from its inputs.
type Func func(s Scope, inputs []*Node) []*Node

// A Program is a graph for one set of input shapes. One without updates may run concurrently.
type Program struct {
	graph     *Graph
	variables []Variable
	index     map[string]int   // By name, into variables.
	packed    map[string]*Node // The variables that are parts of another, and no parameters.
	updated   []int            // Into variables.
	updates   []*Node
	outputs   []*Node
	compile   func() // Compiles once.
}

// Floats returns the shape of a float32 input.
func Floats(dims ...int) shapes.Shape { return shapes.Make(dtypes.Float32, dims...) }

// Ints returns the shape of an int32 input.
func Ints(dims ...int) shapes.Shape { return shapes.Make(dtypes.Int32, dims...) }

// Build traces f. The program compiles when it first runs.
func Build(b backends.Backend, f Func, inputs ...shapes.Shape) (*Program, error) {
	p := &Program{graph: NewGraph(b, "program"), index: map[string]int{}}
	p.compile = sync.OnceFunc(func() { p.graph.Compile(slices.Concat(p.outputs, p.updates)...) })
	err := guard.Catch(func() {
		nodes := make([]*Node, len(inputs))
		for i, shape := range inputs {
			nodes[i] = Parameter(p.graph, fmt.Sprint("input/", i), shape)
		}
		p.outputs = f(Scope{p: p}, nodes)
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Fingerprint identifies what f computes: every operation, constant, shape and initial distribution,
// and whether this process rounds its products to bfloat16.
func Fingerprint(f Func, inputs ...shapes.Shape) (string, error) {
	b, err := backend.Reference()
	if err != nil {
		return "", err
	}
	p, err := Build(b, f, inputs...)
	if err != nil {
		return "", err
	}
	defer p.Close()
	h := sha256.New()
	for _, node := range p.graph.Nodes() {
		_, _ = fmt.Fprintln(h, node)
	}
	for _, v := range p.variables {
		_, _ = fmt.Fprintln(h, v.Name, v.Mean, v.SD, v.Role)
	}
	for _, node := range slices.Concat(p.outputs, p.updates) {
		_, _ = fmt.Fprintln(h, node.Id())
	}
	code := hex.EncodeToString(h.Sum(nil)[:12])
	if backend.RoundsProducts() {
		code += "+bfloat16"
	}
	return code, nil
}

// Variables returns the variables that the program reads.
func (p *Program) Variables() []Variable { return p.variables }

// Compile compiles the program now, unless it has been.
func (p *Program) Compile() error { return guard.Catch(p.compile) }

// PeakBytes estimates the memory of a run: the inputs and variables, and the most other values that
// are alive at once if operations run in the order they were built.
func (p *Program) PeakBytes() float64 {
	needed := map[*Node]bool{}
	var alive, fixed, peak float64
	need := func(n *Node) {
		if needed[n] {
			return
		}
		needed[n] = true
		if bytes := bytesOf(n); n.Type() == NodeTypeParameter {
			fixed += bytes
		} else {
			alive += bytes
		}
	}
	for _, n := range slices.Concat(p.outputs, p.updates) {
		need(n)
	}
	for _, n := range slices.Backward(p.graph.Nodes()) {
		if !needed[n] || n.Type() == NodeTypeParameter {
			continue
		}
		for _, input := range n.Inputs() {
			need(input)
		}
		peak = max(peak, alive)
		alive -= bytesOf(n)
	}
	return fixed + peak
}

// bytesOf returns the size of a node's value. One with several outputs has none of its own.
func bytesOf(n *Node) float64 {
	if !n.Shape().Ok() {
		return 0
	}
	return float64(n.Shape().Memory())
}

// Close frees the program.
func (p *Program) Close() { p.graph.Finalize() }

// Run computes the outputs, which must be float32, and applies the updates to the state. It frees the inputs.
func (p *Program) Run(state *State, inputs ...*tensors.Tensor) (outputs [][]float32, err error) {
	args := make([]any, 0, len(inputs)+len(p.variables))
	for _, t := range inputs {
		args = append(args, t)
	}
	for _, v := range p.variables {
		if p.packed[v.Name] != nil {
			continue
		}
		t, err := state.get(v)
		if err != nil {
			return nil, err
		}
		// Graph.Run would move it too, but looks at it outside its lock, while another run may be moving it.
		if err := t.MaterializeOnDevice(p.graph.Backend(), true, 0); err != nil {
			return nil, err
		}
		args = append(args, t)
	}
	err = guard.Catch(func() {
		p.compile()
		results := p.graph.Run(args...)
		for k, i := range p.updated {
			state.replace(p.variables[i].Name, results[len(p.outputs)+k])
		}
		for _, t := range results[:len(p.outputs)] {
			outputs = append(outputs, tensors.MustCopyFlatData[float32](t))
			t.MustFinalizeAll()
		}
		for _, t := range inputs {
			t.MustFinalizeAll()
		}
	})
	return outputs, err
}
