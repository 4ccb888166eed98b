package gocpu

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
)

// A randomGraph draws the same operations and inputs from a seed, whatever its backend and type. Each
// operation is continuous and keeps numbers near 1, so that rounding stays small.
type randomGraph struct {
	*rand.Rand
	graph  *Graph
	dtype  dtypes.DType
	limit  int // On the size of a value.
	inputs []any
	values []*Node
}

func newRandomGraph(b backends.Backend, dtype dtypes.DType, seed uint64, limit int) *randomGraph {
	r := &randomGraph{Rand: rand.New(rand.NewPCG(seed, 0)), graph: NewGraph(b, "random"), dtype: dtype, limit: limit}
	r.values = []*Node{r.input(r.factors(r.size())...)}
	for range 4 + r.IntN(20) {
		x := r.values[len(r.values)-1]
		if r.IntN(4) == 0 {
			x = r.values[r.IntN(len(r.values))]
		}
		if x.Rank() == 0 || x.Rank() > 5 {
			x = Reshape(x, -1)
		}
		if y := r.step(x); y.Shape().Size() <= 2*limit {
			r.values = append(r.values, y)
		}
	}
	r.graph.Compile(r.values[len(r.values)-1], r.values[r.IntN(len(r.values))], r.values[r.IntN(len(r.values))])
	return r
}

func (r *randomGraph) dim(most int) int {
	sizes := []int{1, 1, 2, 3, 5, 8, 13, 16, 20, 33, 48, 64, 70, 130, 300}
	for {
		if d := sizes[r.IntN(len(sizes))]; d <= max(most, 1) {
			return d
		}
	}
}

// factors returns a shape of this size.
func (r *randomGraph) factors(size int) (dims []int) {
	for range r.IntN(10) {
		if d := r.dim(size); size%d == 0 && len(dims) < 3 {
			dims, size = append(dims, d), size/d
		}
	}
	return slices.Insert(dims, r.IntN(len(dims)+1), size)
}

func (r *randomGraph) input(dims ...int) *Node {
	shape := shapes.Make(r.dtype, dims...)
	short, long := make([]float32, shape.Size()), make([]float64, shape.Size())
	for i := range short {
		short[i] = 2*r.Float32() - 1
		long[i] = float64(short[i])
	}
	t := tensors.FromFlatDataAndDimensions(short, dims...)
	if r.dtype == dtypes.Float64 {
		t = tensors.FromFlatDataAndDimensions(long, dims...)
	}
	r.inputs = append(r.inputs, t)
	return Parameter(r.graph, string(rune('a'+len(r.inputs))), shape)
}

// shaped returns an earlier value of this size if there is one, or an input, which may be a transposed one.
func (r *randomGraph) shaped(dims []int) *Node {
	for _, i := range r.Perm(len(r.values)) {
		if x := r.values[i]; x.Shape().Size() == shapes.Make(r.dtype, dims...).Size() && r.IntN(4) > 0 {
			return Reshape(x, dims...)
		}
	}
	if r.IntN(3) > 0 {
		return r.input(dims...)
	}
	order, stored := r.Perm(len(dims)), make([]int, len(dims))
	for i, axis := range order {
		stored[axis] = dims[i]
	}
	return TransposeAllAxes(r.input(stored...), order...)
}

