package latent

import (
	"context"

	"gonum.org/v1/gonum/mat"
)

// maxGram is the most rows of a Gram matrix, which then takes 800 MB.
const maxGram = 10_000

// gram returns the dot products of the rows of x. Its only error is that of ctx.
//
// It multiplies bands of the upper triangle, because gonum's general product is blocked and parallel
// and its symmetric one is neither.
func gram(ctx context.Context, x *mat.Dense) (*mat.Dense, error) {
	const band = 64
	n, length := x.Dims()
	g := mat.NewDense(n, n, nil)
	for from := 0; from < n; from += band {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		to := min(from+band, n)
		g.Slice(from, to, from, n).(*mat.Dense).Mul(x.Slice(from, to, 0, length), x.Slice(from, n, 0, length).T())
	}
	for i := range n {
		for j, v := range g.RawRowView(i)[i:] {
			g.Set(i+j, i, v)
		}
	}
	return g, nil
}

// squaredDistances sets dst[j] to the squared distance between vectors i and j of a Gram matrix.
func squaredDistances(dst []float64, g *mat.Dense, i int) {
	for j, dot := range g.RawRowView(i) {
		dst[j] = max(g.At(i, i)+g.At(j, j)-2*dot, 0)
	}
}
