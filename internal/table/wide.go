package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// readWide reads a column for each sensor.
func (s *sheet) readWide(t *Table, columns []int) error {
	places, uses := make([]place, len(columns)), map[string]int{}
	for k, column := range columns {
		if s.Positions == nil {
			places[k] = s.headings[column].place()
		}
		if places[k].axes == nil {
			places[k] = place{quantity: Heading{Unit: s.headings[column].Unit}}
		}
		uses[strings.ToLower(places[k].quantity.Name)]++
	}
	channels := map[string]int{}
	for k, column := range columns {
		values, unit, err := s.readings(column)
		if err != nil {
			return err
		}
		h, quantity := s.headings[column], places[k].quantity
		if len(uses) == len(columns) { // In "S1 10 cm" and "S2 20 cm" the names are the sensors'.
			quantity.Name = ""
		}
		key := strings.ToLower(quantity.Name)
		if _, ok := channels[key]; !ok {
			channels[key], t.Channels = len(t.Channels), append(t.Channels, Heading{Name: quantity.Name})
		}
		channel := &t.Channels[channels[key]]
		if unit = cmp.Or(unit, quantity.Unit); channel.Unit == "" {
			channel.Unit = unit
		} else if unit != "" && !strings.EqualFold(unit, channel.Unit) && t.Mismatch == nil {
			t.Mismatch = fmt.Errorf("the column %.40q is in %.40q and an earlier one in %.40q; choose columns of one quantity with Values (--values)", h.text, unit, channel.Unit)
		}
		if places[k].axes != nil {
			h.Name = h.text
		}
		t.Sensors, t.Columns = append(t.Sensors, Sensor{Name: h.Name}), append(t.Columns, Column{values, k, channels[key]})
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
		coords, _, err := s.numbers(list{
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
	t.Axes = append(t.Axes, axes...)
	return nil
}
