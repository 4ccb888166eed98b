package runs_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/runs"
)

func readCSV(t *testing.T, save func(path string) error) [][]string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tables", "sweep.csv")
	check(t, save(path))
	text, err := os.ReadFile(path)
	check(t, err)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	check(t, err)
	return records
}

func TestColumns(t *testing.T) {
	table, err := runs.Sweep(t.Context(), config{}, []uint64{1, 2, 3}, product,
		names("a", "b"), runs.Vary("rate", func(c *config, v float32) { c.Rate = math.Round(10 * float64(v)) }, 0.1, 0.2))
	check(t, err)
	b, err := table.Where("name", "b")
	check(t, err)
	for _, tc := range []struct {
		get        func(string) ([]float64, error)
		name, want string
	}{
		{b.Column, "y", "[1 2 3 2 4 6]"},
		{b.Column, "seed", "[1 2 3 1 2 3]"},
		{b.Column, "rate", "[0.1 0.1 0.1 0.2 0.2 0.2]"},
		{b.Summary().Column, "rate", "[0.1 0.2]"},
		{b.Summary().Column, "y", "[2 4]"},
		{b.Summary().StdDev, "y", "[1 2]"},
	} {
		if got, err := tc.get(tc.name); err != nil || fmt.Sprint(got) != tc.want {
			t.Errorf("%s is %v (error %v), want %s", tc.name, got, err, tc.want)
		}
		_, err := tc.get("typo")
		wantError(t, err, `"y"]`)
	}
	_, err = table.Column("name")
	wantError(t, err, "not numbers")
	_, err = table.Where("name", "c")
	wantError(t, err, `choose from ["a" "b"]`)
	_, err = table.Where("y", "1")
	wantError(t, err, `choose from ["name" "rate"]`)
}

func TestMissingValues(t *testing.T) {
	table, err := runs.Sweep(t.Context(), config{}, []uint64{1}, func(_ context.Context, c config, _ uint64) ([]runs.Metric, error) {
		if c.Name == "bad" {
			return nil, errors.New("-1 is too low\nraise it")
		}
		return metric(c.Name, -1.0/3), nil
	}, names("α", "bad", "b"))
	check(t, err)
	if want := `
name  seed  α        b        failure
α     1     -0.3333  -
bad   1     -        -        -1 is too low
b     1     -        -0.3333`; table.String() != want[1:] {
		t.Errorf("got\n%v\nwant%s", table, want)
	}
	if got, want := readCSV(t, table.SaveCSV)[2], []string{"bad", "1", "", "", "'-1 is too low\nraise it"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := readCSV(t, table.Summary().SaveCSV), [][]string{
		{"name", "seeds", "α mean", "α sd", "b mean", "b sd", "failed"},
		{"α", "1", "-0.3333333333333333", "", "", "", "0"},
		{"bad", "0", "", "", "", "", "1"},
		{"b", "1", "", "", "-0.3333333333333333", "", "0"},
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLabelsStayTextInCSV(t *testing.T) {
	for label, want := range map[string]string{
		"=1+1": "'=1+1", "+noise": "'+noise", "-overlap": "'-overlap", "@home": "'@home", " =A1": "' =A1",
		"007": "'007", "1/2": "'1/2", "1e3": "'1e3", "3-layer": "3-layer", "a,\t\"b\"\n": "a,\t\"b\"\n",
	} {
		table, err := runs.Sweep(t.Context(), config{}, []uint64{math.MaxUint64}, func(context.Context, config, uint64) ([]runs.Metric, error) {
			return metric(label, -0.5), nil
		}, rates(-1e-5), runs.Vary("f", func(*config, func(float64) float64) {}, math.Sin).Labeled(label))
		check(t, err)
		got := readCSV(t, table.SaveCSV)
		if !reflect.DeepEqual(got, [][]string{{"rate", "f", "seed", want}, {"-1e-05", want, "18446744073709551615", "-0.5"}}) {
			t.Errorf("label %q gave %q, want it as %q and the numbers untouched", label, got, want)
		}
		if strings.Count(table.String(), "\n") != 1 {
			t.Errorf("label %q breaks the lines of\n%v", label, table)
		}
	}
}
