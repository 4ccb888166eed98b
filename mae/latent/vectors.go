package latent

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// maxEntry keeps sums of squares finite.
const maxEntry = 1e100

// Standardize returns the vectors with each entry shifted and scaled to mean 0 and variance 1 over
// the set. An entry that is the same in all becomes 0.
func Standardize(vectors [][]float64) ([][]float64, error) {
	if err := checkVectors(vectors, 2); err != nil {
		return nil, fmt.Errorf("latent: Standardize: %w", err)
	}
	rows, squares := rowsOf(centred(vectors)), make([]float64, len(vectors[0]))
	for _, row := range rows {
		for j, v := range row {
			squares[j] += v * v
		}
	}
	scales := make([]float64, len(squares))
	for j, sum := range squares {
		if sum > 0 {
			scales[j] = math.Sqrt(float64(len(rows))) / math.Sqrt(sum)
		}
	}
	for _, row := range rows {
		floats.Mul(row, scales)
	}
	return rows, nil
}

// checkVectors reports too few vectors, and ones that are empty, ragged or not finite.
func checkVectors(vectors [][]float64, least int) error {
	if len(vectors) < least {
		return fmt.Errorf("got %d vector(s), want %d or more", len(vectors), least)
	}
	if len(vectors[0]) == 0 {
		return errors.New("vector 0 is empty, want 1 or more entries")
	}
	for i, v := range vectors {
		if len(v) != len(vectors[0]) {
			return fmt.Errorf("vector %d has %d entries, want %d like vector 0", i, len(v), len(vectors[0]))
		}
		if j := firstBad(v); j >= 0 {
			return fmt.Errorf("entry %d of vector %d is %g, want a number within ±%g; fill it in or leave the vector out", j, i, v[j], maxEntry)
		}
	}
	return nil
}

// firstBad returns the index of the first entry that is NaN or too large, or -1.
func firstBad(v []float64) int {
	return slices.IndexFunc(v, func(x float64) bool { return !(math.Abs(x) <= maxEntry) })
}

// centred returns the vectors less their mean, as rows.
func centred(vectors [][]float64) *mat.Dense {
	x, mean := mat.NewDense(len(vectors), len(vectors[0]), nil), make([]float64, len(vectors[0]))
	for i, v := range vectors {
		// Taking the first vector out first makes a constant entry exactly 0.
		floats.Add(mean, floats.SubTo(x.RawRowView(i), v, vectors[0]))
	}
	for i := range vectors {
		floats.AddScaled(x.RawRowView(i), -1/float64(len(vectors)), mean)
	}
	return x
}

// rowsOf returns the rows of x, which share its memory.
func rowsOf(x *mat.Dense) [][]float64 {
	rows := make([][]float64, x.RawMatrix().Rows)
	for i := range rows {
		rows[i] = slices.Clip(x.RawRowView(i))
	}
	return rows
}
