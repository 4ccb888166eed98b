package runs

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// A Summary holds the statistics over seeds of a sweep, one setting to a row.
type Summary struct {
	Factors []string // The names of the factors.
	Metrics []string // The names of the metrics.
	Rows    []SummaryRow
}

// A SummaryRow describes the trials at one setting. Its statistics leave out those that failed.
type SummaryRow struct {
	Setting           []Level // One per factor.
	Succeeded, Failed int
	Mean              []float64 // One per metric; NaN without a value.
	StdDev            []float64 // The sample standard deviation, over n−1; NaN without two values.
}

// Summary returns the mean and the standard deviation over seeds of each metric at each setting.
func (t *Table) Summary() *Summary {
	s := &Summary{Factors: t.Factors, Metrics: t.Metrics}
	for _, group := range t.bySetting() {
		s.Rows = append(s.Rows, summarize(group, len(t.Metrics)))
	}
	return s
}

// bySetting groups the rows that differ in their seed alone.
func (t *Table) bySetting() (groups [][]Row) {
	index := map[string]int{}
	for _, row := range t.Rows {
		key := fmt.Sprintf("%#v", row.Setting)
		if _, ok := index[key]; !ok {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], row)
	}
	return groups
}

func summarize(trials []Row, metrics int) SummaryRow {
	row := SummaryRow{Setting: trials[0].Setting}
	good := slices.DeleteFunc(trials, func(r Row) bool { return r.Err != nil })
	row.Succeeded, row.Failed = len(good), len(trials)-len(good)
	for k := range metrics {
		values := slices.DeleteFunc(column(good, func(r Row) float64 { return r.Values[k] }), math.IsNaN)
		mean, stdDev := stat.MeanStdDev(values, nil) // Too few values give 0/0.
		row.Mean, row.StdDev = append(row.Mean, mean), append(row.StdDev, stdDev)
	}
	return row
}

// Column returns a value for each row: the mean of a metric, or the value of a numeric factor.
func (s *Summary) Column(name string) ([]float64, error) {
	if k := slices.Index(s.Metrics, name); k >= 0 {
		return column(s.Rows, func(r SummaryRow) float64 { return r.Mean[k] }), nil
	}
	if k := slices.Index(s.Factors, name); k >= 0 {
		return numeric(name, column(s.Rows, func(r SummaryRow) float64 { return r.Setting[k].Value }))
	}
	return nil, unknown("column", name, slices.Concat(s.Factors, s.Metrics))
}

// StdDev returns the standard deviation of a metric in each row.
func (s *Summary) StdDev(metric string) ([]float64, error) {
	k := slices.Index(s.Metrics, metric)
	if k < 0 {
		return nil, unknown("metric", metric, s.Metrics)
	}
	return column(s.Rows, func(r SummaryRow) float64 { return r.StdDev[k] }), nil
}

// String aligns the columns, like [Table.String].
func (s *Summary) String() string { return format(s.cells()) }

// SaveCSV writes the summary to a file, like [Table.SaveCSV].
func (s *Summary) SaveCSV(path string) error { return saveCSV(path, s.cells()) }

func (s *Summary) cells() [][]cell {
	header := append(slices.Clone(s.Factors), "seeds")
	for _, name := range s.Metrics {
		header = append(header, name+" mean", name+" sd")
	}
	failed := slices.ContainsFunc(s.Rows, func(r SummaryRow) bool { return r.Failed > 0 })
	if failed {
		header = append(header, "failed")
	}
	lines := [][]cell{textCells(header)}
	for _, row := range s.Rows {
		line := append(settingCells(row.Setting), digitsCell(strconv.Itoa(row.Succeeded)))
		for k := range s.Metrics {
			line = append(line, numberCell(row.Mean[k]), numberCell(row.StdDev[k]))
		}
		if failed {
			line = append(line, digitsCell(strconv.Itoa(row.Failed)))
		}
		lines = append(lines, line)
	}
	return lines
}
