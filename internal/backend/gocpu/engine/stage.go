package engine

import (
	"maps"
	"slices"
)

// Sizes in numbers. They assume a second-level cache of about 1 MiB.
const (
	maxPiece   = 16 << 10  // Of a node, in the least that a stage can do at a time.
	maxWeights = 32 << 10  // Of the right factor of a product that goes tile by tile.
	maxTotal   = 32 << 10  // Of a sum across tiles.
	maxShared  = 128 << 10 // Of all the weights and totals that each tile of a stage touches.
)

const (
	maxDelay = 64 // By how many nodes one may be put off, to be computed with its readers.
	lookBack = 32 // How many of the last stages a node may join.
)

// A stage is a set of nodes that are computed together, piece by piece. Each reads the same piece of the
// others. It is alone if it has a call or a large product.
type stage struct {
	nodes  []*node
	alone  bool
	pieces int            // Divides the axis that is cut, in every loop.
	widest int            // The most numbers that a loop touches in an operand that is cut.
	cut    map[*node]bool // The nodes that it reads or writes piece by piece.
	shared map[*node]int  // How many numbers each piece touches of the weights and totals.
	index  int            // In the schedule.
}

func newStage(n *node) *stage {
	s := &stage{nodes: []*node{n}, alone: n.call != nil || n.only(largeProduct) != nil, widest: 1, cut: map[*node]bool{}, shared: map[*node]int{}}
	n.stage = s
	for _, l := range n.loops {
		s.pieces = gcd(s.pieces, l.dims[l.axis])
		for _, a := range l.operands {
			if !l.shared(a) {
				s.widest = max(s.widest, l.touched(a))
			} else if l.kind == product || a.node == n {
				s.shared[a.node] = l.touched(a)
			}
			if l.aligned(a) {
				s.cut[a.node] = true
			}
		}
	}
	return s
}

// feeds reports whether each piece of the reader needs only the same piece of n, and gets it in time.
func (n *node) feeds(reader *node) bool {
	if n.stage.alone || reader.stage.alone || slices.ContainsFunc(n.loops, func(l *loop) bool { return !l.aligned(l.dst()) }) {
		return false
	}
	for _, l := range reader.loops {
		if slices.ContainsFunc(l.sources(), func(a access) bool { return a.node == n && !l.aligned(a) }) {
			return false
		}
	}
	return true
}

// suits reports whether two stages gain from being one: they have data in common, and it would stay in the cache.
func (s *stage) suits(other *stage) bool {
	related := false
	for n := range other.cut {
		related = related || s.cut[n]
	}
	if !related || s.alone || other.alone {
		return false
	}
	shared := 0
	for _, size := range s.shared {
		shared += size
	}
	before := shared
	for n, size := range other.shared {
		if s.shared[n] == 0 {
			shared += size
		}
	}
	piece := max(s.widest, other.widest) / gcd(s.pieces, other.pieces)
	return shared <= max(maxShared, before) && (piece <= maxPiece || s.pieces == other.pieces)
}

func (s *stage) absorb(other *stage) {
	for _, n := range other.nodes {
		n.stage = s
	}
	s.nodes = append(s.nodes, other.nodes...)
	s.pieces, s.widest = gcd(s.pieces, other.pieces), max(s.widest, other.widest)
	maps.Copy(s.cut, other.cut)
	maps.Copy(s.shared, other.shared)
}

// schedule groups the nodes into stages, and orders those much as the nodes were built. That is the
// order in which their builder expects memory to be freed.
func (g *Graph) schedule() (stages []*stage) {
	for _, s := range slices.Backward(g.expressions()) {
		stages = s.join(stages)
	}
	for _, s := range stages {
		slices.SortFunc(s.nodes, func(a, b *node) int { return a.id - b.id })
	}
	return stages
}

// expressions puts each node with its readers, where it can, so that it is not stored for their sake.
// Of each stage, only the first node has readers elsewhere. The stage that is needed last comes first.
func (g *Graph) expressions() (stages []*stage) {
	for _, n := range slices.Backward(g.nodes) {
		if !n.computed() {
			continue
		}
		own := newStage(n)
		if len(n.readers) > 0 {
			s := n.readers[0].stage
			elsewhere := func(reader *node) bool { return reader.stage != s || !n.feeds(reader) }
			if s.nodes[0].id-n.id <= maxDelay && !slices.ContainsFunc(n.readers, elsewhere) && s.suits(own) {
				s.absorb(own)
				continue
			}
		}
		stages = append(stages, own)
	}
	return stages
}

// join adds s to a schedule that holds all that it reads: to a recent stage if one suits, or else as a new one.
func (s *stage) join(stages []*stage) []*stage {
	earliest, after, largest := 0, 0, 0 // The first stage that it may join, and the first that it may precede.
	for _, n := range s.nodes {
		largest = max(largest, n.size)
		for _, source := range n.sources() {
			if from := source.stage; from != nil && from != s {
				earliest, after = max(earliest, from.index), max(after, from.index+1)
				if !source.feeds(n) {
					earliest = max(earliest, from.index+1)
				}
			}
		}
	}
	at := len(stages)
	if largest == 1 && (s.widest == 1 || after == 0) {
		at = after // A scalar, such as a loss's divisor, must not hold the gradient back from the loss's own stage.
	}
	for i := min(at, len(stages)-1); i >= max(earliest, at-lookBack); i-- {
		if stages[i].suits(s) {
			stages[i].absorb(s)
			return stages
		}
	}
	if largest <= maxWeights { // It may be a weight or a scalar that the rest of a recent stage waits for.
		at = max(after, at-lookBack/2)
	}
	stages = slices.Insert(stages, at, s)
	for i := at; i < len(stages); i++ {
		stages[i].index = i
	}
	return stages
}
