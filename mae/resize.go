package mae

import (
	"fmt"
	"math"
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/memory"
)

// Resize returns f with the given numbers of points along its space axes; one number serves them all.
// Like multi-resolution pretraining, it interpolates at the centres of equal cells, linearly for one
// space axis and by cubics for more, without smoothing. A point near a NaN becomes NaN.
func Resize(f *field.Field, sizes ...int) (*field.Field, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	if len(sizes) == 1 {
		sizes = slices.Repeat(sizes, len(f.Grid)-1)
	}
	if len(f.Grid) < 2 || len(sizes) != len(f.Grid)-1 || slices.Min(sizes) < 1 {
		return nil, fmt.Errorf("mae: cannot resize a grid of shape %v to %v points, want space axes after time, and 1 point or more for each", f.Grid.Shape(), sizes)
	}
	size := float64(len(f.Grid[0].Coords) * f.NumChannels())
	for k, points := range sizes {
		size *= float64(max(points, len(f.Grid[k+1].Coords)))
	}
	if err := memory.Check(16 * size); err != nil {
		return nil, fmt.Errorf("mae: cannot resize to %v points: %w; ask for fewer", sizes, err)
	}
	out := *f
	out.Grid, out.Values = slices.Clone(f.Grid), slices.Clone(f.Values)
	for k := 1; k < len(f.Grid); k++ {
		axis := &out.Grid[k]
		from, points := len(axis.Coords), sizes[k-1]
		if from == points {
			continue
		}
		if from == 1 {
			return nil, fmt.Errorf("mae: cannot resize axis %d, which has one point; leave it out of the field", k)
		}
		out.Values = resizeAlong(out.Values, from, points, out.Grid[k+1:].Len()*f.NumChannels(), kernelFor(len(f.Grid)-1))
		coords := make([]float64, points)
		for i := range coords {
			at := sourceIndex(i, from, points)
			left := min(max(int(at), 0), from-2)
			coords[i] = axis.Coords[left] + (at-float64(left))*(axis.Coords[left+1]-axis.Coords[left])
		}
		axis.Coords = coords
	}
	return &out, nil
}

// resizeAlong resizes the middle axis of values [outer, from, inner].
func resizeAlong(values []float64, from, to, inner int, k kernel) []float64 {
	out := make([]float64, len(values)/from*to)
	k.each(from, to, func(source, target int, weight float64) {
		for outer := range len(values) / (from * inner) {
			floats.AddScaled(out[(outer*to+target)*inner:][:inner], weight, values[(outer*from+source)*inner:][:inner])
		}
	})
	return out
}

// A kernel gives the weight of a point at a distance below 2.
type kernel func(distance float64) float64

func linearKernel(d float64) float64 { return max(1-d, 0) }

// cubicKernel is Keys's, with PyTorch's a = −0.75.
func cubicKernel(d float64) float64 {
	const a = -0.75
	if d <= 1 {
		return ((a+2)*d-(a+3))*d*d + 1
	}
	return a * (d - 1) * (d - 2) * (d - 2)
}

func kernelFor(spaceAxes int) kernel {
	if spaceAxes == 1 {
		return linearKernel
	}
	return cubicKernel
}

// sourceIndex returns where point i of the resized axis lies on the original one.
func sourceIndex(i, from, to int) float64 { return (float64(i)+0.5)*float64(from)/float64(to) - 0.5 }

// each calls use with every weight that is not zero. Points beyond an end take its value.
func (k kernel) each(from, to int, use func(source, target int, weight float64)) {
	for target := range to {
		at := sourceIndex(target, from, to)
		for source := int(math.Floor(at)) - 1; source <= int(math.Floor(at))+2; source++ {
			if weight := k(math.Abs(at - float64(source))); weight != 0 {
				use(min(max(source, 0), from-1), target, weight)
			}
		}
	}
}

// resizeMatrix returns the weights as a matrix [from, to].
func resizeMatrix(from, to int, k kernel) []float32 {
	m := make([]float32, from*to)
	k.each(from, to, func(source, target int, weight float64) { m[source*to+target] += float32(weight) })
	return m
}

// resizeAxes resizes consecutive axes of x, from the given one on, and moves them to the end.
func resizeAxes(x *Node, axis int, sizes []int, k kernel) *Node {
	for _, to := range sizes {
		x = along(x, axis, matrix(x.Graph(), resizeMatrix(x.Shape().Dim(axis), to, k), to))
	}
	return x
}

// along multiplies an axis of x by m [from, to], and moves it to the end.
func along(x *Node, axis int, m *Node) *Node {
	return DotGeneral(x, []int{axis}, nil, m, []int{0}, nil)
}
