package classical_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

func ExampleLinear() {
	readings := field.Readings{Points: []field.Reading{
		{At: []float64{0, 0}, Value: 10},
		{At: []float64{0, 4}, Value: 14},
		{At: []float64{60, 2}, Value: 18},
	}}
	fit, err := classical.Linear{}.Reconstruct(context.Background(), readings)
	if err != nil {
		log.Fatal(err)
	}
	// One point between the readings, and one after the last.
	values, err := fit.At([]float64{30, 2}, []float64{90, 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4g\n", values)
	// Output: [15 18]
}
