package mae

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/goursat-lab/goursat/datasets/equations"
)

func TestLossFallsOnSmoke(t *testing.T) {
	ctx, eq := newStore(t), equations.DefaultSmoke()
	eq.Points = 16
	c := Default2D()
	c.Window, c.Patch, c.MaskRatios, c.Share = 4, []int{2, 4, 4}, []float64{0.75}, 0.5
	c.Encoder.Depth, c.Decoder.Depth, c.Steps, c.Batch = 1, 1, 150, 8
	loss := must(Train(ctx, must(equations.Generate(ctx, eq, 8, 1)), c)).Loss()
	if first, last := stat.Mean(loss[:15], nil), stat.Mean(loss[135:], nil); !(last < 0.7*first) {
		t.Errorf("the loss went from %.3g to %.3g", first, last)
	} else {
		t.Logf("the loss went from %.3g to %.3g", first, last)
	}
}
