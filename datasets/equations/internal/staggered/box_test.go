package staggered

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func boxOf(n int, density func(x, y float64) float64) *Box {
	b := NewBox(n, 32)
	b.Density.fill(func(i, j int) float64 { return density((float64(i)+0.5)*b.dx, (float64(j)+0.5)*b.dx) })
	return b
}

func blob(x, y float64) float64 { return math.Exp(-((x-16)*(x-16) + (y-12)*(y-12)) / 30) }

func TestInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, nu := rapid.IntRange(4, 15).Draw(t, "n"), rapid.Float64Range(0, 5).Draw(t, "nu")
		b := boxOf(n, blob)
		low, high := slices.Min(b.Density.Values), slices.Max(b.Density.Values)
		for range 6 {
			b.Step(1.5, nu, 0.5)
		}
		for i := range n {
			if b.Vx.at(0, i) != 0 || b.Vx.at(n, i) != 0 || b.Vy.at(i, 0) != 0 || b.Vy.at(i, n) != 0 {
				t.Fatal("the flow crosses a wall")
			}
			for j := range n {
				divergence := b.Vx.at(i+1, j) - b.Vx.at(i, j) + b.Vy.at(i, j+1) - b.Vy.at(i, j)
				density := b.Density.at(i, j)
				if !(math.Abs(divergence) < 1e-12 && density >= low-1e-12 && density <= high+1e-12 && math.Abs(density-b.Density.at(n-1-i, j)) < 1e-10) {
					t.Fatalf("cell (%d, %d) has divergence %g and density %g, against %g in its mirror image", i, j, divergence, density, b.Density.at(n-1-i, j))
				}
			}
		}
		if _, vy := b.Velocity(n/2, n/2); !(vy > 0) {
			t.Fatalf("the blob rises at %g", vy)
		}
	})
}

// The force (0, cos kx sin ky) less a gradient is (-sin kx cos ky, cos kx sin ky)/2.
func TestFirstAccelerationConvergesToTheExactOne(t *testing.T) {
	const k = math.Pi / 32
	worst := func(n int) (e float64) {
		b := boxOf(n, func(x, y float64) float64 { return math.Cos(k*x)*math.Sin(k*y) + 3 })
		b.Step(1, 0, 1)
		for c := range n * n {
			x, y := k*(float64(c/n)+0.5)*b.dx, k*(float64(c%n)+0.5)*b.dx
			vx, vy := b.Velocity(c/n, c%n)
			e = max(e, math.Hypot(vx+math.Sin(x)*math.Cos(y)/2, vy-math.Cos(x)*math.Sin(y)/2))
		}
		return e
	}
	if order := math.Log2(worst(16) / worst(32)); !(math.Abs(order-2) < 0.1) {
		t.Errorf("the observed order is %.2f, want 2", order)
	}
}
