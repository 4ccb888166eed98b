package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/experiments"
)

func TestEveryComparisonRuns(t *testing.T) {
	t.Setenv("GOURSAT_RUNS", t.TempDir())
	args := []string{"--budget", "smoke", "--method", "gappy POD", "--method", "nearest"}
	stdout, stderr, status := goursat(t, append([]string{"reproduce", "baselines", "--json"}, args...)...)
	var report struct{ Rows []struct{ RMSE float64 } }
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != 0 || len(report.Rows) != 2*8 || report.Rows[15].RMSE == 0 {
		t.Fatalf("got status %d, error %v and\n%s%s", status, err, stdout, stderr)
	}
	figures := t.TempDir()
	_, stderr, _ = goursat(t, append([]string{"reproduce", "sensor-noise", "--figures", figures}, args...)...)
	if _, err := os.Stat(filepath.Join(figures, "sensor-noise-burgers.pdf")); err != nil {
		t.Error(err, stderr)
	}
}

func TestBaselinesPrintFromTheirRowsAlone(t *testing.T) {
	store := t.TempDir()
	t.Setenv("GOURSAT_RUNS", store)
	args := []string{"reproduce", "npde-table-3", "--budget", "smoke", "--method", "DeepONet", "--method", "MMGNet"}
	computed, stderr, status := goursat(t, args...)
	for _, want := range []string{"DeepONet cannot do this task, because", "(4.162)", "(0.902)", "not the same data"} {
		if status != 0 || !strings.Contains(computed, want) {
			t.Fatalf("got status %d, and want %q in\n%s%s", status, want, computed, stderr)
		}
	}
	models, _ := filepath.Glob(filepath.Join(store, "neural-*"))
	for _, model := range models {
		if err := os.RemoveAll(model); err != nil {
			t.Fatal(err)
		}
	}
	stored, stderr, _ := goursat(t, append(args, "--stored")...)
	if again, _ := filepath.Glob(filepath.Join(store, "neural-*")); stored != computed || len(models) != 4 || len(again) != 0 {
		t.Errorf("%d models were removed, want 4, and %d trained again; got\n%s%s", len(models), len(again), stored, stderr)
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
