package mae_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/runs"
)

func Example() {
	dir, _ := os.MkdirTemp("", "runs")
	defer func() { _ = os.RemoveAll(dir) }()
	ctx := runs.WithStore(context.Background(), dir)

	heat := equations.DefaultHeat()
	heat.Frames, heat.Points = 40, 25
	data, _ := equations.Generate(ctx, heat, 65, 1)
	train, test, _ := field.Split(data, 64)

	cfg := mae.Default1D()
	cfg.Encoder.Depth, cfg.Decoder.Depth, cfg.MaskRatios = 1, 1, []float64{0.5}
	cfg.Steps, cfg.Batch = 200, 8
	model, err := mae.Train(ctx, train, cfg)
	if err != nil {
		log.Fatal(err)
	}

	truth, _ := test.At(0)
	masked, _ := model.Hide(truth, 0.5, 1)
	filled, err := model.Fill(masked)
	if err != nil {
		log.Fatal(err)
	}
	e, _ := field.Score(filled, truth)
	fmt.Println("within 20%:", e.Relative < 0.2)
	// Output: within 20%: true
}
