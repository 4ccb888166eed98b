package datasets

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/table"
)

// writeTable writes a long CSV: a row for each grid point, with its coordinates and then its
// channels. Several fields are numbered in a first column, and one is in memory at a time.
func writeTable(w io.Writer, d field.Dataset) error {
	if d == nil || d.Len() == 0 {
		return errors.New("the data set is empty; check the error of the call that made it")
	}
	out, axes, channels := csv.NewWriter(w), 0, 0
	for i := range d.Len() {
		f, err := d.At(i)
		if err == nil {
			err = f.Validate()
		}
		if err != nil {
			return fmt.Errorf("sample %d: %w", i, err)
		}
		var label, number []string
		if d.Len() > 1 {
			label, number = []string{"sample"}, []string{strconv.Itoa(i)}
		}
		if i == 0 {
			if axes, channels = len(f.Grid), f.NumChannels(); axes > 4 {
				return fmt.Errorf("the grid has %d axes, want at most t, x, y and z", axes)
			}
			if err := out.Write(append(label, tableHeader(f)...)); err != nil {
				return err
			}
		}
		if len(f.Grid) != axes || f.NumChannels() != channels {
			return fmt.Errorf("sample %d has %d axes and %d channel(s), unlike the first with %d and %d; save it to a file of its own",
				i, len(f.Grid), f.NumChannels(), axes, channels)
		}
		if err := writeRows(out, number, f); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func tableHeader(f *field.Field) []string {
	var axes []table.Heading
	var usual []string
	for k, r := range gridRoles(f.Grid) {
		axes, usual = append(axes, table.Heading{Name: f.Grid[k].Name, Unit: f.Grid[k].Unit}), append(usual, r.String())
	}
	channels := make([]table.Heading, f.NumChannels())
	for c, channel := range f.Channels {
		channels[c] = table.Heading{Name: channel.Name, Unit: channel.Unit}
	}
	return table.Header(axes, channels, usual)
}

// writeRows starts each row with the cells of start.
func writeRows(out *csv.Writer, start []string, f *field.Field) error {
	cells, channels := start, f.NumChannels()
	for i := range f.Grid.Len() {
		cells = cells[:len(start)]
		for _, v := range append(f.Grid.Point(i), f.Values[i*channels:][:channels]...) {
			cells = append(cells, formatCell(v))
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	return nil
}

// formatCell gives the fewest digits that read back as v, with an exponent only where that is long.
func formatCell(v float64) string {
	if size := math.Abs(v); size >= 1e6 && size < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
