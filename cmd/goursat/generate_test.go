package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
)

func TestGenerateWritesTheLibrarysSamples(t *testing.T) {
	t.Setenv("GOURSAT_RUNS", t.TempDir())
	for name, eq := range namedEquations {
		path := filepath.Join(t.TempDir(), "data.npy")
		var output bytes.Buffer
		if execute(t.Context(), []string{"generate", name, "--n", "3", "--seed", "7", "--out", path}, &output, &output) != 0 {
			t.Fatal(output.String())
		}
		saved, err := datasets.LoadAll(path, datasets.Selection{})
		if err != nil {
			t.Fatal(err)
		}
		made, err := equations.Generate(t.Context(), eq, 3, 7)
		if err != nil {
			t.Fatal(err)
		}
		got, gotErr := saved.At(2)
		want, wantErr := made.At(2)
		if err := errors.Join(gotErr, wantErr); err != nil || saved.Len() != 3 || !slices.Equal(got.Values, want.Values) {
			t.Errorf("%s: the file differs from the data set (%v)", name, err)
		}
	}
}

func TestGenerateRefusals(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.npy")
	for want, args := range map[string][]string{
		"pdebench-burgers": {"generate", "burger", "--out", path},
		"--out":            {"generate", "pdebench-advection"},
		"samples is 0":     {"generate", "pdebench-advection", "--n", "0", "--out", path},
	} {
		var stdout, stderr bytes.Buffer
		if execute(t.Context(), args, &stdout, &stderr) == 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%v: got %q, want a failure with %q", args, stderr.String(), want)
		}
	}
}

func TestInterruptedSaveLeavesNoFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	data, err := equations.Generate(ctx, equations.DefaultPDEBenchAdvection(), 2, 1)
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "data.npy")
	if err := saveWithProgress(ctx, path, data); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want no file", err)
	}
}

func TestInfoJSON(t *testing.T) {
	nan := math.NaN()
	for want, values := range map[string][]float64{
		`{"shape":[1,3],"type":"float64","missing":1,"infinite":0,"mean":2.5,"min":1,"max":4}`:        {1, nan, 4},
		`{"shape":[1,3],"type":"float64","missing":3,"infinite":0,"mean":null,"min":null,"max":null}`: {nan, nan, nan},
	} {
		path := filepath.Join(t.TempDir(), "a.npy")
		f := &field.Field{Grid: field.Grid{field.Span("t", 0, 0, 1), field.Span("x", 0, 1, 3)}, Values: values}
		if err := datasets.Save(path, f, datasets.Selection{}); err != nil {
			t.Fatal(err)
		}
		var output, got bytes.Buffer
		status := execute(t.Context(), []string{"info", path, "--json"}, &output, &output)
		if err := json.Compact(&got, output.Bytes()); status != 0 || err != nil || got.String() != want {
			t.Errorf("got status %d and %s, want %s", status, output.String(), want)
		}
	}
}
