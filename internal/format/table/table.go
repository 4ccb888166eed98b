package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/memory"
)

// Options are those of datasets.TableOptions, which describes and checks them.
type Options struct {
	Time, Position, Values []string
	Sensor                 string
	Positions              *Positions
	Missing                []string
	NotMissing             []float64
	Sheet                  string
	HeaderRow              int
	TimeLayout             *Layout
	Zone                   *time.Location
	DateOrder              Order
	Decimal                rune // '.', ',' or 0.
	Origin                 time.Time
	TimeUnit               time.Duration
}

// A Table holds a value for each of its rows in each of its columns. In a wide table a column is a
// sensor's; in a long one each row says where it was measured.
type Table struct {
	Axes     []Heading // Time, and then space if positions are known.
	Channels []Heading
	Sensors  []Sensor
	Epoch    Epoch          // Zero unless the times are instants.
	Offsets  []field.Offset // The local time of instants; nil for UTC or no zone.
	Columns  []Column

	// These have an entry for each row, or are nil.
	Lines      []int
	Times      []float64   // NaN where a row has none.
	Places     [][]float64 // [space axis][row], likewise.
	RowSensor  []int       // -1 where a row has none.
	RowChannel []int       // Of the first column.
	RowSample  []int       // Nil unless the table holds several fields.

	// Mismatch, if not nil, is why the columns' values do not make up one field.
	Mismatch error
	Warnings []string
}

// A Column holds values; NaN marks a gap.
type Column struct {
	Values  []float64
	Sensor  int // In a wide table; otherwise -1.
	Channel int

	unit string
}

// A Sensor has a nil Position if it is not known.
type Sensor struct {
	Name     string
	Position []float64
	Unused   bool // The positions file lists it without one.
}

// AsChannels makes each sensor of a table without positions a channel, at x = 0.
func (t *Table) AsChannels() error {
	if t.Places != nil || slices.ContainsFunc(t.Sensors, func(s Sensor) bool { return s.Position != nil }) {
		return errors.New("it gives positions, and AsChannels (--as-channels) is for a table without any; leave that out")
	}
	if t.RowSensor != nil && len(t.Channels) > 1 {
		return errors.New("each sensor has several quantities, so AsChannels (--as-channels) cannot make it one; choose one with Values (--values)")
	}
	unit := t.Channels[0].Unit
	t.Channels, t.Mismatch = make([]Heading, len(t.Sensors)), nil
	for i, s := range t.Sensors {
		t.Channels[i], t.Sensors[i].Position = Heading{Name: s.Name, Unit: unit}, []float64{0}
	}
	if t.RowSensor != nil {
		t.RowChannel = t.RowSensor
		return nil
	}
	for i, c := range t.Columns {
		t.Columns[i].Channel, t.Channels[c.Sensor].Unit = c.Sensor, c.unit
	}
	return nil
}

// Read parses a table.
func Read(r io.Reader, o Options) (*Table, error) {
	const growth = 30 // Bytes in memory for one in the file, nearly all in use until the end.
	defer memory.PauseCollector(growth * float64(sizeOf(r)))()
	s := &sheet{Options: o}
	if err := s.read(r); err != nil {
		return nil, err
	}
	if err := s.stackTimes(); err != nil {
		return nil, err
	}
	s.findNumberedPlaces()
	roles, err := s.findRoles()
	if err != nil {
		return nil, err
	}
	s.findMarks(slices.Concat(roles.time.all(), roles.position, roles.values))
	numeric := slices.Concat(roles.position, roles.values)
	if main := roles.time.main; main != none && s.mostly(main, isNumber) {
		numeric = append(numeric, main)
	}
	s.spellColumns(numeric)
	t := &Table{Lines: make([]int, len(s.rows))}
	for i := range s.rows {
		t.Lines[i] = s.rows[i].line
	}
	if err := s.readTimes(t, roles); err != nil {
		return nil, err
	}
	if roles.wide() {
		err = s.readWide(t, roles.values)
	} else {
		err = s.readLong(t, roles)
	}
	if err != nil {
		return nil, err
	}
	if o.Positions != nil {
		if err := o.Positions.locate(t); err != nil {
			return nil, err
		}
	}
	if err := s.clearGaps(t); err != nil {
		return nil, err
	}
	if err := s.checkRows(t); err != nil {
		return nil, err
	}
	if roles.sample != none {
		s.readSamples(t, roles.sample)
	}
	t.Warnings = s.warnings
	return t, nil
}

