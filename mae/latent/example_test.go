package latent_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/mae/latent"
)

func Example() {
	rng := rand.New(rand.NewPCG(1, 2))
	var vectors [][]float64
	var classes []string
	for i := range 90 {
		v := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		v[i%3] += 20
		vectors, classes = append(vectors, v), append(classes, []string{"heat", "Burgers", "KS"}[i%3])
	}

	points, err := latent.TSNE(context.Background(), vectors, latent.DefaultTSNE())
	if err != nil {
		log.Fatal(err)
	}
	accuracy, err := latent.Accuracy(vectors, classes, 5)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d points of %d coordinates, 5-NN accuracy %.0f%%\n", len(points), len(points[0]), 100*accuracy)
	// Output: 90 points of 2 coordinates, 5-NN accuracy 100%
}

func ExampleNearest() {
	fmt.Println(latent.Nearest([][]float64{{3, 4}, {9, 9}, {0, 1}}, []float64{0, 0}, 2))
	// Output: [2 0] [1 5] <nil>
}
