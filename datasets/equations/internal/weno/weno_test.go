package weno

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"
)

func TestReconstructionIsOfFifthOrder(t *testing.T) {
	worst := func(n int) (e float64) {
		dx, means := 2*math.Pi/float64(n), make([]float64, n)
		for j := range means { // Both signs occur, so both sides of a face are used.
			means[j] = 0.3 + (math.Cos(float64(j)*dx)-math.Cos(float64(j+1)*dx))/dx
		}
		for j, u := range New(means, 2*math.Pi, nil).Faces() {
			e = max(e, math.Abs(u-0.3-math.Sin(float64(j)*dx)))
		}
		return e
	}
	if order := math.Log2(worst(40) / worst(80)); !(math.Abs(order-5) < 0.3) {
		t.Errorf("the observed order is %.2f, want 5", order)
	}
}

// On [0, 8), u jumps up from low to high at x = 2 and back down at x = 6.
func TestRiemannProblems(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		const n, dx = 160, 0.05
		low := rapid.Float64Range(-1.5, 0.5).Draw(rt, "low")
		high := low + rapid.Float64Range(0.5, 1).Draw(rt, "jump")
		means := slices.Repeat([]float64{low}, n)
		copy(means[n/4:], slices.Repeat([]float64{high}, n/2))
		total := floats.Sum(means)
		if err := New(means, 8, nil).Advance(t.Context(), 1); err != nil {
			rt.Fatal(err)
		}
		var miss float64
		for j, u := range means {
			x := (float64(j) + 0.5) * dx
			want := min(max(x-2, low), high) // The rarefaction.
			if x > 6+(low+high)/2 {          // The shock.
				want = low
			}
			miss += math.Abs(u-want) * dx
		}
		if overshoot := max(slices.Max(means)-high, low-slices.Min(means)); !(miss < 1.5*dx*(high-low) && overshoot < 0.01) {
			rt.Errorf("the L1 error is %.3g and the overshoot %.3g", miss, overshoot)
		}
		if drift := floats.Sum(means) - total; !(math.Abs(drift) < 1e-11) {
			rt.Errorf("the total changed by %g", drift)
		}
	})
}
