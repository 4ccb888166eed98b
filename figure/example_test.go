package figure_test

import (
	"context"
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

// A figure that is saved with its data can be made again, here for another venue.
func ExampleFigure_SaveWithData() {
	dir, err := os.MkdirTemp("", "figures")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	ctx := figure.Track(context.Background()) // Train and fit with ctx, and the file names those runs.
	loss := figure.Series{Label: "gated", Y: []float64{0.9, 0.3, 0.1}}.PlusMinus([]float64{0.2, 0.1, 0.02})
	fig := figure.Row(
		figure.Curves(figure.Axes{X: "epoch", Y: "loss"}, loss),
		figure.Curves(figure.Axes{X: "epoch", Y: "loss", LogY: true}, loss),
	).Lettered().For(figure.NeurIPS)
	if err := fig.SaveWithData(ctx, filepath.Join(dir, "loss.pdf")); err != nil {
		log.Fatal(err)
	}

	saved, err := figure.Open(filepath.Join(dir, "loss.figure.npz"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(saved.Figure.For(figure.IEEEPage).Save(filepath.Join(dir, "wide.pdf")))
	// Output: <nil>
}
