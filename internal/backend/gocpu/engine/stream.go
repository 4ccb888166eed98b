package engine

import (
	"slices"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// A stream is a node in memory that a stage passes over from end to end.
type stream struct {
	place
	perPiece int
}

// streams returns those that the stage should fetch a tile ahead: what it reads, then what it writes.
func (s *stage) streams(t tiling) []stream {
	const least, cached = 256, 64 << 10 // Numbers in a tile, and in a node.
	var read, written []stream
	seen := map[*node]bool{}
	for _, n := range s.nodes {
		for _, l := range n.loops {
			for _, a := range l.operands {
				piece := a.node.size / t.pieces
				if seen[a.node] || a.node.local() || !l.aligned(a) || l.touched(a) < a.node.size || a.node.size < cached || piece*t.tile < least {
					continue
				}
				if seen[a.node] = true; a.node == n {
					written = append(written, stream{a.node.place, piece})
				} else {
					read = append(read, stream{a.node.place, piece})
				}
			}
		}
	}
	return append(read, written...)
}

// burst returns how many lines of the streams to fetch before each loop of a tile. A stage's products do it as they go.
func (s *stage) burst(streams []stream, t tiling) int {
	if slices.ContainsFunc(s.nodes, func(n *node) bool { return n.only(product) != nil }) {
		return 0
	}
	numbers, loops := 0, 0
	for _, stream := range streams {
		numbers += stream.perPiece * t.tile
	}
	for _, n := range s.nodes {
		loops += len(n.loops)
	}
	return ceilDiv(numbers, line*loops)
}

// expect tells the worker to fetch count pieces of the streams, from the first on.
func (w *worker) expect(streams []stream, first, count int) {
	w.spans = w.spans[:0]
	for i := 0; i < len(streams) && count > 0; i++ {
		s := streams[i]
		w.spans = append(w.spans, kernel.Span{Data: w.address(s.plus(first * s.perPiece)), Lines: ceilDiv(count*s.perPiece, line), Stride: kernel.Line})
	}
	w.ahead = w.spans
}

// expectPanel tells its products to fetch m [rows, cols], whose columns are adjacent, a column of lines at a time.
func (w *worker) expectPanel(m kernel.Matrix, rows, cols int) {
	w.spans = w.spans[:0]
	for j := 0; j < cols; j += line {
		w.spans = append(w.spans, kernel.Span{Data: m.From(0, j).Data, Lines: rows, Stride: m.Row})
	}
	w.ahead = w.spans
}
