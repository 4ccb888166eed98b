package figure_test

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
)

func ExampleComparison() {
	grid := field.Grid{field.Span("t", 0, 2, 50), field.Span("x", 0, 1, 64)}
	wave := func(speed float64) *field.Field {
		f, err := field.FromFunc(grid, func(p []float64) float64 { return math.Sin(2 * math.Pi * (p[1] - speed*p[0])) })
		if err != nil {
			log.Fatal(err)
		}
		return f
	}
	truth := wave(0.4)
	readings, err := field.Sample(truth, field.Random{Rate: 0.05, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "figures")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	fig := figure.Comparison(truth, readings, figure.Panel{Title: "Too slow, c = 0.38", Field: wave(0.38)})
	fmt.Println(fig.Save(filepath.Join(dir, "advection.pdf"))) // In a cell: figure.Show(fig)
	// Output: <nil>
}

// Bad input is reported when the figure is shown or saved.
func ExampleCurves() {
	fig := figure.Curves(figure.Axes{X: "sampling rate", Y: "RMSE", LogY: true},
		figure.Series{Label: "linear", X: []float64{0.01, 0.02, 0.05}, Y: []float64{0.31, 0.17}})
	fmt.Println(figure.Show(fig))
	// Output: figure: Curves: series 1 ("linear") has 3 values in X and 2 in Y, want as many, or a nil X
}
