package runs_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"time"

	"github.com/goursat-lab/goursat/runs"
)

// The error of a Monte Carlo integral falls as the root of the number of samples.
func ExampleSweep() {
	type config struct{ Samples int }
	trial := func(_ context.Context, c config, seed uint64) ([]runs.Metric, error) {
		random, sum := rand.New(rand.NewPCG(seed, 0)), 0.0
		for range c.Samples {
			sum += random.Float64()
		}
		return []runs.Metric{{Name: "error", Value: math.Abs(sum/float64(c.Samples) - 0.5)}}, nil
	}
	table, err := runs.Sweep(context.Background(), config{}, []uint64{1, 2, 3}, trial,
		runs.Vary("samples", func(c *config, n int) { c.Samples = n }, 100, 10000))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table)
	fmt.Println(table.Summary())
	// Output:
	// samples  seed  error
	// 100      1     0.08298
	// 100      2     0.0066
	// 100      3     0.01832
	// 10000    1     0.001099
	// 10000    2     0.004115
	// 10000    3     0.004032
	// samples  seeds  error mean  error sd
	// 100      3      0.03596     0.04113
	// 10000    3      0.003082    0.001718
}

// The sweep of a program that runs on a cluster's login node, with the store in a shared folder.
func ExampleWithSlurm() {
	ctx := runs.WithStore(context.Background(), "/scratch/runs")
	ctx = runs.WithSlurm(ctx, runs.Slurm{Partition: "gpu", Time: 2 * time.Hour, GPUs: 1})
	table, err := runs.Sweep(ctx, 0.0, []uint64{1, 2, 3}, func(_ context.Context, rate float64, seed uint64) ([]runs.Metric, error) {
		return []runs.Metric{{Name: "draw", Value: rand.New(rand.NewPCG(seed, 0)).ExpFloat64() / rate}}, nil // In a task.
	}, runs.Vary("rate", func(c *float64, rate float64) { *c = rate }, 1, 10))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.Summary()) // Here alone.
}

// Runs usually come from [runs.List] or [runs.Find].
func ExampleDiff() {
	narrow := runs.Run{Kind: "model", Key: "016d", Config: `{"Net":{"Width":32,"Depth":2}}`, Metrics: []runs.Metric{{Name: "RMSE", Value: 0.07}}}
	wide := runs.Run{Kind: "model", Key: "9f3a", Config: `{"Net":{"Width":64,"Depth":2}}`, Metrics: []runs.Metric{{Name: "RMSE", Value: 0.05}}}
	fmt.Println(runs.Diff(narrow, wide))
	// Output:
	//            model-016d  model-9f3a
	// Net.Width  32          64
	// RMSE       0.07        0.05
}
