package engine

import (
	"slices"
	"unsafe"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

const (
	maxDepth = 256       // How much of k a large product takes at a time.
	maxPanel = 16 << 10  // The numbers of b that it copies side by side, if a block is wider than the least.
	maxLeft  = 256 << 10 // The numbers of a that pass over that copy.
)

// A blocking cuts a product's result into blocks of rows × cols. It changes no bit of the result.
type blocking struct {
	m, n, k           int
	rows, cols, depth int
	paired            bool // The factors are rounded to bfloat16, and each term of a depth's first half shares a word with one of its second.
}

func newBlocking(batch, m, n, k, panel, cores int) blocking {
	even := func(size, most int) int { return ceilDiv(size, ceilDiv(size, most)) }
	b := blocking{m: m, n: n, k: k, depth: even(k, maxDepth)}
	b.cols = max(min(maxPanel/b.depth, batch*n/(4*cores))/panel, 1) * panel
	columns, bands := batch*ceilDiv(n, b.cols), ceilDiv(m*b.depth, maxLeft)
	for blocks := bands * columns; blocks%cores != 0 && blocks < 4*cores && m >= (bands+1)*productRows; blocks += columns {
		bands++
	}
	b.rows = roundUp(ceilDiv(m, bands), productRows/4)
	return b
}

// addLargeProduct adds the step whose parts each compute some blocks of a product.
func (c *compiler) addLargeProduct(l *loop) {
	batch, sizes := l.dims[:len(l.dims)-3], l.dims[len(l.dims)-3:]
	b := newBlocking(volume(batch), sizes[0], sizes[1], sizes[2], c.kernels.Panel(), c.cores)
	var operands []operand
	for _, a := range l.operands {
		operands = append(operands, operand{place: a.node.place.plus(a.offset), strides: a.strides})
	}
	var strides [4]kernel.Matrix
	strides[0], strides[1], strides[2], strides[3] = l.factors()
	if left := strides[1]; c.kernels.Paired != nil && b.k%2 == 0 && (left.Row == kernel.Word || left.Col == kernel.Word) {
		b.paired, b.depth = true, roundUp(b.depth, 2)
		c.scratchSize = max(c.scratchSize, b.depth*(b.cols+productRows))
	}
	c.scratchSize = max(c.scratchSize, b.depth*b.cols)

	across, down := ceilDiv(b.n, b.cols), ceilDiv(b.m, b.rows)
	blocks := volume(batch) * down * across
	kernels, parts := c.kernels, max(min(blocks, maxParts, l.cycles()/minPart), 1)
	c.steps = append(c.steps, step{parts, func(w *worker, part int) {
		for block := part * blocks / parts; block < (part+1)*blocks/parts; block++ {
			matrices := strides
			for i, o := range operands {
				index := block / across / down
				for axis, d := range slices.Backward(batch) {
					o.offset, index = o.offset+index%d*o.strides[axis], index/d
				}
				matrices[i].Data = w.address(o.place)
			}
			b.multiply(kernels, w, &matrices, block/across%down*b.rows, block%across*b.cols)
		}
	}})
}

// multiply computes the block at (i, j) of c = start + a b, where matrices are c, a, b and start.
func (b blocking) multiply(kernels *kernel.Set, w *worker, matrices *[4]kernel.Matrix, i, j int) {
	rows, cols := min(b.rows, b.m-i), min(b.cols, b.n-j)
	c, start := matrices[0].From(i, j), matrices[3].From(i, j)
	panel := kernel.Matrix{Data: w.blocks[scratchBlock], Row: kernel.Word * b.cols, Col: kernel.Word}
	for p := 0; p < b.k; p += b.depth {
		depth, a := min(b.depth, b.k-p), matrices[1].From(i, p)
		product, right := kernels, matrices[2].From(p, j)
		if right.Col != kernel.Word || !b.paired && rows > productRows { // Fewer rows do not repay the copy.
			kernels.Move(panel, right, depth, cols)
			right = panel
		}
		if b.paired {
			product, depth = kernels.Paired, depth/2
			kernels.Pair(panel.Data, right.Data, right.From(depth, 0).Data, depth, cols, panel.Row, right.Row, right.Row)
			right = panel
		}
		b.expectNext(w, matrices[2], p, j)
		for band := 0; band < rows; band += productRows {
			left, height := a.From(band, 0), min(productRows, rows-band)
			if b.paired {
				left = pairColumns(kernels, panel.From(b.depth, 0).Data, left, height, depth)
			}
			for r := 0; r < height; {
				count := height - r
				if len(w.ahead) > 0 {
					count = min(count, kernel.StripRows) // It takes a step for each line of a span.
				}
				product.Multiply(c.From(band+r, 0), left.From(r, 0), right, start.From(band+r, 0), count, cols, depth, &w.ahead)
				r += count
			}
		}
		start = c
	}
}

// pairColumns writes a [rows, 2 × half] as pairs [rows, half], with the same axis adjacent.
func pairColumns(kernels *kernel.Set, to unsafe.Pointer, a kernel.Matrix, rows, half int) kernel.Matrix {
	if a.Col == kernel.Word {
		kernels.Pair(to, a.Data, a.From(0, half).Data, rows, half, kernel.Word*half, a.Row, a.Row)
		return kernel.Matrix{Data: to, Row: kernel.Word * half, Col: kernel.Word}
	}
	kernels.Pair(to, a.Data, a.From(0, half).Data, half, rows, kernel.Word*rows, a.Col, a.Col)
	return kernel.Matrix{Data: to, Row: kernel.Word, Col: kernel.Word * rows}
}

// expectNext has the worker fetch the panel of the right factor that follows the one at (p, j).
// The processor would not, since a panel's rows are short and far apart.
func (b blocking) expectNext(w *worker, right kernel.Matrix, p, j int) {
	if p += b.depth; p >= b.k {
		p, j = 0, j+b.cols
	}
	if w.ahead = nil; j < b.n && right.Col == kernel.Word {
		w.expectPanel(right.From(p, j), min(b.depth, b.k-p), min(b.cols, b.n-j))
	}
}
