package reconstruct_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct"
)

// Independent errors are best weighted by their inverse variances.
func TestWeightsAndErrorsAreThePlantedOnes(t *testing.T) {
	truth, r := sample(wave, field.Random{Rate: 0.5, Seed: 1})
	methods := oracles(0.1, 0.2, 3)
	result := unpinned(t, r, methods...)
	for m, want := range [][2]float64{{0.1, 0.8}, {0.2, 0.2}, {3, 0}} {
		near(t, "the held-out error", result.Table.Rows[m].RMSE[0], want[0], want[0]/15)
		near(t, "the weight", result.Table.Rows[m].Weight[0], want[1], want[1]/5)
	}
	useless := methods[2].Reconstructor.(*oracle)
	before, best := useless.evals, 1/math.Hypot(10, 5)
	near(t, "the true error", rmse(result.Reconstruction, truth), best, best/20)
	near(t, "the reported error", result.Table.Combined.RMSE[0], best, best/20)
	must(result.Samples(plane, 1, 1))
	if useless.evals != before {
		t.Error("a method without weight was evaluated")
	}
}

func TestFewReadingsCostLittleAndDoNotFlatter(t *testing.T) {
	for _, sizes := range [][]float64{{0.3, 0.1, 0.3, 1, 1, 1}, {0.1, 0.1, 0.1, 0.1, 0.1, 0.1}} {
		var actual, reported float64
		const trials = 30
		for seed := range uint64(trials) {
			truth, r := sample(wave, field.Random{Rate: 0.01, Seed: seed}) // 24 readings.
			result := unpinned(t, r, oracles(sizes...)...)
			actual += math.Pow(rmse(result.Reconstruction, truth), 2) / trials
			reported += result.Table.Combined.RMSE[0] * result.Table.Combined.RMSE[0] / trials
		}
		if !(math.Sqrt(actual) < 0.11 && reported > 0.9*actual) {
			t.Errorf("methods of errors %v gave %.4f and reported %.4f", sizes, math.Sqrt(actual), math.Sqrt(reported))
		}
	}
}

func TestEachChannelHasItsOwnWeights(t *testing.T) {
	_, r := sample(wave, field.Random{Rate: 0.1})
	r.Channels = []field.Channel{{Name: "u"}, {Name: "v"}}
	for i := range r.Points {
		r.Points[i].Channel = i % 2
	}
	result := must(auto(reconstruct.Method{Name: "a", Reconstructor: &oracle{errors: []float64{0.01, 1}}},
		reconstruct.Method{Name: "b", Reconstructor: &oracle{errors: []float64{5, 0.1}, seed: 1}}).Combine(t.Context(), r))
	if w := result.Table.Rows[0].Weight; w[0] < 0.95 || w[1] > 0.05 {
		t.Errorf("got\n%v", result.Table)
	}
	sd := must(result.SD(plane)).Values
	if !(sd[2001] > 3*sd[2000]) {
		t.Errorf("the channels' error bars are %v", sd[2000:2002])
	}
}

// An interpolator is poor across the gap that a held-out sensor leaves, yet better than a model in the real ones.
func TestWeightsFollowTheErrorInTheGaps(t *testing.T) {
	truth, r := sample(wave, field.Regular{Stride: 6})
	byDistance := honest(func(at []float64, seen []field.Reading) float64 {
		gap := math.Inf(1)
		for _, p := range seen[:min(len(seen), 11)] {
			gap = min(gap, math.Abs(p.At[1]-at[1]))
		}
		return 20 * gap * gap
	}, 1, 1)
	steady := honest(func([]float64, []field.Reading) float64 { return 0.1 }, 1, 2)
	result := must(auto(reconstruct.Method{Name: "model", Reconstructor: steady}, reconstruct.Method{Name: "near", Reconstructor: byDistance}).Combine(t.Context(), r))
	alone, rows := rmse(must(byDistance(r)), truth), result.Table.Rows
	if got := rmse(result.Reconstruction, truth); !(got < 1.05*alone && rows[1].RMSE[0] > 1.5*rows[0].RMSE[0]) {
		t.Errorf("the error is %g, and the best method's %g\n%v", got, alone, result.Table)
	}
	near(t, "the expected error", rows[1].Expected[0], alone, alone/4)
}

