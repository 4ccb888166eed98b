package backend

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/pkg/core/dtypes"
	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
)

func goBackend(t *testing.T) backends.Backend {
	t.Helper()
	b, err := Reference()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func noise(rng *rand.Rand, dims ...int) *tensors.Tensor {
	values := make([]float32, shapes.Make(dtypes.Float32, dims...).Size())
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
	return tensors.FromFlatDataAndDimensions(values, dims...)
}

// checkGradient compares, in float64, a gradient with a central difference along a random direction.
func checkGradient(t *testing.T, rng *rand.Rand, name string, f func(x, y *Node) *Node, xd, yd []int) {
	t.Helper()
	out, err := MustNewExec(goBackend(t), func(in []*Node) []*Node {
		for i := range in {
			in[i] = ConvertDType(in[i], dtypes.Float64)
		}
		x, y, dx, dy := in[0], in[1], in[2], in[3]
		loss := func(e float64) *Node {
			z := f(Add(x, MulScalar(dx, e)), Add(y, MulScalar(dy, e)))
			return ReduceAllSum(Mul(Sin(z), Cos(IotaFull(z.Graph(), z.Shape()))))
		}
		g := Gradient(loss(0), x, y)
		return []*Node{Add(ReduceAllSum(Mul(g[0], dx)), ReduceAllSum(Mul(g[1], dy))), DivScalar(Sub(loss(1e-6), loss(-1e-6)), 2e-6)}
	}).Exec(noise(rng, xd...), noise(rng, yd...), noise(rng, xd...), noise(rng, yd...))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if a, b := tensors.ToScalar[float64](out[0]), tensors.ToScalar[float64](out[1]); !(math.Abs(a-b) < 1e-5*(1+math.Abs(b))) {
		t.Errorf("%s: gradient %g, finite difference %g", name, a, b)
	}
}

// This also guards the reflection that reads a node's axes.
func TestDotGradientOnRandomAxes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		nb, nc := rng.IntN(3), rng.IntN(3)
		l, r := rng.Perm(nb+nc+rng.IntN(3)), rng.Perm(nb+nc+rng.IntN(3))
		if len(l) == 0 || len(r) == 0 {
			continue
		}
		ld, rd := make([]int, len(l)), make([]int, len(r))
		for _, a := range l {
			ld[a] = 1 + rng.IntN(4)
		}
		for i, a := range r {
			if rd[a] = 1 + rng.IntN(4); i < nb+nc {
				rd[a] = ld[l[i]]
			}
		}
		checkGradient(t, rng, fmt.Sprint(ld, l, rd, r, nb, nc), func(x, y *Node) *Node {
			return DotGeneral(x, l[nb:nb+nc], l[:nb], y, r[nb:nb+nc], r[:nb])
		}, ld, rd)
	}
}

func TestAddedGradients(t *testing.T) {
	for name, f := range map[string]func(x, y *Node) *Node{
		"rsqrt":   func(x, _ *Node) *Node { return Rsqrt(AddScalar(Square(x), 1)) },
		"reverse": func(x, _ *Node) *Node { return Reverse(x, 1) },
		"pad": func(x, _ *Node) *Node {
			return Pad(x, ScalarZero(x.Graph(), x.DType()), PadAxis{}, PadAxis{Start: 1, End: 2, Interior: 1}, PadAxis{End: 1})
		},
	} {
		checkGradient(t, rand.New(rand.NewPCG(1, 2)), name, f, []int{2, 8, 3}, []int{1})
	}
}

// The float32 kernels are other code than the float64 ones, and tall products take the blocked path.
func TestWeightGradientAgainstLoops(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][3]int{{5, 3, 2}, {924, 34, 64}, {1009, 64, 1}, {1024, 130, 130}} {
		rows, m, n := size[0], size[1], size[2]
		x, v := noise(rng, rows, m), noise(rng, rows, n)
		xs, vs := tensors.MustCopyFlatData[float32](x), tensors.MustCopyFlatData[float32](v)
		product := MustExecOnce(goBackend(t), func(x, v *Node) *Node { return DotGeneral(x, []int{0}, nil, v, []int{0}, nil) }, x, v)
		for i, got := range tensors.MustCopyFlatData[float32](product) {
			var want float64
			for row := range rows {
				want += float64(xs[row*m+i/n] * vs[row*n+i%n])
			}
			if !(math.Abs(want-float64(got)) < 1e-3) {
				t.Fatalf("%v: element %d is %g, want %g", size, i, got, want)
			}
		}
	}
}

func TestHalfPrecisionIsRefused(t *testing.T) {
	_, err := ExecOnce(goBackend(t), func(x *Node) *Node { return ConvertDType(x, dtypes.BFloat16) }, []float32{1})
	if err == nil || !strings.Contains(err.Error(), "use float32") {
		t.Errorf("got %v, want advice to use float32", err)
	}
}
