package runs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

const seedColumn = "seed"

// A Table holds the trials of a sweep, one to a row.
type Table struct {
	Factors []string // The names of the factors.
	Metrics []string // The names of the metrics, in the order they first appeared.
	Rows    []Row
}

// A Row is one trial.
type Row struct {
	Setting []Level // One per factor.
	Seed    uint64
	Values  []float64 // One per metric; NaN where the trial gave none.
	Err     error     // Why the trial failed, or nil.
}

// add appends a trial with its metrics, and returns the reason if it counts as failed.
func (t *Table) add(row Row, metrics []Metric) error {
	if row.Err != nil {
		metrics = nil
	} else if len(metrics) == 0 {
		row.Err = errors.New("it returned no metrics; return one or more")
	}
	row.Values = slices.Repeat([]float64{math.NaN()}, len(t.Metrics))
	for _, m := range metrics {
		k := slices.Index(t.Metrics, m.Name)
		if m.Name == "" || m.Name == seedColumn || slices.Contains(t.Factors, m.Name) || k >= 0 && !math.IsNaN(row.Values[k]) {
			row.Err = cmp.Or(row.Err, fmt.Errorf("the metric name %q is empty or already names a column; choose another", m.Name))
			continue
		}
		if math.IsNaN(m.Value) || math.IsInf(m.Value, 0) {
			row.Err = cmp.Or(row.Err, fmt.Errorf("metric %q is %g, want a finite number; leave out one that does not apply", m.Name, m.Value))
			continue
		}
		if k >= 0 {
			row.Values[k] = m.Value
			continue
		}
		t.Metrics, row.Values = append(t.Metrics, m.Name), append(row.Values, m.Value)
		for i := range t.Rows {
			t.Rows[i].Values = append(t.Rows[i].Values, math.NaN())
		}
	}
	t.Rows = append(t.Rows, row)
	return row.Err
}

// describe returns text such as "rate 0.1, seed 2".
func (t *Table) describe(row Row) string {
	var parts []string
	for k, level := range row.Setting {
		parts = append(parts, t.Factors[k]+" "+level.Label)
	}
	return strings.Join(append(parts, fmt.Sprint(seedColumn, " ", row.Seed)), ", ")
}

// Column returns a value for each row: of a metric (NaN where the trial gave none), of a factor
// whose values are numbers, or of "seed".
func (t *Table) Column(name string) ([]float64, error) {
	if k := slices.Index(t.Metrics, name); k >= 0 {
		return column(t.Rows, func(r Row) float64 { return r.Values[k] }), nil
	}
	if k := slices.Index(t.Factors, name); k >= 0 {
		return numeric(name, column(t.Rows, func(r Row) float64 { return r.Setting[k].Value }))
	}
	if name == seedColumn {
		return column(t.Rows, func(r Row) float64 { return float64(r.Seed) }), nil
	}
	return nil, unknown("column", name, slices.Concat(t.Factors, []string{seedColumn}, t.Metrics))
}

// Where returns the rows in which a factor has the value with that label, such as those of one curve.
func (t *Table) Where(factor, label string) (*Table, error) {
	k := slices.Index(t.Factors, factor)
	if k < 0 {
		return nil, unknown("factor", factor, t.Factors)
	}
	part := &Table{Factors: t.Factors, Metrics: t.Metrics}
	others := map[string]bool{}
	for _, row := range t.Rows {
		if row.Setting[k].Label == label {
			part.Rows = append(part.Rows, row)
		} else {
			others[row.Setting[k].Label] = true
		}
	}
	if len(part.Rows) == 0 {
		return nil, unknown(factor, label, slices.Sorted(maps.Keys(others)))
	}
	return part, nil
}

// String aligns the columns, with four significant digits and a dash where there is no value.
func (t *Table) String() string { return format(t.cells()) }

// SaveCSV writes the table to a file, with every digit and an empty cell where there is no value.
// Text that a spreadsheet would take for a formula, a number or a date follows an apostrophe.
func (t *Table) SaveCSV(path string) error { return saveCSV(path, t.cells()) }

func (t *Table) cells() [][]cell {
	header := slices.Concat(t.Factors, []string{seedColumn}, t.Metrics)
	failed := slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Err != nil })
	if failed {
		header = append(header, "failure")
	}
	lines := [][]cell{textCells(header)}
	for _, row := range t.Rows {
		line := append(settingCells(row.Setting), digitsCell(strconv.FormatUint(row.Seed, 10)))
		for _, v := range row.Values {
			line = append(line, numberCell(v))
		}
		if row.Err != nil {
			line = append(line, cell{shown: firstLine(row.Err.Error()), saved: asText(row.Err.Error())})
		} else if failed {
			line = append(line, cell{})
		}
		lines = append(lines, line)
	}
	return lines
}

func column[R any](rows []R, value func(R) float64) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

func numeric(factor string, values []float64) ([]float64, error) {
	if slices.ContainsFunc(values, math.IsNaN) {
		return nil, fmt.Errorf("runs: the values of factor %q are not numbers; pick one with Where, or read the labels in Rows", factor)
	}
	return values, nil
}

func unknown(what, name string, known []string) error {
	return fmt.Errorf("runs: there is no %s %q; choose from %q", what, name, known)
}
