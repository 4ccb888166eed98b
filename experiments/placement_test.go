package experiments_test

import (
	"math"
	"testing"

	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

func TestPlacedSensorsBeatRandomOnes(t *testing.T) {
	var test field.Fields
	for phase := range 4 {
		f, _ := field.FromFunc(field.Grid{field.Span("t", 0, 1, 12), field.Span("x", 0, 1, 48)}, func(p []float64) float64 {
			return math.Sin(17*p[1]+float64(phase)) * math.Cos(5*p[0]-3*p[1])
		})
		test = append(test, f)
	}
	c := experiments.DefaultSensorPlacement(test, classical.GaussianProcess{})
	c.Rate, c.Counts = 0.07, []int{0, 6}
	table, err := c.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	rmse, _ := table.Column("RMSE")
	if none, placed, even, random := rmse[0], rmse[1], rmse[3], rmse[5]; !(placed < random && even < random && random < none) {
		t.Errorf("got\n%v", table)
	}
	c.Counts = []int{0}
	if _, err := c.Run(t.Context()); err == nil {
		t.Error("a config without sensors was accepted")
	}
}
