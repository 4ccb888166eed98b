package classical_test

import (
	"context"
	"fmt"
	"log"
	"math"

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

func ExampleGaussianProcess() {
	// Five sensors watch a pulse go by at a speed of 2.
	pulse := func(t, x float64) float64 { return math.Exp(-(x - 2*t) * (x - 2*t)) }
	var readings field.Readings
	for frame := range 60 {
		for sensor := range 5 {
			t, x := 0.1*float64(frame), 3*float64(sensor)
			readings.Points = append(readings.Points, field.Reading{At: []float64{t, x}, Value: pulse(t, x)})
		}
	}
	// At t = 2.25 its peak, of height 1, is halfway between two of them.
	for _, method := range []field.Reconstructor{classical.Cubic{}, classical.GaussianProcess{}} {
		fit, err := method.Reconstruct(context.Background(), readings)
		if err != nil {
			log.Fatal(err)
		}
		peak, err := fit.At([]float64{2.25, 4.5})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%T: %.1f\n", method, peak[0])
	}
	// Output:
	// classical.Cubic: 0.1
	// classical.GaussianProcess: 1.0
}
