package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/experiments"
)

func TestBaselinesPrintFromTheirRowsAlone(t *testing.T) {
	store, figures := t.TempDir(), t.TempDir()
	t.Setenv("GOURSAT_RUNS", store)
	args := []string{"reproduce", "baselines", "--budget", "smoke", "--method", "DeepONet", "--method", "linear"}
	computed, stderr, status := goursat(t, append(args, "--json")...)
	var report struct{ Rows []map[string]any }
	if err := json.Unmarshal([]byte(computed), &report); err != nil || status != 0 || len(report.Rows) != 2*8 {
		t.Fatalf("got status %d, error %v and\n%s%s", status, err, computed, stderr)
	}
	if first := report.Rows[0]; first["task"] != "16×" || first["equation"] != "advection" || first["paper's RMSE"] != 0.1054 {
		t.Errorf("the first row is %v, want DeepONet's at 16× with the paper's 0.1054", first)
	}

	models, _ := filepath.Glob(filepath.Join(store, "neural-*"))
	for _, model := range models {
		if err := os.RemoveAll(model); err != nil {
			t.Fatal(err)
		}
	}
	if stored, stderr, _ := goursat(t, append(args, "--stored", "--json")...); stored != computed || len(models) != 4 {
		t.Errorf("without the %d models, want 4, got\n%s%s", len(models), stored, stderr)
	}
	args[1] = "npde-table-3"
	text, stderr, _ := goursat(t, append(args, "--stored")...)
	for _, want := range []string{"DeepONet cannot do this task, because", "not the same data"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s%s", want, text, stderr)
		}
	}
	args[1] = "sensor-noise"
	_, stderr, _ = goursat(t, append(args, "--stored", "--figures", figures)...)
	if _, err := os.Stat(filepath.Join(figures, "sensor-noise-burgers.pdf")); err != nil {
		t.Error(err, stderr)
	}
}

func TestPublishedFiguresBelongToRows(t *testing.T) {
	b := experiments.DefaultBenchmark(nil, nil, experiments.DefaultLineup(experiments.Smoke).Entrants()...)
	for _, table := range publishedRMSE {
		for name := range table {
			if _, err := b.Only(name); err != nil {
				t.Error(err)
			}
		}
	}
	for k, task := range b.Tasks {
		if task.Name != publishedTasks[k] {
			t.Errorf("task %d is %s, and the paper's column is %s", k, task.Name, publishedTasks[k])
		}
	}
}
