package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/internal/format/gap"
)

// SplitMarkers cuts a list of markers at its commas, but keeps a number such as -999,9 whole.
func SplitMarkers(text string) []string {
	if before, after, _ := strings.Cut(text, ","); isNumber(before) && allDigits(after) && len(after) < 3 {
		return []string{text}
	}
	return strings.Split(text, ",")
}

// Markers returns those of the markers that are numbers.
func Markers(markers []string) (numbers []float64) {
	for _, marker := range markers {
		if n, ok := parseNumber(trim(marker)); ok {
			if math.IsNaN(n.point) || n.ambiguous() && strings.Contains(marker, ",") {
				n.point = n.comma
			}
			numbers = append(numbers, n.point)
		}
	}
	return numbers
}

// clearGaps replaces markers with NaN. It judges each quantity over all its sensors, so that a table
// has the same gaps whether it is long, wide or an array.
func (s *sheet) clearGaps(t *Table) error {
	type quantity struct {
		channel int
		unit    string
	}
	var order []quantity
	stretches := map[quantity][][]float64{}
	for _, c := range t.Columns {
		if c.Sensor != none && t.Sensors[c.Sensor].Unused {
			continue
		}
		for i := 0; i < len(c.Values); {
			end := len(c.Values)
			q := quantity{channel: c.Channel}
			if t.RowChannel != nil {
				q.channel = t.RowChannel[i]
				for end = i + 1; end < len(c.Values) && t.RowChannel[end] == q.channel; {
					end++
				}
			} else if t.Mismatch != nil {
				q.unit = c.unit
			}
			if stretches[q] == nil {
				order = append(order, q)
			}
			stretches[q], i = append(stretches[q], c.Values[i:end]), end
		}
	}
	rule := gap.Rule{Missing: Markers(s.Missing), NotMissing: s.NotMissing}
	for _, q := range order {
		values, where := stretches[q][0], ""
		if len(stretches[q]) > 1 {
			values = slices.Concat(stretches[q]...)
		}
		if len(t.Channels) > 1 && q.channel != none {
			where = fmt.Sprintf("in %.40q, ", t.Channels[q.channel].Name)
		}
		found, err := rule.Clear(values)
		if err != nil {
			return fmt.Errorf("%s%w", where, err)
		}
		for _, stretch := range stretches[q] {
			values = values[copy(stretch, values):]
		}
		for _, marker := range found {
			if text := where + gap.Warning(marker); !slices.Contains(s.warnings, text) {
				s.warn("%s", text)
			}
		}
	}
	return nil
}
