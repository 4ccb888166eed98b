package engine

import (
	"fmt"
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// A compiler turns stages into steps, in order.
type compiler struct {
	*Program
	kernels *kernel.Set
	arena   layout
}

// Compile returns a program that computes the outputs on at most that many cores. It uses the graph up.
func (g *Graph) Compile(kernels *kernel.Set, cores int, outputs ...Value) (*Program, error) {
	c := &compiler{&Program{cores: min(cores, maxParts)}, kernels, layout{block: arenaBlock}}
	buffers := slices.Clone(g.inputs)
	for _, v := range outputs {
		if !v.isWhole() || !v.node.computed() || v.node.output {
			v = g.copied(v)
		}
		v.node.output, buffers = true, append(buffers, v.node)
	}
	for i, n := range buffers {
		n.place, c.sizes = place{block: firstBuffer + i}, append(c.sizes, n.size)
	}
	g.prune()
	for _, n := range g.nodes {
		n.absorbProduct()
	}
	g.prune()
	if err := g.checkBounds(); err != nil {
		return nil, err
	}
	c.placeConstants(g.nodes)
	c.addStages(g.schedule())
	c.arenaSize, c.scratchSize = c.arena.size, roundUp(c.scratchSize, line)
	return c.Program, nil
}

// checkBounds makes sure that no loop leaves its arrays, since no kernel does.
func (g *Graph) checkBounds() error {
	for _, n := range g.nodes {
		for _, l := range n.loops {
			for _, a := range l.operands {
				if low, high := l.extent(a, -1); low < 0 || high >= a.node.size {
					return fmt.Errorf("a loop over %v reaches elements %d to %d of %d", l.dims, low, high, a.node.size)
				}
			}
		}
	}
	return nil
}

func (c *compiler) placeConstants(nodes []*node) {
	constants := layout{block: constantBlock}
	for _, n := range nodes {
		if n.constant != nil {
			n.place = constants.take(n.size)
		}
	}
	c.constants = aligned(constants.size)
	for _, n := range nodes {
		if n.constant != nil {
			copy(c.constants[n.place.offset:], n.constant)
		}
	}
}

// addStages gives each node that a later stage reads a place in the arena, until the last of those is done.
func (c *compiler) addStages(stages []*stage) {
	expiring := make([][]*node, len(stages))
	for _, s := range stages {
		for _, n := range s.nodes {
			last := s.index
			for _, reader := range n.readers {
				last = max(last, reader.stage.index)
			}
			if last > s.index && !n.output {
				n.place, expiring[last] = c.arena.take(n.size), append(expiring[last], n)
			}
		}
		switch n := s.nodes[0]; {
		case n.call != nil:
			c.addCall(n)
		case s.alone:
			c.addLargeProduct(n.loops[0])
		default:
			c.addTiled(s)
		}
		for _, n := range expiring[s.index] {
			c.arena.release(n.place, n.size)
		}
	}
}

func (c *compiler) addCall(n *node) {
	id, size, result := n.call.id, n.size, n.place
	var places []place
	var sizes []int
	for _, arg := range n.call.args {
		places, sizes = append(places, arg.place), append(sizes, arg.size)
	}
	c.steps = append(c.steps, step{parts: 1, do: func(w *worker, _ int) {
		args := make([][]float32, len(places))
		for i, p := range places {
			args[i] = kernel.Floats(w.address(p), sizes[i])
		}
		w.err = w.callee(id, args, kernel.Floats(w.address(result), size))
	}})
}
