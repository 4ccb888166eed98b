package main

import (
	"fmt"
	"slices"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/catalog"
)

// An input is an array or a table, in time and one space axis.
type input struct {
	path      string
	selection datasets.Selection
	array     *field.Field    // Nil for a table.
	table     *datasets.Table // Nil for an array.
	readings  field.Readings
	warnings  []string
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

func (in *input) readTable(f inputFlags) error {
	samples, err := f.readTable(in.path)
	if err != nil {
		return err
	}
	if len(samples) > 1 {
		return fmt.Errorf("%s has %d samples, want one field; choose one, as in --select sample=0", in.path, len(samples))
	}
	in.table = samples[0]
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
