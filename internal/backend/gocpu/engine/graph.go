package engine

import (
	"math"
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// A Graph collects operations. It trusts that their shapes agree, and that no size is 0.
type Graph struct {
	nodes   []*node // Each after those that it reads.
	inputs  []*node
	scalars map[uint32]*node // By their bits.
	copies  map[string]*node // By the view that they copy.
}

// NewGraph returns an empty graph.
func NewGraph() *Graph { return &Graph{scalars: map[uint32]*node{}, copies: map[string]*node{}} }

// A node is an array. One that is neither an input nor a constant has loops or a call.
type node struct {
	id, size int
	constant []float32
	loops    []*loop
	call     *call

	// Compile sets the rest.
	readers []*node
	output  bool
	stage   *stage
	place   place
}

// A call leaves a node to the program's caller.
type call struct {
	id   int
	args []*node
}

func (n *node) computed() bool { return n.loops != nil || n.call != nil }

// sources returns the nodes that n reads, once for each time that it does.
func (n *node) sources() (nodes []*node) {
	if n.call != nil {
		return n.call.args
	}
	for _, l := range n.loops {
		for _, a := range l.sources() {
			nodes = append(nodes, a.node)
		}
	}
	return nodes
}

// array returns the whole of a new node, in row-major order.
func (g *Graph) array(dims []int) Value {
	n := &node{id: len(g.nodes), size: volume(dims)}
	g.nodes = append(g.nodes, n)
	return n.shaped(dims)
}

// Input returns the program's next input.
func (g *Graph) Input(dims []int) Value {
	v := g.array(dims)
	g.inputs = append(g.inputs, v.node)
	return v
}

// Constant returns the numbers, which must not change before Compile.
func (g *Graph) Constant(numbers []float32, dims []int) Value {
	v := g.array(dims)
	v.node.constant = numbers
	return v
}

// Scalar returns a constant without axes.
func (g *Graph) Scalar(x float32) Value {
	bits := math.Float32bits(x)
	if g.scalars[bits] == nil {
		g.scalars[bits] = g.Constant([]float32{x}, nil).node
	}
	return g.scalars[bits].shaped(nil)
}

// Call returns what the [Callee] of a run makes of the arguments under this id.
func (g *Graph) Call(id int, dims []int, args ...Value) Value {
	c := &call{id: id}
	for _, a := range args {
		c.args = append(c.args, g.whole(a).node)
	}
	v := g.array(dims)
	v.node.call = c
	return v
}

// Map applies op to one operand or two, element by element. Scalars and axes of size 1 are broadcast.
func (g *Graph) Map(op kernel.Op, dims []int, operands ...Value) Value {
	operands = slices.Clone(operands)
	distinct := slices.Clone(dims) // An axis along which no operand varies is computed once.
	for i, v := range operands {
		operands[i] = v.Broadcast(dims, upTo(len(v.dims)))
	}
	for axis := range dims {
		if !slices.ContainsFunc(operands, func(v Value) bool { return v.strides[axis] != 0 }) {
			distinct[axis] = 1
		}
	}
	for i, v := range operands {
		if v.dims = distinct; v.innerStride() != 0 && v.innerStride() != 1 {
			v = g.copyDistinct(v)
		}
		operands[i] = v
	}
	result := g.array(distinct)
	result.node.loops = []*loop{newLoop(mapping, op, distinct, append([]Value{result}, operands...)...)}
	return result.Broadcast(dims, upTo(len(dims)))
}

func volume(dims []int) int {
	n := 1
	for _, d := range dims {
		n *= d
	}
	return n
}

func upTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
