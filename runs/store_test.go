package runs_test

import (
	"context"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/runs"
)

func TestSweepReusesStoredRuns(t *testing.T) {
	ctx, computed := runs.WithStore(t.Context(), t.TempDir()), 0
	trial := func(ctx context.Context, c config, seed uint64) ([]runs.Metric, error) {
		result, err := store.Do(ctx, store.Spec{Kind: "trial", Config: []any{c, seed}}, func(*store.Run) (store.Artifact, error) {
			computed++
			return store.Artifact{Metrics: map[string]float64{"y": c.Rate / float64(seed)}}, nil
		})
		if err != nil {
			return nil, err
		}
		return metric("y", result.Metrics["y"]), nil
	}
	sweep := func(ctx context.Context, want int, values ...float64) *runs.Table {
		computed = 0
		table, err := runs.Sweep(ctx, config{}, []uint64{3, 7}, trial, rates(values...))
		if err != nil || computed != want {
			t.Fatalf("rates %v computed %d runs (error %v), want %d", values, computed, err, want)
		}
		return table
	}
	if first, second := sweep(ctx, 4, 1, 2), sweep(ctx, 0, 1, 2); !reflect.DeepEqual(first, second) {
		t.Errorf("computed\n%v\nbut loaded\n%v", first, second)
	}
	sweep(ctx, 2, 1, 2, 3)
	sweep(runs.Force(ctx), 2, 1)
}

func TestOpen(t *testing.T) {
	spec := store.Spec{Kind: "fit", Config: config{Rate: 0.5}, Inputs: []string{"abc"}, Backend: "go"}
	stored, err := store.Do(runs.WithStore(t.Context(), t.TempDir()), spec, func(*store.Run) (store.Artifact, error) {
		return store.Artifact{Metrics: map[string]float64{"rmse": 0.25, "loss": 2}}, nil
	})
	check(t, err)
	run, err := runs.Open(stored.Dir)
	check(t, err)
	if want := []runs.Metric{{"loss", 2}, {"rmse", 0.25}}; !reflect.DeepEqual(run.Metrics, want) {
		t.Errorf("got metrics %v, want %v", run.Metrics, want)
	}
	for _, want := range []string{"fit-" + stored.Manifest.Key + " (complete)", `config   {"Rate":0.5,"Name":""}`, "inputs   abc", "backend  go", "rmse     0.25"} {
		if !strings.Contains(run.String(), want) {
			t.Errorf("%q is not in\n%v", want, run)
		}
	}
	check(t, os.Remove(run.Tensors))
	_, err = runs.Open(stored.Dir)
	wantError(t, err, "damaged")
}

type loud struct{ *testing.T }

func (l loud) Report(u runs.Update) { l.Errorf("got the update %+v, want none", u) }

func TestANilProgressIsSilent(t *testing.T) {
	ctx := runs.WithProgress(runs.WithProgress(t.Context(), loud{t}), nil)
	trial := func(context.Context, config, uint64) ([]runs.Metric, error) { return metric("y", 1), nil }
	if _, err := runs.Sweep(ctx, config{}, []uint64{1}, trial, rates(1)); err != nil {
		t.Error(err)
	}
}
