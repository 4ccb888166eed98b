package latent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Nearest returns the indices of the k vectors that are nearest to query, nearest first, and their
// distances from it.
func Nearest(vectors [][]float64, query []float64, k int) (indices []int, distances []float64, err error) {
	if err := checkQuery(vectors, query, k); err != nil {
		return nil, nil, fmt.Errorf("latent: Nearest: %w", err)
	}
	all := make([]float64, len(vectors))
	for i, v := range vectors {
		all[i] = floats.Distance(v, query, 2)
	}
	indices = smallest(all, k)
	for _, i := range indices {
		distances = append(distances, all[i])
	}
	return indices, distances, nil
}

func checkQuery(vectors [][]float64, query []float64, k int) error {
	if err := checkVectors(vectors, 1); err != nil {
		return err
	}
	switch bad := firstBad(query); {
	case len(query) != len(vectors[0]):
		return fmt.Errorf("the query has %d entries, want %d like the vectors", len(query), len(vectors[0]))
	case bad >= 0:
		return fmt.Errorf("entry %d of the query is %g, want a number within ±%g", bad, query[bad], maxEntry)
	case k < 1 || k > len(vectors):
		return fmt.Errorf("k is %d, want 1 to %d, the number of vectors", k, len(vectors))
	}
	return nil
}

// Accuracy returns the share of vectors, from 0 to 1, whose class is the commonest among the k
// nearest other vectors. Of classes that tie, the one with the nearest member wins.
//
// Near-copies, such as overlapping windows of one trajectory, predict each other and flatter the
// score. Give one vector for each trajectory.
func Accuracy(vectors [][]float64, classes []string, k int) (float64, error) {
	neighbours, err := leaveOneOut(vectors, classes, "classes", k)
	if err != nil {
		return 0, fmt.Errorf("latent: Accuracy: %w", err)
	}
	right := 0
	for i, near := range neighbours {
		votes := map[string]int{}
		for _, j := range near {
			votes[classes[j]]++
		}
		winner := slices.MaxFunc(near, func(a, b int) int { return votes[classes[a]] - votes[classes[b]] })
		if classes[winner] == classes[i] {
			right++
		}
	}
	return float64(right) / float64(len(vectors)), nil
}

// R2 predicts each vector's value by the mean over the k nearest other vectors, and returns the
// share of the values' variance that this explains. That is 1 at best, and about −1/k where the
// vectors say nothing of the values. The warning of [Accuracy] holds here too.
func R2(vectors [][]float64, values []float64, k int) (float64, error) {
	if i := firstBad(values); i >= 0 {
		return 0, fmt.Errorf("latent: R2: value %d is %g, want a number within ±%g; leave its vector out", i, values[i], maxEntry)
	}
	neighbours, err := leaveOneOut(vectors, values, "values", k)
	if err != nil {
		return 0, fmt.Errorf("latent: R2: %w", err)
	}
	predicted := make([]float64, len(values))
	for i, near := range neighbours {
		for _, j := range near {
			predicted[i] += values[j] / float64(k)
		}
	}
	return stat.RSquaredFrom(predicted, values, nil), nil
}

// leaveOneOut checks the targets that are to be predicted, and returns the k nearest other vectors
// of each vector, nearest first.
func leaveOneOut[T comparable](vectors [][]float64, targets []T, name string, k int) ([][]int, error) {
	if err := checkVectors(vectors, 2); err != nil {
		return nil, err
	}
	n := len(vectors)
	switch {
	case n > maxGram:
		return nil, fmt.Errorf("there are %d vectors, over the limit of %d; take a sample", n, maxGram)
	case len(targets) != n:
		return nil, fmt.Errorf("there are %d %s, want one for each of the %d vectors", len(targets), name, n)
	case !slices.ContainsFunc(targets, func(t T) bool { return t != targets[0] }):
		return nil, fmt.Errorf("the %s are all the same, so there is nothing to predict; give ones that vary", name)
	case k < 1 || k >= n:
		return nil, fmt.Errorf("k is %d, want 1 to %d, the number of other vectors", k, n-1)
	}
	g, err := gram(context.Background(), centred(vectors))
	if err != nil {
		return nil, err
	}
	neighbours, distances := make([][]int, n), make([]float64, n)
	for i := range n {
		squaredDistances(distances, g, i)
		distances[i] = math.Inf(1)
		neighbours[i] = smallest(distances, k)
	}
	return neighbours, nil
}

// smallest returns the indices of the k smallest values, in order. Of equal values the earlier comes first.
func smallest(values []float64, k int) []int {
	best, limit := make([]int, 0, 2*k), math.Inf(1)
	trim := func() {
		slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(values[a], values[b]), a-b) })
		best, limit = best[:k], values[best[k-1]]
	}
	for i, v := range values {
		if v < limit {
			if best = append(best, i); len(best) == 2*k {
				trim()
			}
		}
	}
	trim()
	return best
}
