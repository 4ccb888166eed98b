package physics

import (
	"slices"

	"github.com/goursat-lab/goursat/reconstruct/physics/internal/band"
)

// A block gathers weighted rows of the Jacobian that share the coefficients of one cell.
type block struct {
	*assembly
	jacobian, right []float64 // [depth, stride] and [depth, wide].
	depth           int
	stride, wide    int
	indices, starts []int // Of the coefficients, and of their rows in the matrix.
	low, high       int   // Those that are to be added to.
	gram            []float64
}

const mostDepth = 64

func (a *assembly) newBlock() *block {
	size := a.mesh.Channels * a.mesh.Overlap()
	b := &block{assembly: a, stride: padded(size), wide: lanes * len(a.border), indices: make([]int, size), starts: make([]int, size)}
	b.jacobian, b.right, b.gram = make([]float64, mostDepth*b.stride), make([]float64, mostDepth*b.wide), make([]float64, band.Strip*b.stride)
	return b
}

// begin takes a cell's indices of channel 0, and the rows of the matrix that may be added to.
func (b *block) begin(shared []int, from, to int) {
	fields := b.mesh.Channels
	for j, i := range shared {
		for f := range fields {
			b.indices[j*fields+f], b.starts[j*fields+f] = i+f, b.matrix.Row(i+f)
		}
	}
	b.low, _ = slices.BinarySearch(b.indices, from)
	b.high, _ = slices.BinarySearch(b.indices, to)
}

// take returns so many rows of zeros.
func (b *block) take(rows int) (jacobian, right []float64) {
	if b.depth+rows > mostDepth {
		b.flush()
	}
	jacobian, right = b.jacobian[b.depth*b.stride:][:rows*b.stride], b.right[b.depth*b.wide:][:rows*b.wide]
	clear(jacobian)
	clear(right)
	b.depth += rows
	return jacobian, right
}

// flush adds the rows' products to the matrix and its border.
func (b *block) flush() {
	data, gram, stride, low, high := b.matrix.Data(), b.gram, b.stride, b.low, b.high
	for j := 0; j < high; j += band.Strip {
		clear(gram)
		for l := max(j, low) / lanes * lanes; l < high; l += lanes {
			band.Product(gram[l:], stride, b.jacobian[l:], stride, b.jacobian[j:], stride, 1, b.depth)
		}
		for column := j; column < min(j+band.Strip, high); column++ {
			begin := max(column, low)
			into, own := data[b.indices[column]*lanes:], b.starts[begin:high]
			for i, v := range gram[(column-j)*stride:][begin:high] {
				into[own[i]] += v
			}
		}
		for p, vectors := range b.border {
			clear(gram[:band.Strip*lanes])
			band.Product(gram, lanes, b.right[p*lanes:], b.wide, b.jacobian[j:], stride, 1, b.depth)
			for i := max(j, low); i < min(j+band.Strip, high); i++ {
				band.AddScaled(vectors[b.indices[i]*lanes:], gram[(i-j)*lanes:], 1)
			}
		}
	}
	b.depth = 0
}
