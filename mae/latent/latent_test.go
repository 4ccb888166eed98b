package latent

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func noise(seed uint64, n, length int) [][]float64 {
	rng, data := rand.New(rand.NewPCG(seed, 0)), make([]float64, n*length)
	for i := range data {
		data[i] = rng.NormFloat64()
	}
	return rowsOf(mat.NewDense(n, length, data))
}

func column(vectors [][]float64, j int) (values []float64) {
	for _, v := range vectors {
		values = append(values, v[j])
	}
	return values
}

func TestStandardize(t *testing.T) {
	vectors := noise(1, 7, 3)
	for _, v := range vectors {
		v[0], v[1], v[2] = 1e9+v[0], 0.1, 1e-30*v[2]
	}
	before, got := slices.Concat(vectors...), must(Standardize(vectors))
	for j, want := range []float64{1, 0, 1} {
		if mean, variance := stat.PopMeanVariance(column(got, j), nil); !(math.Abs(mean) < 1e-12 && math.Abs(variance-want) < 1e-12) {
			t.Errorf("entry %d has mean %g and variance %g, want 0 and %g", j, mean, variance, want)
		}
	}
	if r := stat.Correlation(column(got, 0), column(vectors, 0), nil); !(r > 0.999999) {
		t.Errorf("the correlation with the input is %g", r)
	}
	if !slices.Equal(before, slices.Concat(vectors...)) {
		t.Error("the input was changed")
	}
}

// Cosines of different frequencies are orthogonal, both as scores and as directions.
func TestPCAFindsPlantedComponents(t *testing.T) {
	cosine := func(mode, i, n int) float64 {
		return math.Cos(math.Pi * float64(mode) * (float64(i) + 0.5) / float64(n))
	}
	sizes := []float64{5, 3, 3, 1} // With a repeated eigenvalue.
	for _, shape := range [][2]int{{150, 70}, {70, 150}} {
		for _, unit := range []float64{1, 1e-90, 1e90} {
			n, length := shape[0], shape[1]
			vectors := noise(0, n, length)
			for i, v := range vectors {
				for j := range v {
					v[j] = 1000 * unit
					for m, size := range sizes {
						v[j] += unit * size * cosine(m+1, i, n) * cosine(m+3, j, length) * math.Sqrt(2/float64(length))
					}
				}
			}
			p := must(PCA(vectors, 5))
			if want := []float64{25. / 44, 9. / 44, 9. / 44, 1. / 44, 0}; !floats.EqualApprox(p.Explained, want, 1e-9) {
				t.Errorf("%v: explained %v, want %v", shape, p.Explained, want)
			}
			for i, s := range p.Scores {
				got := []float64{math.Abs(s[0]), math.Hypot(s[1], s[2]), math.Abs(s[3]), s[4]}
				want := []float64{5 * math.Abs(cosine(1, i, n)), 3 * math.Hypot(cosine(2, i, n), cosine(3, i, n)), math.Abs(cosine(4, i, n)), 0}
				if floats.Scale(1/unit, got); !floats.EqualApprox(got, want, 1e-6) {
					t.Fatalf("%v in units of %g: vector %d has scores of size %v, want %v", shape, unit, i, got, want)
				}
			}
		}
	}
}

func TestPCAAgreesWithTheSVD(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// rapid favours small numbers, and only large matrices need restarts.
		n, length := 122-rapid.IntRange(0, 120).Draw(t, "122-n"), 121-rapid.IntRange(0, 120).Draw(t, "121-length")
		k, vectors := rapid.IntRange(1, min(n-1, length)).Draw(t, "k"), noise(rapid.Uint64().Draw(t, "seed"), n, length)
		x := mat.NewDense(n, length, slices.Concat(vectors...))
		var reference stat.PC
		var directions, scores mat.Dense
		if !reference.PrincipalComponents(x, nil) {
			t.Fatal("the SVD failed")
		}
		reference.VectorsTo(&directions)
		scores.Mul(x, &directions)
		p, variances := must(PCA(vectors, k)), reference.VarsTo(nil)
		for j := range k {
			want := mat.Col(nil, j, &scores)
			floats.AddConst(-stat.Mean(want, nil), want)
			got := column(p.Scores, j)
			floats.Scale(math.Copysign(1, floats.Dot(got, want)), want)
			if !floats.EqualApprox(got, want, 1e-5) || !(math.Abs(p.Explained[j]-variances[j]/floats.Sum(variances)) < 1e-9) {
				t.Fatalf("component %d explains %g with scores %v, want %v", j, p.Explained[j], got, want)
			}
			if -floats.Min(got) > floats.Max(got) {
				t.Fatalf("the furthest score of component %d is negative", j)
			}
		}
	})
}

func TestNeighboursAgreeWithSorting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 140).Draw(t, "n")
		k, vectors := rapid.IntRange(1, n-1).Draw(t, "k"), noise(rapid.Uint64().Draw(t, "seed"), n, 3)
		for _, v := range vectors {
			v[0] += 1e8
		}
		i, order := rapid.IntRange(0, n-1).Draw(t, "i"), rand.Perm(n)
		distance := func(j int) float64 { return floats.Distance(vectors[i], vectors[j], 2) }
		slices.SortFunc(order, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
		if got := must(leaveOneOut(vectors, order, "", k))[i]; !slices.Equal(got, order[1:k+1]) {
			t.Fatalf("the others are %v, want %v", got, order[1:k+1])
		}
		indices, distances, err := Nearest(vectors, vectors[i], k+1)
		if err != nil || !slices.Equal(indices, order[:k+1]) || distances[k] != distance(order[k]) {
			t.Fatalf("got %v, %v, %v, want %v", indices, distances, err, order[:k+1])
		}
	})
}

