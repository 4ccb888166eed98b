package latent

import (
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// eigenTolerance is the residual at which an eigenvector is accepted, as a share of the largest
	// eigenvalue.
	eigenTolerance = 1e-9
	maxRestarts    = 1000
)

var errNoConvergence = errors.New("the principal components did not converge; standardize the vectors")

// leadingEigen returns the k largest eigenvalues of a positive semi-definite matrix, largest first,
// and their eigenvectors as rows.
//
// It is the block Lanczos method with full orthogonalisation and thick restarts, for a complete
// decomposition takes minutes at a few thousand rows. Blocks of k find repeated eigenvalues, which
// periodic data has.
func leadingEigen(a *mat.Dense, k int) ([]float64, *mat.Dense, error) {
	n, _ := a.Dims()
	size := min(5*k+40, n)
	kept := min(2*k+8, size) // From one round to the next.
	rng := rand.New(rand.NewPCG(1, 1))
	basis, images := mat.NewDense(size, n, nil), mat.NewDense(size, n, nil) // Orthonormal rows, and each times a.
	rows := func(m *mat.Dense, from, to int) *mat.Dense { return m.Slice(from, to, 0, n).(*mat.Dense) }
	filled := 0
	for range maxRestarts {
		for previous := 0; filled < size; { // Each block continues from the images of the previous one.
			end := min(filled+k, size)
			for j := filled; j < end; j++ {
				v := basis.RawRowView(j)
				copy(v, images.RawRowView(previous+j-filled))
				for !orthonormalise(v, basis.RawMatrix().Data[:j*n]) {
					for i := range v {
						v[i] = rng.NormFloat64()
					}
				}
			}
			rows(images, filled, end).Mul(rows(basis, filled, end), a.T())
			previous, filled = filled, end
		}
		values, weights, err := ritz(basis, images, kept)
		if err != nil {
			return nil, nil, err
		}
		for _, m := range []*mat.Dense{basis, images} {
			var rotated mat.Dense
			rotated.Mul(weights, m)
			m.Copy(&rotated)
		}
		filled = kept
		worst, residual := 0.0, make([]float64, n)
		for i, value := range values[:k] {
			floats.AddScaledTo(residual, images.RawRowView(i), -value, basis.RawRowView(i))
			worst = max(worst, floats.Norm(residual, 2))
		}
		if size == n || worst <= eigenTolerance*values[0] {
			return values[:k], rows(basis, 0, k), nil
		}
	}
	return nil, nil, errNoConvergence
}

// orthonormalise makes v a unit vector orthogonal to the rows of basis, or reports that too little
// of it is left for that.
func orthonormalise(v, basis []float64) bool {
	before := floats.Norm(v, 2)
	for range 2 { // The second pass removes the rounding of the first.
		for row := range slices.Chunk(basis, len(v)) {
			floats.AddScaled(v, -floats.Dot(v, row), row)
		}
	}
	norm := floats.Norm(v, 2)
	if norm <= 1e-13*before {
		return false
	}
	for i := range v {
		v[i] /= norm // Its reciprocal could overflow.
	}
	return true
}

// ritz returns the k leading eigenvalues within the span of basis, and in each row of weights the
// combination of basis that is the eigenvector.
func ritz(basis, images *mat.Dense, k int) (values []float64, weights *mat.Dense, err error) {
	size, _ := basis.Dims()
	var projected, all mat.Dense
	var eigen mat.EigenSym
	projected.Mul(basis, images.T())
	if !eigen.Factorize(mat.NewSymDense(size, projected.RawMatrix().Data), true) {
		return nil, nil, errNoConvergence
	}
	eigen.VectorsTo(&all)
	ascending, weights := eigen.Values(nil), mat.NewDense(k, size, nil)
	for i := range k {
		values = append(values, max(ascending[size-1-i], 0))
		mat.Col(weights.RawRowView(i), size-1-i, &all)
	}
	return values, weights, nil
}
