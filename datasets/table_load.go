package datasets

import (
	"errors"
	"math"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/table"
)

// selectedColumns returns the options that read what a selection asks of a table.
func selectedColumns(sel Selection) (table.Options, error) {
	if len(sel.Axes) > 0 {
		return table.Options{}, errors.New("it is a table, whose header names its axes; leave them out of the selection")
	}
	if sel.Variable != "" {
		return table.Options{Values: []string{sel.Variable}}, nil
	}
	return table.Options{}, nil
}

// summarizeTable describes a table's values as an array of rows by columns, in the order of the
// file. Its errors do not name the file.
func summarizeTable(path string, sel Selection) (Summary, error) {
	options, err := selectedColumns(sel)
	if err != nil {
		return Summary{}, err
	}
	data, err := parseFile(path, options, table.Read)
	if errors.Is(err, table.ErrDateOrder) { // The values are the same in either.
		options.DateOrder = table.DayFirst
		if data, err = parseFile(path, options, table.Read); err != nil {
			options.DateOrder = table.MonthFirst
			data, err = parseFile(path, options, table.Read)
		}
	}
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Variable: Variable{Shape: []int{len(data.Times), len(data.Columns)}, Type: "text"}, Min: math.Inf(1), Max: math.Inf(-1)}
	var sum, finite float64
	for _, column := range data.Columns {
		for _, v := range column.Values {
			switch {
			case math.IsNaN(v):
				s.Missing++
			case math.IsInf(v, 0):
				s.Infinite++
			default:
				sum, finite, s.Min, s.Max = sum+v, finite+1, min(s.Min, v), max(s.Max, v)
			}
		}
	}
	if s.Mean = sum / finite; finite == 0 {
		s.Min, s.Max = math.NaN(), math.NaN()
	}
	return s, nil
}

// loadTable returns a table's fields, each on the grid of its own times and positions. Its errors
// do not name the file.
func loadTable(path string, sel Selection) (field.Fields, error) {
	options, err := selectedColumns(sel)
	if err != nil {
		return nil, err
	}
	data, err := parseFile(path, options, table.Read)
	if err != nil {
		return nil, err
	}
	all, err := newTable(path, data).samples()
	if err != nil {
		return nil, err
	}
	fields := make(field.Fields, len(all))
	for i, r := range all {
		if fields[i], err = onOwnGrid(r); err != nil {
			return nil, err
		}
	}
	return fields, nil
}
