package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/catalog"
	"github.com/goursat-lab/goursat/internal/table"
)

// inputFlags say how to read a file.
type inputFlags struct {
	variables, axes, ranges []string
	table                   datasets.TableOptions
}

func (f *inputFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.variables, "var", nil, "the array or column to read; several are channels")
	flags.StringSliceVar(&f.axes, "axes", nil, "the array's axes in stored order (default what the file tells, or t,x)")
	flags.StringSliceVar(&f.ranges, "select", nil, "array: indices of sample, t, x, y or z, as `AXIS=INDEX` or AXIS=START:STOP:STEP")
	flags.StringSliceVar(&f.table.Time, "time", nil, "table: the column of the time, or those of its parts")
	flags.StringSliceVar(&f.table.Position, "position", nil, "table: the column of the position")
	flags.StringVar(&f.table.Sensor, "sensor", "", "table: the column of sensors' names")
	flags.StringSliceVar(&f.table.Values, "values", nil, "table: the columns of readings")
	flags.StringVar(&f.table.PositionsFile, "positions", "", "table: a file with each sensor's name and position")
	flags.Func("missing", "table: `markers` of a gap, such as -9999,ERR", func(text string) error {
		f.table.Missing = append(f.table.Missing, table.SplitMarkers(text)...)
		return nil
	})
	flags.Func("date-order", "table: the `order` of a date such as 01/02/2024: dmy, mdy or ymd", func(text string) error {
		return f.table.DateOrder.UnmarshalText([]byte(text))
	})
	flags.Func("decimal", "table: the decimal `mark` of a number such as 1,234: point or comma", func(text string) error {
		return f.table.Decimal.UnmarshalText([]byte(text))
	})
	flags.Func("time-unit", "table: the `unit` that timestamps are counted in: s (default), min, h or d", func(text string) error {
		var ok bool
		if f.table.TimeUnit, ok = table.ParseUnit(text); !ok {
			return errors.New("want s, min, h or d")
		}
		return nil
	})
	flags.Func("time-zero", "table: the `timestamp` at which t is 0 (default the earliest)", func(text string) error {
		var ok bool
		if f.table.Origin, ok = table.ParseInstant(text); !ok {
			return errors.New("want a timestamp such as 2024-01-31T12:00")
		}
		return nil
	})
}

// An input is an array or a table, in time and one space axis.
type input struct {
	path      string
	selection datasets.Selection
	array     *field.Field    // Nil for a table.
	table     *datasets.Table // Nil for an array.
	readings  field.Readings
	warnings  []string
}

func isTable(path string) bool {
	c, err := catalog.Open(path)
	if err == nil {
		_ = c.Close()
	}
	return errors.Is(err, catalog.ErrText)
}

func (f inputFlags) open(path string) (in *input, err error) {
	in = &input{path: path}
	if in.selection, err = f.selection(); err != nil {
		return nil, err
	}
	if isTable(path) {
		return in, in.readTable(f)
	}
	if in.array, err = datasets.Load(path, in.selection); err != nil {
		return nil, err
	}
	if !reflect.ValueOf(f.table).IsZero() {
		return nil, fmt.Errorf("%s holds arrays, so leave out the flags that are for a table, such as --values or --missing", path)
	}
	if err := checkPlane(path, in.array.Grid, "take one row, as in --select y=0"); err != nil {
		return nil, err
	}
	if first := in.array.Grid[0].Name; f.axes == nil && catalog.RoleOf(first) > catalog.Time {
		return nil, fmt.Errorf("%s has the axes %q and %q, but the methods take time and one space axis; keep the times, and take one row, as in --select y=0",
			path, first, in.array.Grid[1].Name)
	}
	if in.readings, err = in.array.Readings(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return in, nil
}

func (in *input) readTable(f inputFlags) (err error) {
	if f.ranges != nil {
		return fmt.Errorf("%s is a table, and --select is for arrays; choose columns with --values, and the result's extent with --grid", in.path)
	}
	f.table.Values = slices.Concat(f.table.Values, f.variables)
	if in.table, err = datasets.ReadTable(in.path, f.table); err != nil {
		return err
	}
	if in.readings, err = in.table.Readings(); err != nil {
		return err
	}
	in.warnings = in.table.Warnings
	return checkPlane(in.path, in.readings.Grid, "name the one to use with --position, and the readings with --values")
}

// checkPlane refuses a grid that is not of time and one space axis.
func checkPlane(path string, g field.Grid, remedy string) error {
	var names []string
	for _, a := range g {
		names = append(names, a.Name)
	}
	switch {
	case len(g) > 2:
		return fmt.Errorf("%s has the axes %q, but the methods take time and one space axis; %s", path, names, remedy)
	case len(g) < 2:
		return fmt.Errorf("%s has only the axis %q, but the methods take time and one space axis; check --var and --axes", path, names)
	}
	return nil
}

// field returns the values on the input's own times and positions.
func (in *input) field() (*field.Field, error) {
	if in.table != nil {
		return in.table.Field()
	}
	return in.array, nil
}

func (in *input) save(path string, f *field.Field) error {
	if in.table != nil {
		return datasets.Save(path, f, datasets.Selection{Axes: in.selection.Axes})
	}
	return datasets.SaveLike(path, f, in.path, in.selection)
}

func (f inputFlags) selection() (datasets.Selection, error) {
	sel := withVariables(datasets.Selection{Axes: f.axes}, f.variables)
	ranges := map[catalog.Role]*datasets.Range{catalog.Sample: &sel.Samples, catalog.Time: &sel.Frames, catalog.X: &sel.X, catalog.Y: &sel.Y, catalog.Z: &sel.Z}
	for _, spec := range f.ranges {
		name, indices, _ := strings.Cut(spec, "=")
		target, known := ranges[catalog.RoleOf(name)]
		r, ok := parseRange(indices)
		if !known || !ok {
			return sel, fmt.Errorf("--select is %q, want sample, t, x, y or z with indices from 0, as in y=9 or t=0:100:2", spec)
		}
		*target = r
	}
	return sel, sel.Validate()
}

func withVariables(sel datasets.Selection, names []string) datasets.Selection {
	if sel.Variable, sel.Channels = "", names; len(names) == 1 {
		sel.Variable, sel.Channels = names[0], nil
	}
	return sel
}

// parseRange reads INDEX or START:STOP:STEP, whose parts may be empty.
func parseRange(text string) (datasets.Range, bool) {
	var n [3]int
	parts := strings.SplitN(text, ":", len(n))
	for i, part := range parts {
		var err error
		if n[i], err = strconv.Atoi(cmp.Or(strings.TrimSpace(part), "0")); err != nil || n[i] < 0 {
			return datasets.Range{}, false
		}
	}
	if len(parts) == 1 {
		return datasets.Index(n[0]), strings.TrimSpace(text) != ""
	}
	return datasets.Range{Start: n[0], Stop: n[1], Step: n[2]}, true
}

// onIndices reports whether a grid's coordinates are just the selected indices, as from a file that has none.
func onIndices(g field.Grid, sel datasets.Selection) bool {
	for _, a := range g {
		if a.Unit != "" || !slices.ContainsFunc([]datasets.Range{sel.Frames, sel.X, sel.Y, sel.Z}, func(r datasets.Range) bool {
			for i, x := range a.Coords {
				if x != float64(r.Start+i*max(r.Step, 1)) {
					return false
				}
			}
			return true
		}) {
			return false
		}
	}
	return true
}