func TestScoresOfAWorkedExample(t *testing.T) {
	vectors := [][]float64{{0}, {1}, {3}, {7}, {15}}
	classes := []string{"b", "b", "a", "a", "a"}
	// With k = 2 the nearer neighbour settles each tie. With k = 3 only the last vector is right.
	for k, want := range map[int]float64{1: 0.8, 2: 0.8, 3: 0.2} {
		if got := must(Accuracy(vectors, classes, k)); got != want {
			t.Errorf("the accuracy with k = %d is %g, want %g", k, got, want)
		}
	}
	// The predictions are 1.5, 1, 0.5, 1.5 and 2.5.
	if got, want := must(R2(vectors, []float64{0, 1, 2, 3, 4}, 2)), 1-9.0/10; !(math.Abs(got-want) < 1e-12) {
		t.Errorf("R2 is %g, want %g", got, want)
	}
}

func TestR2OfUnrelatedValues(t *testing.T) {
	if got := must(R2(noise(1, 1000, 2), noise(2, 1, 1000)[0], 4)); !(math.Abs(got+0.25) < 0.08) {
		t.Errorf("R2 is %g, want about -1/4", got)
	}
}

func failure[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func nearestError(vectors [][]float64, query []float64, k int) error {
	_, _, err := Nearest(vectors, query, k)
	return err
}

func TestBadVectors(t *testing.T) {
	for want, v := range map[string][][]float64{
		"got 0 vector(s)":             nil,
		"vector 0 is empty":           {{}, {}, {}},
		"vector 2 has 1 entries":      {{1, 2}, {3, 4}, {5}},
		"entry 1 of vector 2 is NaN":  {{1, 2}, {3, 4}, {5, math.NaN()}},
		"entry 0 of vector 1 is -Inf": {{1, 2}, {math.Inf(-1), 4}, {5, 6}},
	} {
		wantError(t, failure(Standardize(v)), want)
		wantError(t, failure(PCA(v, 1)), want)
		wantError(t, failure(TSNE(t.Context(), v, DefaultTSNE())), want)
		wantError(t, failure(Accuracy(v, []string{"a", "b", "c"}, 1)), want)
		wantError(t, failure(R2(v, []float64{1, 2, 3}, 1)), want)
		wantError(t, nearestError(v, []float64{1, 2}, 1), want)
	}
}

func TestBadArguments(t *testing.T) {
	v, same := noise(1, 3, 2), slices.Repeat([][]float64{{0.1, 0.7}}, 50)
	for want, err := range map[string]error{
		"got 1 vector(s), want 2":       failure(Standardize(v[:1])),
		"components is 0":               failure(PCA(v, 0)),
		"components is 3, want 1 to 2":  failure(PCA(v, 3)),
		"PCA: the vectors are all the":  failure(PCA(same, 1)),
		"TSNE: the vectors are all the": failure(TSNE(t.Context(), same, DefaultTSNE())),
		"too few for a Perplexity":      failure(TSNE(t.Context(), v, DefaultTSNE())),
		"over the limit of 5000":        failure(TSNE(t.Context(), noise(1, maxTSNE+1, 1), DefaultTSNE())),
		"Perplexity is NaN":             failure(TSNE(t.Context(), v, TSNEConfig{Perplexity: math.NaN()})),
		"Iterations is 0":               TSNEConfig{}.Validate(),
		"Exaggeration is 0":             TSNEConfig{}.Validate(),
		"over the limit of 10000":       failure(Accuracy(noise(1, maxGram+1, 1), nil, 1)),
		"there are 2 classes":           failure(Accuracy(v, []string{"a", "b"}, 1)),
		"classes are all the same":      failure(Accuracy(v, []string{"a", "a", "a"}, 1)),
		"k is 3, want 1 to 2":           failure(Accuracy(v, []string{"a", "b", "a"}, 3)),
		"values are all the same":       failure(R2(v, []float64{1, 1, 1}, 1)),
		"value 1 is NaN":                failure(R2(v, []float64{1, math.NaN(), 1}, 1)),
		"the query has 1 entries":       nearestError(v, []float64{1}, 1),
		"of the query is NaN":           nearestError(v, []float64{1, math.NaN()}, 1),
		"k is 0, want 1 to 3":           nearestError(v, v[0], 0),
	} {
		wantError(t, err, want)
	}
}

// Noise is the slowest case for PCA, since no direction stands out.
func BenchmarkPCA(b *testing.B) {
	for _, c := range [][3]int{{2000, 2000, 2}, {2000, 2000, 64}, {1000, 25_000, 2}, {3000, 256, 2}} {
		b.Run(fmt.Sprint(c), func(b *testing.B) {
			vectors := noise(1, c[0], c[1])
			for b.Loop() {
				must(PCA(vectors, c[2]))
			}
		})
	}
}