// A method that is nearly exact at every reading, and wrong between them, fools any hold-out.
func TestAModelExposesErrorsBetweenTheReadings(t *testing.T) {
	truth, r := sample(wave, field.Regular{Stride: 6})
	aliased := method(func(field.Readings) (*field.Reconstruction, error) {
		return field.NewReconstruction(2, nil, pointwise(func(at []float64) []float64 {
			return []float64{wave(at) + math.Sin(10*math.Pi*at[1]) + 0.06*white(at, 7)}
		})), nil
	})
	result := unpinned(t, r, model(0.05), reconstruct.Method{Name: "aliased", Reconstructor: aliased})
	near(t, "the error", rmse(result.Reconstruction, truth), 0.05, 0.005)
	near(t, "the aliased method's expected error", result.Table.Rows[1].Expected[0], 0.77, 0.05)
}

func TestAModelThatTheReadingsContradictGetsNoFavour(t *testing.T) {
	for _, mask := range []field.Mask{field.Random{Rate: 0.1}, field.Regular{Stride: 5}} {
		truth, r := sample(wave, mask)
		result, alone := must(auto(model(0.08), gp).Combine(t.Context(), r)), rmse(must(gp.Reconstruct(t.Context(), r)), truth)
		if got := rmse(result.Reconstruction, truth); !(got < 1.1*alone) {
			t.Errorf("the error is %g, and the Gaussian process's %g\n%v", got, alone, result.Table)
		}
	}
}

func TestACostlyMethodGoesOnOnlyIfItHelps(t *testing.T) {
	_, r := sample(wave, field.Regular{Stride: 6})
	for size, want := range map[float64]int{1: 1, 0.01: 12} {
		own := &oracle{errors: []float64{size}, seed: 5}
		costly := reconstruct.Method{Name: "costly", Reconstructor: declared{own, field.Traits{Costly: true}}}
		result := must(auto(costly, oracles(0.1)[0]).Combine(t.Context(), r))
		if row := result.Table.Rows[0]; own.fits != want || (row.Weight[0] > 0.9) != (size < 0.1) || result.Table.Held != len(r.Points) {
			t.Errorf("with an error of %g it was fitted %d times, want %d\n%v", size, own.fits, want, result.Table)
		}
	}
}

func TestATrainingGoesOnOnlyIfItPromises(t *testing.T) {
	long := must(field.FromFunc(field.Grid{field.Span("t", 0, 1, 150), field.Span("x", 0, 1, 16)}, wave))
	r, fit := must(field.Sample(long, field.Random{Rate: 0.6})), npde.DefaultFit()
	fit.Steps, fit.Cells, fit.Frames = 160, 8, 8
	for size, stops := range map[float64]bool{0.001: true, 10: false} {
		methods := auto(reconstruct.Method{Name: "npde", Reconstructor: fit}, oracles(size)[0])
		methods.Folds = 2
		row := must(methods.Combine(t.Context(), r)).Table.Rows[0]
		if strings.Contains(row.Note, "after 40 steps") != stops || (row.Weight[0] > 0.5) == stops {
			t.Errorf("beside an error of %g its row is %+v", size, row)
		}
	}
}

