package equations

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func relativeError(got, want []float64) float64 {
	return floats.Distance(got, want, 2) / floats.Norm(want, 2)
}

// The reference refines both the grid and the step, since the tolerance sets both.
func TestSolversMeetTheirTolerance(t *testing.T) {
	sharpest := DefaultKdVBurgers()
	sharpest.Alpha, sharpest.Beta, sharpest.Gamma = Range{6, 6}, Range{0.1, 0.1}, Range{}
	for _, tc := range []struct {
		eq                        func(tolerance float64) Equation
		tolerance, refined, limit float64
		samples                   int
	}{
		{func(tol float64) Equation { e := DefaultKdVBurgers(); e.Tolerance = tol; return e }, DefaultKdVBurgers().Tolerance, 1e-8, 1e-5, 8},
		{func(tol float64) Equation { e := sharpest; e.Tolerance = tol; return e }, sharpest.Tolerance, 1e-7, 1e-5, 2},
		{func(tol float64) Equation { e := viscousBurgers(); e.Tolerance = tol; return e }, DefaultBurgers().Tolerance, 1e-8, 1e-5, 3},
		{func(tol float64) Equation { // Errors grow once it is chaotic.
			e := DefaultKuramotoSivashinsky()
			e.Tolerance, e.Frames, e.End = tol, 21, 20
			return e
		}, DefaultKuramotoSivashinsky().Tolerance, 1e-8, 1e-4, 3},
		{func(tol float64) Equation { e := DefaultBurgers2D(); e.Tolerance = tol; return e }, DefaultBurgers2D().Tolerance, 5e-4, 5e-3, 1},
	} {
		for i := range tc.samples {
			got, want := sample(t, tc.eq(tc.tolerance), 1, i), sample(t, tc.eq(tc.refined), 1, i)
			wantBelow(t, fmt.Sprint(got.Label), relativeError(got.Values, want.Values), tc.limit)
		}
	}
}

func TestShocksConverge(t *testing.T) {
	solve := func(resolution int) []float64 {
		eq := DefaultBurgers()
		eq.Resolution, eq.Frames, eq.End = resolution, 100, 4
		return sample(t, eq, 1, 1).Values // Its shocks move, so they cross the recorded points.
	}
	want := solve(1600)
	miss := func(resolution int) float64 {
		return floats.Distance(solve(resolution), want, 1) / floats.Norm(want, 1)
	}
	coarse, fine := miss(100), miss(DefaultBurgers().Resolution)
	wantBelow(t, "the relative L1 error", fine, min(0.003, coarse/3))
}

func TestNavierStokesConvergesAtEarlyTimes(t *testing.T) {
	solve := func(resolution int) []float64 {
		eq := DefaultNavierStokes()
		eq.Resolution, eq.Frames, eq.Points, eq.End = resolution, 3, 16, 2
		return sample(t, eq, 1, 0).Values
	}
	want := solve(192)
	coarse, fine := relativeError(solve(32), want), relativeError(solve(64), want)
	wantBelow(t, "the relative error", fine, min(0.05, coarse/2))
}

func TestSmokeConvergesAtFirstOrder(t *testing.T) {
	// The centres of n cells are among those of 3n.
	solve := func(factor int) (u []float64) {
		eq := DefaultSmoke()
		eq.Sampling, eq.Step = Sampling{Frames: 1, Points: 12 * factor, Start: 4.5, End: 4.5}, 1.5/float64(factor)
		f := sample(t, eq, 1, 0)
		for c := range 12 * 12 {
			u = append(u, f.Values[3*((c/12*factor+factor/2)*eq.Points+c%12*factor+factor/2):][:3]...)
		}
		return u
	}
	middle := solve(3)
	if order := math.Log(relativeError(solve(1), middle)/relativeError(middle, solve(9))) / math.Log(3); !(order > 0.7) {
		t.Errorf("the observed order is %.2f, want about 1", order)
	}
}

func TestSmokeStartsWithUnitVarianceAndRises(t *testing.T) {
	eq := DefaultSmoke()
	eq.Start, eq.End, eq.Frames = 0, 30, 2
	f := sample(t, eq, 1, 0)
	var density, height [2][]float64
	for i := range f.Grid.Len() {
		frame := i / (32 * 32)
		density[frame], height[frame] = append(density[frame], f.Values[3*i]), append(height[frame], f.Grid.Point(i)[2])
	}
	wantBelow(t, "the error of the mean square", math.Abs(floats.Dot(density[0], density[0])/(32*32)-1), 1e-6)
	if before, after := stat.Mean(height[0], density[0]), stat.Mean(height[1], density[1]); !(after > before+1) {
		t.Errorf("the centre of mass goes from y = %.1f to %.1f, want it to rise", before, after)
	}
}

func TestPointsOnlySampleTheSolution(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		points, stride, seed := rapid.IntRange(2, 60).Draw(t, "points"), rapid.IntRange(2, 3).Draw(t, "stride"), rapid.Uint64().Draw(t, "seed")
		var values [2][]float64
		for k, n := range []int{points, points * stride} {
			kdv, heat := DefaultKdVBurgers(), DefaultHeat()
			kdv.Sampling = Sampling{Frames: 2, Points: n, End: 0.3}
			heat.Sampling = kdv.Sampling
			for row := range slices.Chunk(slices.Concat(sample(t, kdv, seed, 0).Values, sample(t, heat, seed, 0).Values), n/points) {
				values[k] = append(values[k], row[0])
			}
		}
		if e := maxError(values[0], values[1]); !(e < 1e-6) {
			t.Errorf("the shared points differ by %g", e)
		}
	})
}
