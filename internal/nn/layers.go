package nn

import (
	"fmt"

	. "github.com/gomlx/gomlx/pkg/core/graph"
)

// Product multiplies a [m, k] by b [k, n].
func Product(a, b *Node) *Node { return DotGeneral(a, []int{1}, nil, b, []int{0}, nil) }

// Relu is max(x, 0). Written as a product with a mask, its gradient is one more product.
func Relu(x *Node) *Node {
	on := StopGradient(Sign(MaxScalar(x, 0)))
	return Mul(x, on)
}

// Hidden applies depth dense layers of the given width to x [rows, in], each followed by the activation.
func (s Scope) Hidden(x *Node, width, depth int, activation func(*Node) *Node) *Node {
	for i := range depth {
		x = activation(s.Dense(fmt.Sprint("hidden", i), x, width, 1))
	}
	return x
}

// MeanSquare is the mean of x² over all axes.
func MeanSquare(x *Node) *Node { return ReduceAllMean(Square(x)) }

// Size returns the number of values in an array of the given shape.
func Size(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}
