package downstream_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/mae/downstream"
	"github.com/goursat-lab/goursat/pretrained"
	"github.com/goursat-lab/goursat/runs"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// The shipped encoder never saw advection, yet a small head on it tells the speed.
func Example() {
	dir := must(os.MkdirTemp("", "runs"))
	defer func() { _ = os.RemoveAll(dir) }()
	ctx := runs.WithStore(context.Background(), dir)

	data := must(equations.Generate(ctx, equations.DefaultAdvection(), 120, 1))
	train, test, err := field.Split(data, 100)
	if err != nil {
		log.Fatal(err)
	}
	cfg := downstream.DefaultFeatures(must(pretrained.MAE1D()))
	cfg.Encoder.Mode, cfg.HeadSteps = downstream.Frozen, 300
	regressor := must(downstream.TrainRegressor(ctx, train, []string{"c"}, cfg))

	e := must(regressor.Score(ctx, test))
	fmt.Println("under a third of a constant's error:", e.RMSE < e.Constant/3)
	fmt.Println("estimated:", must(regressor.Predict(must(test.At(0))))[0].Name)
	// Output:
	// under a third of a constant's error: true
	// estimated: c
}
