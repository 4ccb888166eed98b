package npde_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

func Example() {
	dir, _ := os.MkdirTemp("", "runs")
	defer func() { _ = os.RemoveAll(dir) }()
	ctx := runs.WithStore(context.Background(), dir)

	// Train on travelling waves that differ in phase.
	grid := field.Grid{field.Span("t", 0, 1, 9), field.Span("x", 0, 3, 16)}
	var waves field.Fields
	for phase := range 24 {
		f, _ := field.FromFunc(grid, func(p []float64) float64 { return math.Sin(p[1] - p[0] + float64(phase)) })
		waves = append(waves, f)
	}
	cfg := npde.DefaultConfig()
	cfg.Latent, cfg.Cells, cfg.Steps, cfg.Encoder = 4, 4, 300, false
	model, err := npde.Train(ctx, waves, cfg)
	if err != nil {
		log.Fatal(err)
	}

	// Three readings of sin(x − t + 0.5) pin down a new one.
	fit, err := model.Reconstruct(ctx, field.Readings{Points: []field.Reading{
		{At: []float64{0.1, 0.6}, Value: 0.841},
		{At: []float64{0.5, 2.0}, Value: 0.909},
		{At: []float64{0.8, 2.8}, Value: 0.598},
	}})
	if err != nil {
		log.Fatal(err)
	}
	u, _ := fit.At([]float64{0.5, 1.57})
	fmt.Printf("%.1f\n", u[0])
	// Output: 1.0
}