func TestErrorBarsAreRecalibratedAndSamplesAgree(t *testing.T) {
	truth, r := sample(wave, field.Random{Rate: 0.3, Seed: 2})
	rising := func(at []float64, _ []field.Reading) float64 { return 0.01 + 0.2*at[1] }
	result := unpinned(t, r, reconstruct.Method{Name: "bold", Reconstructor: honest(rising, 0.2, 1)},
		reconstruct.Method{Name: "shy", Reconstructor: honest(rising, 7, 2)})
	c := must(field.ScoreSD(must(result.On(plane)), must(result.SD(plane)), must(truth.Without(r))))
	if near(t, "the coverage", c.Coverage, 0.9, 0.03); !(c.CRPS < c.ConstantCRPS) {
		t.Errorf("got %+v", c)
	}
	at := []float64{0.5, 0.7}
	mean, sd := must(result.At(at))[0], must(result.SDAt(at))[0]
	var sum, squares float64
	const draws = 4000
	for _, draw := range must(result.Posterior.Draw(at, draws, 1)) {
		sum, squares = sum+(draw[0]-mean)/draws, squares+(draw[0]-mean)*(draw[0]-mean)/draws
	}
	near(t, "the samples' mean", sum, 0, sd/20)
	near(t, "the samples' standard deviation", math.Sqrt(squares), sd, sd/20)
}

func TestErrorBarsFindAFrontThatTheMethodDoesNotSee(t *testing.T) {
	_, r := sample(func(p []float64) float64 { return math.Tanh(100*(p[1]-0.3-0.1*p[0])) + 0.2*wave(p) }, field.Random{Rate: 0.2})
	fit := must(auto(linear).Reconstruct(t.Context(), r))
	var atFront, away float64
	for _, time := range plane[0].Coords {
		sd := must(fit.SDAt([]float64{time, 0.3 + 0.1*time}, []float64{time, 0.8}))
		atFront, away = atFront+sd[0], away+sd[1]
	}
	if !(atFront > 5*away) {
		t.Errorf("the bars at the front are %.2g times those elsewhere", atFront/away)
	}
}

func TestErrorBarsLeaveOutTheNoise(t *testing.T) {
	for _, m := range []reconstruct.Method{gp, linear} {
		var coverage float64 // One record's errors are alike over wide parts, so its own varies by 0.04.
		for seed := range uint64(3) {
			truth, r := sample(wave, field.Random{Rate: 0.3, Seed: 3 + seed})
			for i, p := range r.Points {
				r.Points[i].Value += 0.1 * white(p.At, 9+seed)
			}
			result := must(auto(m).Combine(t.Context(), r))
			coverage += must(field.ScoreSD(must(result.On(plane)), must(result.SD(plane)), must(truth.Without(r)))).Coverage / 3
			near(t, "the noise", result.Noise[0], 0.1, 0.015)
		}
		near(t, m.Name+"'s coverage", coverage, 0.9, 0.05)
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	for _, mask := range []field.Mask{field.Regular{Stride: 12}, field.Random{Rate: 0.05}} {
		var got [2][]float64
		for k, unit := range [][3]float64{{1, 1, 1}, {3600, 1e-6, 1e170}} {
			truth, _ := sample(func(p []float64) float64 { return unit[2] * (wave(p) + 0.05*white(p, 1)) }, mask)
			truth.Grid = field.Grid{field.Span("t", 0, unit[0], 40), field.Span("x", 0, unit[1], 61)}
			result := must(auto(gp, linear).Combine(t.Context(), must(field.Sample(truth, mask))))
			at := truth.Grid.Point(1000)
			got[k] = []float64{must(result.At(at))[0] / unit[2], must(result.SDAt(at))[0] / unit[2], result.Table.Combined.RMSE[0] / unit[2]}
		}
		for i := range got[0] {
			near(t, "the result in other units", got[1][i], got[0][i], 1e-3*math.Abs(got[0][i]))
		}
	}
}

func TestAMethodThatFailsIsARow(t *testing.T) {
	_, r := sample(wave, field.Random{Rate: 0.05})
	nan := method(func(field.Readings) (*field.Reconstruction, error) {
		return field.NewReconstruction(2, nil, pointwise(func([]float64) []float64 { return []float64{math.NaN()} })), nil
	})
	short := method(func(field.Readings) (*field.Reconstruction, error) { // Exact, except at the grid's last point.
		return field.NewReconstruction(2, nil, func(points []float64) ([]float64, error) {
			if slices.ContainsFunc(slices.Collect(slices.Chunk(points, 2)), func(at []float64) bool { return at[0]+at[1] == 2 }) {
				return nil, errors.New("out of its domain")
			}
			return pointwise(func(at []float64) []float64 { return []float64{wave(at)} })(points)
		}), nil
	})
	fails := reconstruct.Method{Name: "broken", Reconstructor: method(broken)}
	result := must(auto(fails, reconstruct.Method{Name: "nan", Reconstructor: nan}, reconstruct.Method{Name: "short", Reconstructor: short}, linear).Combine(t.Context(), r))
	for _, want := range []string{"broken was left out: it is broken", "nan was left out: it did not predict", "short was left out: out of its domain"} {
		if !strings.Contains(result.Table.String(), want) || result.Table.Rows[3].Weight[0] != 1 {
			t.Errorf("got\n%vwant %q", result.Table, want)
		}
	}
	if _, err := auto(fails).Reconstruct(t.Context(), r); !errors.Is(err, errBroken) {
		t.Errorf("got %v", err)
	}
}

func TestLandStaysMissing(t *testing.T) {
	sea := func(p []float64) float64 {
		if p[1] > 0.7 {
			return math.NaN()
		}
		return wave(p)
	}
	truth, r := sample(sea, field.Random{Rate: 0.1})
	a := auto(linear)
	for _, a.Region = range []*field.Field{truth, must(truth.Frame(0))} {
		fit := must(a.Reconstruct(t.Context(), r))
		for _, f := range []*field.Field{must(fit.On(plane)), must(fit.SD(plane)), must(fit.Samples(plane, 1, 1))[0]} {
			if !slices.EqualFunc(f.Values, truth.Values, func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) }) {
				t.Error("the result is not missing just where the region is")
			}
		}
	}
}