// distinct numbers the different cells of a column in the order they appear. An empty cell gets -1.
func (s *sheet) distinct(column int) (names []string, numbers []int) {
	known := map[string]int{"": none}
	numbers = make([]int, len(s.rows))
	for i, r := range s.rows {
		name := r.cell(column)
		n, ok := known[name]
		if !ok {
			n, known[name], names = len(names), len(names), append(names, name)
		}
		numbers[i] = n
	}
	return names, numbers
}

func (s *sheet) readLong(t *Table, roles roles) error {
	for _, column := range roles.position {
		axis, coords, err := s.coordinates(column)
		if err != nil {
			return err
		}
		t.Axes, t.Places = append(t.Axes, spaceAxis(axis)), append(t.Places, coords)
	}
	if roles.sensor != none {
		var names []string
		names, t.RowSensor = s.distinct(roles.sensor)
		for _, name := range names {
			t.Sensors = append(t.Sensors, Sensor{Name: name})
		}
	}
	for channel, h := range s.sensorHeadings(roles.values) {
		values, unit, err := s.numbers(s.column(roles.values[channel]))
		if err != nil {
			return err
		}
		t.Channels = append(t.Channels, Heading{Name: h.Name, Unit: cmp.Or(unit, h.Unit)})
		t.Columns = append(t.Columns, Column{Values: values, Sensor: none, Channel: channel})
	}
	if roles.quantity == none {
		return nil
	}
	names, channels := s.distinct(roles.quantity)
	if len(names) > 1 && len(roles.values) > 1 || len(names) > maxColumns {
		return fmt.Errorf("the column %q names a quantity for each row, so one column must hold their values; name it with Values (--values)", s.headings[roles.quantity].text)
	}
	if len(names) > 1 {
		unit := t.Channels[0].Unit
		t.Channels, t.RowChannel = nil, channels
		for _, name := range names {
			name, own := cutBrackets(name)
			t.Channels = append(t.Channels, Heading{Name: name, Unit: cmp.Or(own, unit)})
		}
	}
	return nil
}

var degrees = regexp.MustCompile(`(?i)^(?:dd|(?:decimal|dec\.?)[ _]?deg(?:rees)?|wgs[ -]?84|epsg:4326|º|[en])$`)

// spaceAxis spells the name of an axis alike, whatever the header's letter case, and likewise degrees on the globe.
func spaceAxis(h Heading) Heading {
	key := fold(h.Name)
	if isPositionName(key) {
		h.Name = key
	}
	if slices.Contains(globeNames, key) && degrees.MatchString(h.Unit) {
		h.Unit = "degrees"
	}
	return h
}

// Complete reports whether a row says when, where and what was measured.
func (t *Table) Complete(row int) bool {
	for _, coords := range t.Places {
		if math.IsNaN(coords[row]) {
			return false
		}
	}
	return !math.IsNaN(t.Times[row]) && (t.RowSensor == nil || t.Places != nil || t.RowSensor[row] != none) && (t.RowChannel == nil || t.RowChannel[row] != none)
}

// checkRows warns of readings in rows that are not complete.
func (s *sheet) checkRows(t *Table) error {
	var complete, lost, firstLost int
	for i := range s.rows {
		if t.Complete(i) {
			complete++
		} else if slices.ContainsFunc(t.Columns, func(c Column) bool { return !math.IsNaN(c.Values[i]) }) {
			lost, firstLost = lost+1, cmp.Or(firstLost, t.Lines[i])
		}
	}
	if complete == 0 {
		return errors.New("no row has both a time and a place; fill them in, or name their columns with Time (--time) and Position (--position)")
	}
	if lost > 0 {
		s.warn("%d row(s), the first on line %d, have a reading but no time or place, and are left out; fill in every row", lost, firstLost)
	}
	return nil
}

// readSamples takes a column for the number of a field if time starts again when it changes. Otherwise it counts scans.
func (s *sheet) readSamples(t *Table, column int) {
	_, samples := s.distinct(column)
	for i := 1; i < len(samples) && !slices.Contains(samples[i-1:i+1], none); i++ {
		if samples[i] != samples[i-1] && t.Times[i] <= t.Times[i-1] {
			if slices.Max(samples) < len(samples)/2 && !slices.Contains(samples, none) {
				t.RowSample = samples
			}
			return
		}
	}
}