func (r *randomGraph) step(x *Node) *Node {
	dims, axis := slices.Clone(x.Shape().Dimensions), r.IntN(x.Rank())
	some := r.Perm(x.Rank())[:1+r.IntN(x.Rank())]
	switch r.IntN(17) {
	case 0, 1:
		positive := func(x *Node) *Node { return OnePlus(Abs(x)) }
		return []*Node{
			Tanh(x), Erf(x), Sin(x), Cos(x), Neg(x), Logistic(x), Exp(Neg(Abs(x))), Mul(x, Sign(x)), Sqrt(positive(x)), Rsqrt(positive(x)),
			Log(positive(x)), Log1p(Abs(x)), Where(GreaterThan(x, ZerosLike(x)), x, MulScalar(x, 0.5)), Mul(x, Sign(MaxScalar(x, 0))),
		}[r.IntN(14)]
	case 2, 3, 4:
		for _, a := range some[r.IntN(len(some)+1):] {
			dims[a] = 1
		}
		y := r.shaped(dims)
		if r.IntN(2) == 0 {
			x, y = y, x
		}
		return []*Node{
			Add(x, y), Add(x, y), Sub(x, y), Mul(x, Tanh(y)), Div(x, OnePlus(Abs(y))), Max(x, y), Min(x, y),
			Mul(StopGradient(Sign(MaxScalar(x, 0))), Mul(x, Tanh(y))),
		}[r.IntN(8)]
	case 5, 6:
		y := []*Node{ReduceMean(x, some...), ReduceAndKeep(x, ReduceMean, axis), ReduceMax(x, some...), ReduceMin(x, some...)}[r.IntN(4)]
		if y.Rank() == x.Rank() && r.IntN(2) == 0 {
			return Sub(x, y)
		}
		return y
	case 7:
		return Reshape(x, r.factors(x.Shape().Size())...)
	case 8:
		return TransposeAllAxes(x, r.Perm(x.Rank())...)
	case 9:
		from := r.IntN(dims[axis])
		return []*Node{Reverse(x, some...), SliceAxis(x, axis, AxisRange(from/2, from+1).Stride(1+r.IntN(3)/2))}[r.IntN(2)]
	case 10:
		dims[axis] = r.dim(dims[axis])
		return Concatenate([]*Node{r.shaped(dims), x, r.shaped(dims)}[r.IntN(2):], axis)
	case 11:
		pads := make([]PadAxis, x.Rank())
		for _, a := range some[:min(2, len(some))] {
			pads[a] = PadAxis{Start: r.IntN(3), End: r.IntN(3), Interior: r.IntN(4) / 3}
		}
		return Pad(x, Scalar(r.graph, r.dtype, 0.5), pads...)
	case 12:
		return BroadcastToDims(InsertAxes(x, axis), slices.Insert(dims, axis, r.dim(r.limit/x.Shape().Size()))...)
	case 13:
		return Gather(x, Const(r.graph, [][]int32{{int32(r.IntN(dims[0]))}, {0}}))
	}
	y := r.product(x)
	if r.IntN(2) == 0 {
		return Add(y, r.shaped(y.Shape().Dimensions))
	}
	return y
}

// product multiplies x, on either side, by a value whose axes are in any order.
func (r *randomGraph) product(x *Node) *Node {
	axes := r.Perm(x.Rank())
	batches := r.IntN(x.Rank()) * r.IntN(2)
	shared := batches + 1 + r.IntN(x.Rank()-batches)*r.IntN(2)
	var sizes []int
	size, terms := 1, 1
	for i, axis := range axes[:shared] {
		sizes, size = append(sizes, x.Shape().Dim(axis)), size*x.Shape().Dim(axis)
		if i >= batches {
			terms *= x.Shape().Dim(axis)
		}
	}
	for room, free := r.limit/max(size, x.Shape().Size()/terms), min(1+r.IntN(2), 6-x.Rank()); free > 0; free-- {
		sizes = append(sizes, r.dim(room))
		room /= sizes[len(sizes)-1]
	}
	at, dims := r.Perm(len(sizes)), make([]int, len(sizes))
	for i, axis := range at {
		dims[axis] = sizes[i]
	}
	y := r.shaped(dims)
	if terms > 20 {
		x = MulScalar(x, 1/math.Pow(float64(terms), 0.75))
	}
	if r.IntN(2) == 0 {
		return DotGeneral(y, at[batches:shared], at[:batches], x, axes[batches:shared], axes[:batches])
	}
	return DotGeneral(x, axes[batches:shared], axes[:batches], y, at[batches:shared], at[:batches])
}

// size returns a product of a few sizes, up to the limit.
func (r *randomGraph) size() int {
	size := 1
	for range 2 + r.IntN(5) {
		size *= r.dim(r.limit / size)
	}
	return size
}
