package latent

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// affinities returns the probability with which t-SNE picks each ordered pair of the vectors of a
// Gram matrix. It is symmetric, and p[i][j] holds it for j < i.
func affinities(ctx context.Context, g *mat.Dense, perplexity float64) (p [][]float64, err error) {
	n, _ := g.Dims()
	p = make([][]float64, n)
	distances, given := make([]float64, n), make([]float64, n-1)
	for i := range p {
		p[i] = make([]float64, i)
	}
	for i := range p {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		squaredDistances(distances, g, i)
		calibrate(given, append(distances[:i], distances[i+1:]...), perplexity)
		floats.Scale(0.5/float64(n), given)
		floats.Add(p[i], given[:i])
		for j := i + 1; j < n; j++ {
			p[j][i] += given[j-1]
		}
	}
	return p, nil
}

// calibrate sets p to the distribution proportional to exp(−β·distances) that has the perplexity.
// Where more distances than that tie for the least, they share p evenly. It overwrites distances.
func calibrate(p, distances []float64, perplexity float64) {
	floats.AddConst(-floats.Min(distances), distances)
	if largest := floats.Max(distances); largest > 0 {
		for j := range distances {
			distances[j] /= largest
		}
	}
	// The entropy falls as β grows. The bracket on log β allows for distances of very different sizes.
	const tolerance = 1e-6
	for low, high := -20.0, 80.0; high-low > 1e-9; {
		middle := (low + high) / 2
		beta := math.Exp(middle)
		for j, d := range distances {
			p[j] = 0
			if beta*d < 100 { // Smaller terms do not count, and would be slow as they near underflow.
				p[j] = math.Exp(-beta * d)
			}
		}
		sum := floats.Sum(p)
		floats.Scale(1/sum, p)
		switch excess := math.Log(sum/perplexity) + beta*floats.Dot(p, distances); {
		case excess > tolerance:
			low = middle
		case excess < -tolerance:
			high = middle
		default:
			return
		}
	}
}
