package field_test

import (
	"fmt"
	"log"

	"github.com/goursat-lab/goursat/field"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// Sample a field with two fixed sensors, and score a guess on the points that they did not see.
func Example() {
	grid := field.Grid{field.Span("t", 0, 1, 2), field.Span("x", 0, 3, 4)}
	truth := must(field.FromFunc(grid, func(p []float64) float64 { return p[1] - p[0] }))
	readings := must(field.Sample(truth, field.Regular{Stride: 2}))
	fmt.Println(must(readings.On(grid)).Values)

	guess := must(field.FromFunc(grid, func(p []float64) float64 { return p[1] }))
	score := must(field.Score(guess, must(truth.Without(readings))))
	fmt.Printf("RMSE %.3f over %d unobserved points\n", score.RMSE, score.Count)
	// Output:
	// [0 NaN 2 NaN -1 NaN 1 NaN]
	// RMSE 0.707 over 4 unobserved points
}
