package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// findNumberedPlaces takes the numbers in headings such as "wtr_0.5" for positions, unless they may
// just count the sensors.
func (s *sheet) findNumberedPlaces() {
	var numbered []int
	measured := none
	for i, h := range s.headings {
		parts := lastNumber.FindStringSubmatch(h.Name)
		if parts == nil || len(h.text) > maxCell || h.place().axes != nil {
			continue
		}
		// Lake profiles in GLEON's convention have depths after "wtr".
		if numbered = append(numbered, i); strings.Contains(parts[2], ".") || fold(parts[1]) == "wtr" {
			measured = i
		}
	}
	if measured == none || len(numbered) < 2 || s.Positions != nil {
		return
	}
	for _, i := range numbered {
		s.headings[i].numbered = true
	}
}

// sensorHeadings returns the name and unit of the sensor in each column. Brackets are part of a name
// if it is listed so in the positions file, or if only they tell it from another; then they are
// no unit, unless they are alike.
func (s *sheet) sensorHeadings(columns []int) []Heading {
	headings, uses, brackets := make([]Heading, len(columns)), map[string]int{}, map[string]bool{}
	for _, column := range columns {
		uses[sensorKey(s.headings[column].Name)]++
	}
	var whole []int
	for k, column := range columns {
		h := s.headings[column]
		if headings[k] = h; h.Name != h.text && (s.Positions.lists(h.text) || uses[sensorKey(h.Name)] > 1 && !s.Positions.lists(h.Name)) {
			whole, brackets[h.Unit] = append(whole, k), true
		}
	}
	for _, k := range whole {
		h := &headings[k]
		if h.Name = h.text; len(brackets) > 1 || len(whole) < len(columns) {
			h.Unit = h.below
		}
	}
	return headings
}

// withoutOtherQuantities leaves out the columns, such as a logger's voltage, that the positions file
// lacks and that have another unit than those it lists.
func (s *sheet) withoutOtherQuantities(columns []int) (kept []int) {
	headings, units := s.sensorHeadings(columns), map[string]bool{}
	for _, h := range headings {
		if s.Positions.lists(h.Name) {
			units[strings.ToLower(h.Unit)] = true
		}
	}
	var leftOut []string
	for k, h := range headings {
		if len(units) == 0 || units[""] || h.Unit == "" || units[strings.ToLower(h.Unit)] {
			kept = append(kept, columns[k])
		} else {
			leftOut = append(leftOut, h.text)
		}
	}
	if leftOut != nil {
		s.warn("these columns have no position and another unit, and are left out: %s", List(leftOut))
	}
	return kept
}

// readWide reads a column for each sensor.
func (s *sheet) readWide(t *Table, columns []int) error {
	columns = s.withoutOtherQuantities(columns)
	headings, places := s.sensorHeadings(columns), make([]place, len(columns))
	names, positions := map[string]bool{}, map[string]bool{}
	for k, column := range columns {
		if s.Positions == nil {
			places[k] = s.headings[column].place()
		}
		if places[k].axes == nil {
			places[k] = place{quantity: Heading{Unit: headings[k].Unit}}
		}
		names[strings.ToLower(places[k].quantity.Name)], positions[strings.Join(places[k].coords, " ")] = true, true
	}
	if h := headings[0]; h.numbered {
		s.warn("the numbers in headings such as %.40q are taken for positions; if they are not, list the positions in a PositionsFile (--positions)", h.text)
	}
	channels := map[string]int{}
	for k, column := range columns {
		values, unit, err := s.numbers(s.column(column))
		if err != nil {
			return err
		}
		h, quantity := headings[k], places[k].quantity
		if len(names) == len(columns) && len(positions) == len(columns) { // In "S1 10 cm" and "S2 20 cm" the names are the sensors'.
			quantity.Name = ""
		}
		key := strings.ToLower(quantity.Name)
		if _, ok := channels[key]; !ok {
			channels[key], t.Channels = len(t.Channels), append(t.Channels, Heading{Name: quantity.Name})
		}
		channel := &t.Channels[channels[key]]
		if unit = cmp.Or(unit, quantity.Unit); s.Positions.unused(h.Name) {
			unit = ""
		}
		if channel.Unit == "" {
			channel.Unit = unit
		} else if unit != "" && !strings.EqualFold(unit, channel.Unit) && t.Mismatch == nil {
			t.Mismatch = fmt.Errorf("the column %.40q is in %.40q and an earlier one in %.40q; choose columns of one quantity with Values (--values)", h.text, unit, channel.Unit)
		}
		if places[k].axes != nil {
			h.Name = h.text
		}
		t.Sensors, t.Columns = append(t.Sensors, Sensor{Name: h.Name}), append(t.Columns, Column{values, k, channels[key], unit})
	}
	if slices.ContainsFunc(places, func(p place) bool { return p.axes == nil }) {
		return nil
	}
	return s.readPlaces(t, columns, places)
}

// readPlaces gives each sensor the position in its heading.
func (s *sheet) readPlaces(t *Table, columns []int, places []place) error {
	axes := slices.Clone(places[0].axes)
	for k, p := range places {
		alike := len(p.axes) == len(axes) && len(axes) <= 3
		for a := 0; alike && a < len(axes); a++ {
			axes[a].Unit = cmp.Or(axes[a].Unit, p.axes[a].Unit)
			alike = p.axes[a].Name == axes[a].Name && strings.EqualFold(cmp.Or(p.axes[a].Unit, axes[a].Unit), axes[a].Unit)
		}
		if !alike {
			return fmt.Errorf("line %d: the position in %.40q is unlike that in %.40q; give every column the same one to three axes, in the same unit",
				s.header.line, s.headings[columns[k]].text, s.headings[columns[0]].text)
		}
	}
	for a := range axes {
		coords, _, err := s.numbers(&list{
			len:  len(places),
			cell: func(k int) string { return places[k].coords[a] },
			errorAt: func(k int, format string, args ...any) error {
				return fmt.Errorf("line %d: the position %.40q %s", s.header.line, places[k].coords[a], fmt.Sprintf(format, args...))
			},
		})
		if err != nil {
			return err
		}
		for k, x := range coords {
			t.Sensors[k].Position = append(t.Sensors[k].Position, x)
		}
	}
	for _, axis := range axes {
		t.Axes = append(t.Axes, spaceAxis(axis))
	}
	return nil
}
