package engine

import (
	"math/bits"
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

const (
	tileSize = 2 << 10 // Of a stage's widest operand, so that a few fit in the first-level cache.
	// These are the fewest rows in a tile. Weights are read, and totals written, once for each.
	productRows   = 48
	transposeRows = 16
)

// A tiling cuts a stage's pieces into tiles of equal size, but for the last, and shares those among parts.
type tiling struct {
	pieces, tile, parts int
}

// A total is a node that every tile adds to. If there are several parts, each has a copy.
type total struct {
	op           kernel.Op
	size, stride int
	copies, sum  place
}

func newTiling(s *stage) tiling {
	tile, multiple := max(tileSize*s.pieces/s.widest, 1), line
	cycles, totals := 0, 0
	for _, n := range s.nodes {
		for _, l := range n.loops {
			rows, fromLast := l.dims[l.axis]/s.pieces, len(l.dims)-1-l.axis
			if l.kind == product && fromLast <= 2 {
				tile, multiple = max(tile, ceilDiv(productRows, rows)), productRows
			} else if l.kind == moving && fromLast <= 1 && l.operands[1].strides[len(l.dims)-1] > 1 {
				tile = max(tile, ceilDiv(transposeRows, rows))
			}
			if cycles += l.cycles(); l.shared(l.dst()) {
				totals += n.size
			}
		}
	}
	if tile > multiple {
		tile -= tile % multiple
	}
	parts := min(cycles/minPart, maxParts)
	if totals > 0 { // Their copies should cost little beside the rest.
		parts = min(parts, max(cycles/(24*totals), 2))
	}
	parts = 1 << (bits.Len(uint(max(parts, 1))) - 1) // A power of two suits most numbers of cores.
	return tiling{s.pieces, min(tile, s.pieces), min(parts, ceilDiv(s.pieces, tile))}
}

// addTiled adds the step that takes each tile through all of a stage's loops.
func (c *compiler) addTiled(s *stage) {
	t := newTiling(s)
	c.placeScratch(s, t)
	var instructions []instruction
	var totals []total
	for _, n := range s.nodes {
		for _, l := range n.loops {
			in := newInstruction(c.kernels, l, t.pieces)
			if l.shared(l.dst()) {
				sum := total{l.op, n.size, roundUp(n.size, line), n.place, n.place}
				if t.parts > 1 {
					sum.copies = c.arena.take(t.parts * sum.stride)
				}
				in.operands[0].place, in.operands[0].perPart = sum.copies, sum.stride
				totals = append(totals, sum)
			}
			instructions = append(instructions, in)
		}
	}
	tiles, streams := ceilDiv(t.pieces, t.tile), s.streams(t)
	burst := s.burst(streams, t)
	c.steps = append(c.steps, step{t.parts, func(w *worker, part int) {
		for _, sum := range totals {
			sum.reset(w, part)
		}
		for i := part * tiles / t.parts; i < (part+1)*tiles/t.parts; i++ {
			first := i * t.tile
			w.expect(streams, first+t.tile, min(t.tile, t.pieces-first-t.tile))
			for k := range instructions {
				w.ahead.Fetch(burst)
				instructions[k].run(w, part, first, min(t.tile, t.pieces-first))
			}
		}
	}})
	if t.parts > 1 && totals != nil {
		c.addTotals(totals, t.parts)
	}
}

// placeScratch finds room for one tile of each node that only its own stage reads.
func (c *compiler) placeScratch(s *stage, t tiling) {
	scratch := layout{block: scratchBlock}
	size := func(n *node) int { return n.size / t.pieces * t.tile }
	for _, n := range s.nodes {
		var dying []*node
		for _, source := range n.sources() {
			if source.local() && source.readers[0] == n && !slices.Contains(dying, source) { // The last reader is listed first.
				dying = append(dying, source)
			}
		}
		if n.local() {
			if i := slices.IndexFunc(dying, n.canOverwrite); i >= 0 {
				n.place = dying[i].place
				dying = slices.Delete(dying, i, i+1)
			} else {
				n.place = scratch.take(size(n))
			}
		}
		for _, source := range dying {
			scratch.release(source.place, size(source))
		}
	}
	c.scratchSize = max(c.scratchSize, scratch.size)
}

// local reports whether a node has no place beyond its stage's scratch.
func (n *node) local() bool { return n.place.block == scratchBlock }

// canOverwrite reports whether n reads each element of a source just before it writes that of its own.
func (n *node) canOverwrite(source *node) bool {
	l := n.only(mapping)
	return l != nil && source.size == n.size && !slices.ContainsFunc(l.sources(), func(a access) bool {
		return a.node == source && !slices.Equal(a.strides, l.dst().strides)
	})
}

func (t total) reset(w *worker, part int) {
	numbers := kernel.Floats(w.address(t.copies.plus(part*t.stride)), t.size)
	if start := identity(t.op); start == 0 {
		clear(numbers)
	} else {
		for i := range numbers {
			numbers[i] = start
		}
	}
}

// addTotals adds the step that folds the copies of each total, in order. A part takes some of the columns.
func (c *compiler) addTotals(totals []total, copies int) {
	numbers := 0
	for _, t := range totals {
		numbers += copies * t.size
		c.arena.release(t.copies, copies*t.stride)
	}
	kernels, parts := c.kernels, max(min(numbers/minPart, c.cores), 1)
	c.steps = append(c.steps, step{parts, func(w *worker, part int) {
		for _, t := range totals {
			width := roundUp(ceilDiv(t.size, parts), line)
			if from := part * width; from < t.size {
				fold, cols := kernels.Map(t.op, kernel.Vectors), min(width, t.size-from)
				sum, first := w.address(t.sum.plus(from)), t.copies.plus(from)
				copy(kernel.Floats(sum, cols), kernel.Floats(w.address(first), cols))
				fold(sum, sum, w.address(first.plus(t.stride)), copies-1, cols, 0, 0, kernel.Word*t.stride)
			}
		}
	}})
}
