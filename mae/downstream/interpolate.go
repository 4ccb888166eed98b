package downstream

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/mae"
)

// An interpolation gives the weights of n values at the place x, where value j lies at j.
type interpolation func(weights []float64, x float64, periodic bool)

// cubic is the polynomial through the four nearest values.
func cubic(weights []float64, x float64, periodic bool) {
	n, first, count := len(weights), int(math.Floor(x))-1, 4
	if !periodic {
		count = min(count, n)
		first = min(max(first, 0), n-count)
	}
	for j := first; j < first+count; j++ {
		w := 1.0
		for k := first; k < first+count; k++ {
			if k != j {
				w *= (x - float64(k)) / float64(j-k)
			}
		}
		weights[(j%n+n)%n] += w
	}
}

// fourier is the trigonometric polynomial through all values. If they are not periodic, it goes through
// their mirror image too, which makes it a cosine series.
func fourier(weights []float64, x float64, periodic bool) {
	n := len(weights)
	for j := range weights {
		if periodic {
			weights[j] = periodicSinc(x-float64(j), n)
		} else {
			weights[j] = periodicSinc(x-float64(j), 2*n) + periodicSinc(x+float64(j+1), 2*n)
		}
	}
}

// periodicSinc is the trigonometric polynomial of period n that is 1 at 0, and 0 at the other whole numbers.
func periodicSinc(x float64, n int) float64 {
	sin, cos := math.Sincos(math.Pi * x / float64(n))
	if math.Abs(sin) < 1e-12 {
		return 1
	}
	if n%2 == 1 {
		cos = 1
	}
	return math.Sin(math.Pi*x) * cos / (float64(n) * sin)
}

// matrix returns the weights [factor × n, n] that go from the centres of n cells to those of cells that are factor times finer.
func (weigh interpolation) matrix(n, factor int, periodic bool) []float64 {
	m := make([]float64, factor*n*n)
	for i := range factor * n {
		weigh(m[i*n:(i+1)*n], (float64(i)+0.5)/float64(factor)-0.5, periodic)
	}
	return m
}

// A coarseAxis is one of the space axes of a field that is to be refined.
type coarseAxis struct {
	points, factor int
	axes           int // How many the field has, which sets the kernel that coarsened it.
	periodic       bool
}

// baselines returns the matrices of cubic, Fourier and deconvolved Fourier interpolation.
func (a coarseAxis) baselines() ([][]float64, error) {
	n, fine := a.points, a.points*a.factor
	series := mat.NewDense(fine, n, interpolation(fourier).matrix(n, a.factor, a.periodic))
	// Frame j is the series through the j-th unit vector, so coarsening gives the transposed round trip.
	grid := field.Grid{field.Span("", 0, 1, n), field.Span("", 0, 1, fine), {Coords: []float64{0}}}[:1+a.axes]
	trip, err := mae.Resize(&field.Field{Grid: grid, Values: mat.DenseCopyOf(series.T()).RawMatrix().Data}, []int{n, 1}[:a.axes]...)
	if err != nil {
		return nil, err
	}
	var undone mat.Dense
	if err := undone.Solve(mat.NewDense(n, n, trip.Values), series.T()); err != nil {
		return nil, err
	}
	return [][]float64{interpolation(cubic).matrix(n, a.factor, a.periodic), series.RawMatrix().Data, mat.DenseCopyOf(undone.T()).RawMatrix().Data}, nil
}

// refine multiplies values [frames, space…, channels] along each space axis by its matrix [factor × n, n].
func refine(values []float64, space []int, channels int, matrices [][]float64) []float64 {
	for k, n := range space {
		inner := product(space[k+1:]) * channels
		m, factor := matrices[k], len(matrices[k])/(n*n)
		fine := make([]float64, factor*len(values))
		for row := range len(fine) / inner {
			outer, i := row/(factor*n), row%(factor*n)
			for j, w := range m[i*n : (i+1)*n] {
				if w != 0 {
					floats.AddScaled(fine[row*inner:][:inner], w, values[(outer*n+j)*inner:][:inner])
				}
			}
		}
		values = fine
	}
	return values
}
