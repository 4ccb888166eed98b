package latent

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var errNoSpread = errors.New("the vectors are all the same; check the call that made them")

// A Projection holds vectors in the coordinates of their principal components.
type Projection struct {
	// Scores has the shape [vectors][components]. A component's sign is such that its score
	// furthest from 0 is positive.
	Scores [][]float64
	// Explained is each component's share of the total variance, from 0 to 1, largest first.
	Explained []float64
}

// PCA projects the vectors, less their mean, on the directions in which they vary most.
func PCA(vectors [][]float64, components int) (Projection, error) {
	p, err := pca(vectors, components)
	if err != nil {
		return Projection{}, fmt.Errorf("latent: PCA: %w", err)
	}
	return p, nil
}

func pca(vectors [][]float64, components int) (Projection, error) {
	if err := checkVectors(vectors, 2); err != nil {
		return Projection{}, err
	}
	n, length := len(vectors), len(vectors[0])
	switch size := min(n, length); {
	case components < 1 || components > size:
		return Projection{}, fmt.Errorf("components is %d, want 1 to %d for %d vectors of %d entries", components, size, n, length)
	case size > maxGram:
		return Projection{}, fmt.Errorf("there are %d vectors of %d entries, both over the limit of %d; take a sample", n, length, maxGram)
	}
	x := centred(vectors)
	rows := x
	if n > length { // The covariance is the smaller matrix.
		rows = mat.DenseCopyOf(x.T())
	}
	g, err := gram(context.Background(), rows)
	if err != nil {
		return Projection{}, err
	}
	if n <= length {
		return project(g, components, gramScores)
	}
	return project(g, components, func(_ []float64, directions *mat.Dense) *mat.Dense {
		var scores mat.Dense
		scores.Mul(directions, x.T())
		return &scores
	})
}

// project decomposes a Gram or covariance matrix. score turns its eigenvalues and eigenvectors into
// scores of shape [components, vectors].
func project(g *mat.Dense, components int, score func(values []float64, vectors *mat.Dense) *mat.Dense) (Projection, error) {
	total := g.Trace()
	if total == 0 {
		return Projection{}, errNoSpread
	}
	values, vectors, err := leadingEigen(g, components)
	if err != nil {
		return Projection{}, err
	}
	scores := score(values, vectors)
	for i, row := range rowsOf(scores) {
		if -floats.Min(row) > floats.Max(row) {
			floats.Scale(-1, row)
		}
		values[i] /= total
	}
	return Projection{Scores: rowsOf(mat.DenseCopyOf(scores.T())), Explained: values}, nil
}

// gramScores scales the eigenvectors of a Gram matrix into scores.
func gramScores(values []float64, vectors *mat.Dense) *mat.Dense {
	for i, v := range values {
		floats.Scale(math.Sqrt(v), vectors.RawRowView(i))
	}
	return vectors
}
