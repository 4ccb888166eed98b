package coefficients_test

import (
	"fmt"
	"log"
	"math"

	"github.com/goursat-lab/goursat/datasets/coefficients"
	"github.com/goursat-lab/goursat/field"
)

// A pulse that is labelled with the speed 0.4 moves twice as fast.
func ExampleFit() {
	grid := field.Grid{field.Span("t", 0, 1, 50), field.Span("x", 0, 2, 100)}
	f, err := field.FromFunc(grid, func(p []float64) float64 {
		s := p[1] - 0.5 - 0.8*p[0]
		return math.Exp(-20 * s * s)
	})
	if err != nil {
		log.Fatal(err)
	}
	f.Label = field.Label{Equation: "advection", Coefficients: []field.Coefficient{{Name: "c", Value: 0.4}}}

	fit, err := coefficients.Fit(f)
	if err != nil {
		log.Fatal(err)
	}
	c := fit.Advection[0]
	fmt.Printf("c is %.3f, not %g: the data %v its label\n", c.Value, c.Label, fit.Verdict)
	// Output: c is 0.800, not 0.4: the data disobeys its label
}
