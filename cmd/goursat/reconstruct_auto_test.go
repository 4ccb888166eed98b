package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

func saveFunc(t *testing.T, name string, g field.Grid, f func(p []float64) float64) *field.Field {
	t.Helper()
	values, err := field.FromFunc(g, f)
	if err == nil {
		err = datasets.Save(name, values, datasets.Selection{})
	}
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func mustSummarize(t *testing.T, path string) datasets.Summary {
	t.Helper()
	s, err := datasets.Summarize(path, datasets.Selection{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAutoNamesAFaultySensorAndSuggestsMore(t *testing.T) {
	inScratch(t)
	text := "t,sensor,x,u\n"
	for i := range 40 * 8 {
		time, sensor := float64(i/8)/40, i%8
		x := float64(sensor) / 10
		u := math.Sin(6*x-9*time) + map[int]float64{3: 0.5}[sensor] + map[int]float64{101: 5}[i]
		text += fmt.Sprintf("%g,probe %d,%g,%g\n", time, sensor, x, u)
	}
	writeText(t, "probes.csv", text)
	args := []string{"reconstruct", "probes.csv", "--steps", "2", "--cells", "2", "--grid", "x=0:1.5:16", "--noise", "0.01", "--repair"}
	r := mustReport(t, append(args, "--suggest", "2", "--out", "u.csv", "--sd", "u.csv", "--samples", "draws.npy", "--draws", "3")...)
	if f := r.Faults; len(f.Spikes) != 1 || f.Spikes[0].Sensor != "probe 5" || len(f.Sensors) != 1 || f.Sensors[0].Sensor != "probe 3" || math.Abs(f.Sensors[0].Offset-0.5) > 0.02 {
		t.Errorf("the faults are %+v", f)
	}
	if rows := r.HoldOut.Rows; rows[0].Method != "npde" || rows[0].Weight > 0.05 || r.HoldOut.Readings != 319 || rows[1].Weight < 0.9 || math.Abs(r.Noise[0]-0.01) > 1e-6 {
		t.Errorf("got %+v with noise %v, want the weight on the Gaussian process", rows, r.Noise)
	}
	sites := slices.Sorted(slices.Values(slices.Concat(r.Suggested.Positions...)))
	if s := r.Suggested; len(sites) != 2 || math.Abs(sites[0]-0.3) > 1e-9 || sites[1] < 0.8 || !(s.RMSE[2][0] < s.RMSE[0][0]) {
		t.Errorf("got %+v, want a sensor at the doubtful one, and another where there are none", s)
	}
	if written, _ := os.ReadFile("u.csv"); !strings.HasPrefix(string(written), "t,x,u,u_sd\n") {
		t.Errorf("the table starts with %.30q", written)
	}
	if shape := mustSummarize(t, "draws.npy").Shape; !slices.Equal(shape, []int{3, 40, 16}) {
		t.Errorf("the samples have shape %v", shape)
	}
	if out := mustRun(t, args...); !strings.Contains(out, `sensor "probe 3" reads 0.5`) || !strings.Contains(out, "whole sensors") {
		t.Errorf("got\n%s", out)
	}
}

func TestSuspectsAreKeptAndNamedInTheFiles(t *testing.T) {
	inScratch(t)
	text := "time,x,u\n"
	for i := range 30 * 8 {
		day, x := i/8, float64(i%8)
		text += fmt.Sprintf("2024-03-%02d,%g,%g\n", day+1, x, math.Sin(x/2-float64(day)/5)+map[int]float64{99: 9}[i])
	}
	writeText(t, "gauges.csv", text)
	args := []string{"reconstruct", "gauges.csv", "--method", "gp,linear", "--grid", "x=8", "--out", "u.csv"}
	r := mustReport(t, args...)
	if s := mustSummarize(t, "u.csv"); s.Max < 8 || len(r.Faults.Spikes) != 1 || r.Faults.Repaired || len(r.Warnings) != 1 {
		t.Errorf("the field peaks at %g, with %+v and %q", s.Max, r.Faults, r.Warnings)
	}
	if notes, _ := os.ReadFile("u.csv.notes.txt"); !strings.Contains(string(notes), "2024-03-13") {
		t.Errorf("the notes are %q", notes)
	}
	if all := r.HoldOut.Rows[2]; len(r.HoldOut.Sensors) != 8 || !(all.Range[0] < *all.Expected && *all.Expected < all.Range[1]) {
		t.Errorf("got %+v", r.HoldOut)
	}
	mustRun(t, append(args, "--out", "u.nc")...)
	if saved, _ := os.ReadFile("u.nc"); !strings.Contains(string(saved), "2024-03-13") || os.Remove("u.nc") != nil {
		t.Error("the NetCDF file does not name the suspect")
	}
	if r := mustReport(t, append(args, "--trust", "--hold-out", "Time", "--folds", "3")...); r.HoldOut.How != "intervals of time, in 3 folds" {
		t.Errorf("it held out %s", r.HoldOut.How)
	}
	if left, _ := filepath.Glob("*"); len(left) != 2 {
		t.Errorf("with no suspects, the folder holds %q", left)
	}
}

// interruptAt cancels a run when one of its tasks begins.
type interruptAt struct {
	task   string
	cancel func()
}

func (i interruptAt) Report(u runs.Update) {
	if strings.HasPrefix(u.Task, i.task) {
		i.cancel()
	}
}

func TestAnInterruptLeavesTheOutputsAlone(t *testing.T) {
	for _, task := range []string{"reading", "cross-validating", "evaluating the field", "evaluating the error bars", "writing"} {
		inScratch(t)
		saveFunc(t, "u.npy", field.Grid{field.Span("t", 0, 1, 30), field.Span("x", 0, 1, 50)}, func(p []float64) float64 { return math.Sin(6*p[1] - 9*p[0]) })
		writeText(t, "out.csv", "old")
		ctx, cancel := context.WithCancel(t.Context())
		flags := reconstructFlags{fit: npde.DefaultFit(), methods: []string{"linear"}, keep: 0.1, thin: true, out: "out.csv", sdOut: "out.csv", figureOut: "new.svg"}
		_, err := flags.run(runs.WithProgress(ctx, interruptAt{task, cancel}), []string{"u.npy"})
		old, _ := os.ReadFile("out.csv")
		if left, _ := os.ReadDir("."); !errors.Is(err, context.Canceled) || string(old) != "old" || len(left) != 2 {
			t.Errorf("an interrupt at %q gave %v, and left %v and %.20q", task, err, left, old)
		}
		cancel()
	}
}

func TestErrorBarsLeaveASingleMethodAsItIs(t *testing.T) {
	inScratch(t)
	saveFunc(t, "wave.npy", field.Grid{field.Span("t", 0, 1, 30), field.Span("x", 0, 1, 50)}, func(p []float64) float64 { return math.Sin(6*p[1] - 9*p[0]) })
	args := []string{"reconstruct", "wave.npy", "--keep", "0.2", "--method", "linear"}
	plain, barred := mustReport(t, args...), mustReport(t, append(args, "--sd", "sd.npy")...)
	if s := mustSummarize(t, "sd.npy"); plain.RMSE != barred.RMSE || math.Abs(barred.Coverage-0.9) > 0.06 || !slices.Equal(s.Shape, []int{30, 50}) {
		t.Errorf("got %+v, %+v and %+v", plain, barred, s)
	}
}

func TestLandStaysMissingAndCloudsAreFilled(t *testing.T) {
	inScratch(t)
	g := field.Grid{field.Span("t", 0, 9, 10), field.Span("x", 0, 11, 12), field.Span("y", 0, 7, 8)}
	hide := func(where func(p []float64) bool) func(p []float64) float64 {
		return func(p []float64) float64 {
			if where(p) {
				return math.NaN()
			}
			return math.Sin(p[0]/5+p[1]/4) + p[2]/8
		}
	}
	const landCells = 10 * 3 * 4
	land := func(p []float64) bool { return p[1] < 3 && p[2] < 4 }
	saveFunc(t, "sea.npy", g, hide(land))
	saveFunc(t, "cloudy.npy", g, hide(func(p []float64) bool { return land(p) || p[1] == p[0] }))
	saveFunc(t, "sensors.npy", g, hide(func(p []float64) bool { return land(p) || int(p[1])%2+int(p[2])%2 > 0 }))
	saveFunc(t, "ones.npy", g[1:], func(p []float64) float64 { return map[bool]float64{false: 1}[land([]float64{0, p[0], p[1]})] })
	for args, want := range map[string]int{
		"sea.npy --keep 0.05 --figure f.svg --show 0,9": landCells,
		"cloudy.npy":                  landCells,
		"cloudy.npy --mask none":      0,
		"cloudy.npy --mask unseen":    landCells,
		"sensors.npy":                 0,
		"sensors.npy --mask ones.npy": landCells,
		"sensors.npy --mask sea.npy":  landCells,
	} {
		r := mustReport(t, strings.Fields("reconstruct --axes t,x,y --method linear --out out.npy "+args)...)
		if got := mustSummarize(t, "out.npy").Missing; got != want || r.Masked != want {
			t.Errorf("%s leaves %d values missing and reports %d, want %d", args, got, r.Masked, want)
		}
	}
}

func TestAnArrayOfAnyLengthTakesTheModelsTimeStep(t *testing.T) {
	inScratch(t)
	model, err := openModel("burgers")
	if err != nil {
		t.Fatal(err)
	}
	times := model.Grid()[0].Coords
	for _, frames := range []int{7, 250} {
		saveFunc(t, "u.npy", field.Grid{field.Span("t", 0, 1, frames), model.Grid()[1]}, func(p []float64) float64 { return p[1] })
		got := mustReport(t, "reconstruct", "u.npy", "--keep", "0.1", "--model", "burgers", "--method", "linear").Grid[0]
		if want := times[0] + float64(frames-1)*(times[1]-times[0]); got.Points != frames || math.Abs(got.Last-want) > 1e-5*want {
			t.Errorf("got %+v, want %d frames up to %g", got, frames, want)
		}
	}
}

func TestAnEquationIsFoundOrFittedOrRefused(t *testing.T) {
	inScratch(t)
	saveFunc(t, "u.h5", field.Grid{field.Span("t", 0, 2, 41), field.Span("x", 0, 2*math.Pi*47/48, 48)}, func(p []float64) float64 {
		return math.Exp(-0.1*p[0])*math.Sin(p[1]-p[0]) + math.Exp(-0.4*p[0])*math.Cos(2*(p[1]-p[0]))
	})
	args := []string{"reconstruct", "u.h5", "--keep", "0.1"}
	r := mustReport(t, append(args, "--method", "gp,physics", "--periodic", "x", "--grid", "t=0:3:31")...)
	if len(r.Equations) != 1 || r.HoldOut.Rows[1].Weight < 0.99 || r.RMSE > 1e-4 {
		t.Fatalf("got %+v", r)
	}
	if e := r.Equations[0]; e.LHS != "u_t" || len(e.Terms) != 2 || e.Terms[1].Term != "u_xx" || math.Abs(e.Terms[1].Value-0.1) > 1e-4 || !strings.HasPrefix(e.LaTeX, "u_{t} = ") {
		t.Errorf("got %+v", e)
	}
	args = append(args, "--method", "physics", "--equation")
	if r := mustReport(t, append(args, "u_t + c*u_x = 0.1*u_xx")...); len(r.Coefficients) != 1 || math.Abs(r.Coefficients[0].Value-1) > 1e-4 {
		t.Errorf("got %+v", r.Coefficients)
	}
	if r := mustReport(t, append(args, "u_t = a*u^2")...); r.Equations != nil || r.Verdict != "none" || len(r.Warnings) != 1 {
		t.Errorf("got %+v", r)
	}
	for want, more := range map[string][]string{
		"a sign is missing": {"u_t = u u_x"}, "ill-posed": {"u_t = -u_xx"}, "no derivative of u": {"u_t = u_z"},
		"a space axis is wanted": {"u_t = ...", "--periodic", "z"}, "too few": {"u_t = ...", "--keep", "0.01"},
	} {
		if _, stderr, status := goursat(t, slices.Concat(args, more)...); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%q gave %q, want %q", more, stderr, want)
		}
	}
}