func TestHardlyAnyReadings(t *testing.T) {
	_, all := sample(wave, field.Random{Rate: 0.02})
	_, flat := sample(func([]float64) float64 { return 3 }, field.Regular{Stride: 12})
	_, one := sample(wave, field.Regular{Stride: 100})
	cases := []field.Readings{flat, one, {Points: one.Points}}
	for _, n := range []int{1, 2, 3, 9} {
		cases = append(cases, field.Readings{Grid: plane, Points: all.Points[:n]}, field.Readings{Points: all.Points[:n]})
	}
	for _, r := range cases {
		result, err := auto(linear, gp).Combine(t.Context(), r)
		if err != nil {
			t.Fatalf("%d readings: %v", len(r.Points), err)
		}
		values := slices.Concat(must(result.On(plane)).Values, must(result.SD(plane)).Values)
		if slices.ContainsFunc(values, math.IsNaN) || len(r.Points) < 3 && result.Warnings == nil {
			t.Errorf("%d readings gave NaN, or no warning among %q\n%v", len(r.Points), result.Warnings, result.Table)
		}
	}
}

func TestRefusals(t *testing.T) {
	_, r := sample(wave, field.Random{Rate: 0.02})
	cube := must(field.FromFunc(slices.Concat(plane, plane[:1]), wave))
	for want, a := range map[string]reconstruct.Auto{
		"Methods is empty":  {},
		"is nil":            auto(reconstruct.Method{Name: "model", Reconstructor: (*npde.Model)(nil)}),
		"a name of its own": auto(linear, linear),
		"it has 3 axes":     {Methods: auto(linear).Methods, Region: cube},
		"nothing is left":   {Methods: auto(linear).Methods, Region: &field.Field{Grid: field.Grid{field.Span("x", 0, 0, 1)}, Values: []float64{math.NaN()}}},
	} {
		if _, err := a.Reconstruct(t.Context(), r); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	stop := method(func(r field.Readings) (*field.Reconstruction, error) { cancel(); return broken(r) })
	if _, err := auto(linear, reconstruct.Method{Name: "stop", Reconstructor: stop}).Reconstruct(ctx, r); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted call gave %v", err)
	}
}
