package mae

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

func TestFillCommutesWithUnits(t *testing.T) {
	data := waves(2, 1, 8, 12)
	m := must(Train(newStore(t), data, shrink(Default1D())))
	masked := must(m.Hide(data[0], 0.5, 1))
	want := must(m.Fill(masked))
	for _, to := range [][2]float64{{1, 300}, {1e-9, 0}, {-3, 1}, {1e40, -1e41}} {
		got := must(m.Fill(masked.Map(func(u float64) float64 { return to[0]*u + to[1] })))
		if e := must(field.Score(got.Map(func(w float64) float64 { return (w - to[1]) / to[0] }), want)); !(e.Max < 1e-4) {
			t.Errorf("the fill of %g u + %g differs from u's by %g", to[0], to[1], e.Max)
		}
	}
	if got := must(m.Fill(masked.Map(func(u float64) float64 { return 0*u + 7 }))); floats.Min(got.Values) != 7 || floats.Max(got.Values) != 7 {
		t.Errorf("a constant 7 is filled with %g to %g", floats.Min(got.Values), floats.Max(got.Values))
	}
}

// The stored model was trained without Normalize, so an offset wrecks its network.
func TestFillFallsBackOnKriging(t *testing.T) {
	m, f := must(Open("testdata/model-v1-rotary", Hooks{})), waves(1, 1, 8, 16)[0]
	floats.AddConst(30, f.Values)
	masked := must(m.Hide(f, 0.5, 1))
	alone, checked := must(field.Score(must(m.completed(masked)), f)), must(field.Score(must(m.Fill(masked)), f))
	if !(alone.RMSE > 1 && checked.RMSE < 0.2) {
		t.Errorf("the RMSE is %.3g, and %.3g for the network alone", checked.RMSE, alone.RMSE)
	}
}

// A window of this field is too short to show that it hardly changes.
func TestFillIsNoWorseThanTheProcessOfTheWholeRecord(t *testing.T) {
	m := must(Open("testdata/model-v1-rotary", Hooks{}))
	f := must(field.FromFunc(waves(1, 1, 48, 16)[0].Grid, func(p []float64) float64 { return math.Sin(30*p[1]*p[1]) * (1 + 0.1*p[0]) }))
	masked := must(m.Hide(f, 0.75, 1))
	kriged := must(must(classical.GaussianProcess{}.Reconstruct(t.Context(), must(masked.Readings()))).On(f.Grid))
	if got, want := must(field.Score(must(m.Fill(masked)), f)).RMSE, must(field.Score(kriged, f)).RMSE; !(got <= 1.1*want && want < 0.01) {
		t.Errorf("the RMSE is %.3g, and %.3g for the Gaussian process", got, want)
	}
}

func TestAnyShapeIsTaken(t *testing.T) {
	m := must(Open("testdata/model-v1-rotary", Hooks{}))
	for _, shape := range [][]int{{1, 16}, {3, 9}, {7, 13}, {9, 70}, {4, 3}} {
		f := waves(1, 1, shape...)[0]
		masked := must(m.Hide(f, 0.5, 1))
		filled := must(m.Fill(masked))
		if e := must(field.Score(filled, f)); !filled.Grid.Equal(f.Grid) || floats.HasNaN(filled.Values) || shape[0] > 4 && e.Relative > 0.3 {
			t.Errorf("%v: the relative error is %.2g", shape, e.Relative)
		}
	}
}

func TestRegriddingKeepsCubicsAndPatches(t *testing.T) {
	n := newNetwork(shrink(Default1D()), domain{Channels: 1, Least: []int{12}, Most: []int{16}})
	rapid.Check(t, func(t *rapid.T) {
		shape := []int{rapid.IntRange(4, 11).Draw(t, "frames"), rapid.IntRange(6, 60).Draw(t, "points")}
		f := must(field.FromFunc(waves(1, 1, shape...)[0].Grid, func(p []float64) float64 { return p[0]*p[1] + p[1]*p[1]*p[1] }))
		r := n.regridding(shape)
		if got := r.back(r.forward(f.Values)); !floats.EqualApprox(got, f.Values, 1e-9) {
			t.Errorf("a cubic comes back %g off", floats.Distance(got, f.Values, math.Inf(1)))
		}
		hidden := rapid.SliceOfN(rapid.Bool(), r.net.patches(), r.net.patches()).Draw(t, "hidden")
		values := r.forward(r.without(f, hidden).Values)
		for p, patch := range r.net.offsets() {
			if slices.ContainsFunc(patch, func(i int) bool { return math.IsNaN(values[i]) != hidden[p] }) {
				t.Fatalf("patch %d does not keep its state", p)
			}
		}
	})
}

// diffusing returns three waves that drift at the speed c and decay by nu.
func diffusing(c, nu float64, points int) *field.Field {
	f := must(field.FromFunc(waves(1, 1, 12, points)[0].Grid, func(p []float64) (u float64) {
		for _, k := range []float64{2 * math.Pi, 4 * math.Pi, 6 * math.Pi} {
			u += math.Exp(-nu*k*k*p[0]) * math.Sin(k*(p[1]-c*p[0])+k*k/7)
		}
		return 5 + u
	}))
	f.Label.Boundary = field.Periodic
	return f
}

func TestCodesAddUpToTheSummedEquation(t *testing.T) {
	ctx, c := newStore(t), shrink(Default1D())
	c.Window, c.Terms = 6, []int{2}
	data := field.Fields{diffusing(1, 0.01, 48), diffusing(-0.5, 0.03, 48), diffusing(0.1, 0.05, 48), diffusing(-1, 0, 48)}
	m := must(Open(must(Train(ctx, data, c)).Dir(), Hooks{}))
	drift, heat := must(m.Code(diffusing(0.7, 0, 40))), must(m.Code(diffusing(0, 0.01, 64)))
	if got := drift.String(); got != "u_t = -0.7*u_x, for u less 5" || !slices.Equal(heat.Terms(), []string{"1", "u_x", "u_xx"}) {
		t.Errorf("got %q, and the terms %q", got, heat.Terms())
	}
	want := diffusing(0.7, 0.02, 56)
	got := must(must(drift.Add(heat.Scale(2))).Rollout(ctx, must(want.Frame(0)), want.Grid[0]))
	if e := must(field.Score(got, want)); !(e.Max < 0.01) {
		t.Errorf("the rollout of %v and twice %v is off by %g", drift, heat, e.Max)
	}
	must(m.Code(must(m.Hide(want, 0.5, 1))))

	_, err := heat.Scale(-100).Rollout(ctx, want, want.Grid[0])
	if !errors.Is(err, ErrBlowUp) {
		t.Errorf("backward diffusion gave the error %v", err)
	}
	uneven := diffusing(1, 0, 32)
	uneven.Grid[1].Coords[3] += 0.01
	_, err = m.Code(uneven)
	wantError(t, err, "even grid")
	_, err = m.Code(diffusing(1, 0, 8))
	wantError(t, err, "16 points")
	_, err = heat.Rollout(ctx, walled(waves(1, 1, 4, 16))[0], want.Grid[0])
	wantError(t, err, "periodic")
	_, err = heat.Add(nil)
	wantError(t, err, "Model.Code")
	_, err = heat.Interpolate(drift, math.NaN())
	wantError(t, err, "not finite")
	_, err = must(Open("testdata/model-v1-rotary", Hooks{})).Code(want)
	wantError(t, err, "Terms")
}
