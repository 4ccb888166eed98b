package main

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/runs"
)

func TestReproduceLabelledSamples(t *testing.T) {
	t.Setenv("GOURSAT_RUNS", t.TempDir())
	var out struct{ Rows, Differences []map[string]any }
	if err := json.Unmarshal([]byte(mustRun(t, "reproduce", "labelled-samples", "--budget", "smoke", "--json")), &out); err != nil {
		t.Fatal(err)
	}
	if len(out.Rows) != 3 || len(out.Differences) != 2 {
		t.Fatalf("got %+v, want three models, and two differences from the random one", out)
	}
	if d, want := out.Differences[1], out.Rows[2]["RMSE"].(float64)-out.Rows[0]["RMSE"].(float64); d["difference"] != want || d["significant"] != false {
		t.Errorf("got %v, want a difference of %g that one seed cannot make significant", d, want)
	}
}

func TestTablesOfModelsAreFollowedByTheirDifferences(t *testing.T) {
	table, err := runs.Sweep(t.Context(), "", []uint64{1, 2}, func(_ context.Context, model string, seed uint64) ([]runs.Metric, error) {
		return []runs.Metric{{Name: "error", Value: float64(len(model)) + float64(seed)}}, nil
	}, runs.Vary("model", func(c *string, m string) { *c = m }, "plain", "random", "fine-tuned"))
	var out strings.Builder
	if err == nil {
		err = printTables(&out, experiments.Quick, map[string]*runs.Table{"FNO": table}, false)
	}
	if text := out.String(); err != nil || !strings.Contains(text, "error − plain") || !strings.Contains(text, "error − random") {
		t.Errorf("got %v and\n%s\nwant differences from both baselines", err, text)
	}
}
