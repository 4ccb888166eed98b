package engine

import (
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// prune drops the nodes that no output needs, and lists the readers of the rest.
func (g *Graph) prune() {
	for _, n := range g.nodes {
		n.readers = nil
	}
	needed := func(n *node) bool { return n.output || n.readers != nil }
	for _, n := range slices.Backward(g.nodes) {
		if needed(n) {
			for _, source := range n.sources() {
				source.readers = append(source.readers, n)
			}
		}
	}
	g.nodes = slices.DeleteFunc(g.nodes, func(n *node) bool { return !needed(n) })
	for i, n := range g.nodes {
		n.id = i
	}
}

// only returns n's one loop if that is of this kind, and otherwise nil.
func (n *node) only(kinds ...kind) *loop {
	if len(n.loops) == 1 && slices.Contains(kinds, n.loops[0].kind) {
		return n.loops[0]
	}
	return nil
}

// absorbProduct turns y + a b into a product that starts from y, if nothing else reads a b.
func (n *node) absorbProduct() {
	sum := n.only(mapping)
	if sum == nil || sum.op != kernel.Add {
		return
	}
	terms := []Value{{sum.operands[1], sum.dims}, {sum.operands[2], sum.dims}}
	for i, term := range terms {
		p, other := term.node.only(product, largeProduct), terms[1-i]
		if p == nil || len(p.operands) > 3 || p.shared(p.dst()) || !term.isWhole() || len(term.node.readers) > 1 || term.node.output {
			continue
		}
		if other.node.computed() && other.node.id > term.node.id+maxDelay {
			continue // Its factors would have to stay alive.
		}
		stored := p.dims[:len(p.dims)-1]
		if start, ok := other.reshaped(stored); ok && (stored[len(stored)-1] == 1 || start.innerStride() == 1) {
			fused := *p
			fused.operands = append(slices.Clone(p.operands), access{start.node, start.offset, append(start.strides, 0)})
			fused.operands[0].node = n
			n.loops = []*loop{&fused}
			return
		}
	}
}
