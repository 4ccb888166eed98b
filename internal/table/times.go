package table

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// ErrDateOrder is the cause of an error when dates can be read in two orders.
var ErrDateOrder = errors.New(`set DateOrder (--date-order) to "dmy", "mdy" or "ymd"`)

// An instant is a row's time. It is not ok where the row has none.
type instant struct {
	time.Time
	ok bool
}

// readTimes sets the table's times, its time axis and its epoch.
func (s *sheet) readTimes(t *Table, columns timeColumns) error {
	var instants []instant
	var zoned bool
	var err error
	switch {
	case columns.main == none:
		instants, err = s.calendar(columns.parts)
	case len(columns.all()) > 1 || s.holdsStamps(columns.main):
		var stamps []stamp
		if stamps, zoned, err = s.stamps(columns.main); err != nil {
			return err
		}
		if !slices.ContainsFunc(stamps, func(s stamp) bool { return s.hasDate }) {
			s.readClocks(t, stamps)
			return nil
		}
		instants, err = s.dates(columns.main, stamps)
	default:
		if instants, zoned, err = s.readNumericTimes(t, columns.main); instants == nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	clockZoned, err := s.addTimeOfDay(instants, columns)
	if err != nil {
		return err
	}
	t.Epoch = Epoch{s.Origin.UTC(), cmp.Or(s.TimeUnit, time.Second), zoned || clockZoned}
	if first, _, ok := bounds(instants); ok && s.Origin.IsZero() {
		t.Epoch.Origin = first
	}
	t.Axes, t.Times = []Heading{{Name: "t", Unit: t.Epoch.String()}}, make([]float64, len(instants))
	for i, at := range instants {
		if t.Times[i] = math.NaN(); at.ok {
			t.Times[i] = t.Epoch.Count(at.Time)
		}
	}
	return nil
}

func bounds(instants []instant) (first, last time.Time, ok bool) {
	for _, at := range instants {
		if at.ok && (!ok || at.Before(first)) {
			first = at.Time
		}
		if at.ok && (!ok || at.After(last)) {
			last = at.Time
		}
		ok = ok || at.ok
	}
	return first, last, ok
}

// mayHideDates reports whether a column's plain numbers may be dates such as 20240131, or Unix times.
func (s *sheet) mayHideDates(column int) bool {
	h := s.headings[column]
	return h.key != "t" && !timeUnit.MatchString(h.Unit)
}

func (s *sheet) holdsStamps(column int) bool {
	if !s.mostly(column, isNumber) {
		return true
	}
	return s.mayHideDates(column) && !slices.ContainsFunc(s.rows, func(r row) bool {
		_, ok := ParseInstant(r.cell(column))
		return !ok && !s.isMissing(r.cell(column))
	})
}

// readNumericTimes sets times that are plain numbers. It returns instead the instants that they
// stand for, if they are Unix times or a spreadsheet's dates.
func (s *sheet) readNumericTimes(t *Table, column int) (instants []instant, zoned bool, err error) {
	axis, times, err := s.coordinates(column)
	if err != nil {
		return nil, false, err
	}
	if axis.Unit == "" && slices.Contains(slices.Concat(partNames[:]...), s.headings[column].key) {
		axis.Unit = strings.ToLower(axis.Name)
	}
	t.Axes, t.Times = []Heading{{Name: "t", Unit: axis.Unit}}, times
	if epoch, ok := ParseEpoch(axis.Unit); ok {
		t.Epoch = epoch
		t.rebase(s.Origin, s.TimeUnit)
		return nil, false, nil
	}
	within := func(low, high float64) bool {
		return !slices.ContainsFunc(times, func(v float64) bool { return v < low || v > high })
	}
	const spreadsheetZero = -25569 // 30 December 1899, in days of Unix time.
	switch key := s.headings[column].key; {
	case !s.mayHideDates(column):
	case within(1e9, 4e9): // 2001 to 2096.
		return unixTimes(times, func(v float64) float64 { return v * 1e6 }), true, nil
	case within(1e12, 4e12):
		return unixTimes(times, func(v float64) float64 { return v * 1e3 }), true, nil
	case within(2e4, 6e4) && (key == "datetime" || slices.Contains(dateNames, key)): // 1954 to 2064, to a millisecond.
		return unixTimes(times, func(v float64) float64 { return 1e3 * math.Round((v+spreadsheetZero)*864e5) }), false, nil
	case within(3.6e4, 5e4):
		s.warn("the times are read as plain numbers; if they are a spreadsheet's dates, head their column \"date\"")
	}
	if s.TimeUnit != 0 || !s.Origin.IsZero() {
		s.warn("the times are plain numbers, so TimeUnit (--time-unit) and Origin (--time-zero) do not apply")
	}
	return nil, false, nil
}

func unixTimes(times []float64, microseconds func(float64) float64) []instant {
	instants := make([]instant, len(times))
	for i, v := range times {
		if !math.IsNaN(v) {
			instants[i] = instant{time.UnixMicro(int64(math.Round(microseconds(v)))).UTC(), true}
		}
	}
	return instants
}

// rebase counts the times from another origin, or in another unit. Zero keeps either.
func (t *Table) rebase(origin time.Time, unit time.Duration) {
	from, to := t.Epoch, t.Epoch
	if to.Unit = cmp.Or(unit, to.Unit); !origin.IsZero() {
		to.Origin = origin.UTC()
	}
	if to != from {
		Recount(t.Times, from, to)
		t.Epoch, t.Axes[0].Unit = to, to.String()
	}
}

// Recount converts times from one epoch to another, in place.
func Recount(times []float64, from, to Epoch) {
	for i, v := range times {
		times[i] = to.Count(from.Origin) + v*from.Unit.Seconds()/to.Unit.Seconds()
	}
}

// stamps parses a column, and reports whether it gives zones. A missing cell has neither date nor clock.
func (s *sheet) stamps(column int) (stamps []stamp, zoned bool, err error) {
	stamps, first := make([]stamp, len(s.rows)), none
	for i, r := range s.rows {
		cell := r.cell(column)
		if i > 0 && cell == s.rows[i-1].cell(column) {
			stamps[i] = stamps[i-1]
			continue
		}
		if s.isMissing(cell) || slices.Contains(s.Missing, cell) {
			continue
		}
		var ok bool
		if stamps[i], ok = parseStamp(cell); !ok {
			return nil, false, s.errorAt(r, column, "is not a date or a time; write it as 2024-01-31 12:00:00, with any zone as +01:00")
		}
		if first == none {
			first = i
		}
		if stamps[i].hasDate != stamps[first].hasDate || stamps[i].zoned != stamps[first].zoned {
			return nil, false, s.errorAt(r, column, "is unlike %q on line %d; give every time a date or none, and a zone or none", s.rows[first].cell(column), s.rows[first].line)
		}
	}
	return stamps, first != none && stamps[first].zoned, nil
}

// readClocks counts times that have no date from midnight.
func (s *sheet) readClocks(t *Table, stamps []stamp) {
	unit, warned := cmp.Or(s.TimeUnit, time.Second), false
	t.Axes, t.Times = []Heading{{Name: "t", Unit: unitNames[slices.Index(Units, unit)]}}, make([]float64, len(stamps))
	for i, at := range stamps {
		if t.Times[i] = math.NaN(); !at.hasClock {
			continue
		}
		t.Times[i] = (at.clock.Seconds() - float64(at.offset)) / unit.Seconds()
		if i > 0 && !warned && stamps[i-1].clock-at.clock > 12*time.Hour {
			s.warn("the clock goes back on line %d, and all times are taken to be of one day; if midnight has passed, add a date column", s.rows[i].line)
			warned = true
		}
	}
}

// datesIn reads stamps in one order. It stops at the first that is no date so, and returns its index, or none.
func datesIn(stamps []stamp, order Order) (instants []instant, bad int) {
	years := map[int]bool{}
	for _, s := range stamps {
		if s.shortYear {
			years[int(s.parts[places[s.orderOf(order)][0]])] = true
		}
	}
	instants, pivot := make([]instant, len(stamps)), findPivot(years)
	for i, s := range stamps {
		if instants[i].Time, instants[i].ok = s.in(order, pivot); s.hasDate && !instants[i].ok {
			return nil, i
		}
	}
	return instants, none
}

// dateOrder returns the order that the options give, or a heading such as "Date (dd/mm/yyyy)".
func (s *sheet) dateOrder(column int) Order {
	pattern := fold(s.headings[column].Unit) + "    "
	return cmp.Or(s.DateOrder, map[string]Order{"ddmm": DayFirst, "mmdd": MonthFirst, "yymm": YearFirst}[pattern[:4]])
}

// dates reads a column in the one order that makes dates of all its cells.
func (s *sheet) dates(column int, stamps []stamp) ([]instant, error) {
	var chosen []instant
	furthest, given := none, s.dateOrder(column)
	dotted := !slices.ContainsFunc(stamps, func(s stamp) bool { return s.hasDate && !s.dotted })
	if !slices.ContainsFunc(stamps, func(s stamp) bool { return s.hasDate && s.orderOf(AnyOrder) == AnyOrder }) {
		given = YearFirst // Each date's spelling gives its order, so one pass will do.
	}
	for order := DayFirst; order <= YearFirst; order++ {
		if given != AnyOrder && order != given || order == MonthFirst && dotted && chosen != nil { // 01.02.2024 is in February.
			continue
		}
		instants, bad := datesIn(stamps, order)
		switch furthest = max(furthest, bad); {
		case bad != none:
		case chosen == nil:
			chosen = instants
		case order == YearFirst && span(instants) >= span(chosen): // It would take the days of 15/01/24 for years.
		default:
			for i, at := range instants {
				if at.ok && !at.Equal(chosen[i].Time) {
					const layout = "2 January 2006"
					return nil, s.errorAt(s.rows[i], column, "is ambiguous: it is %s or %s, and no other date settles it; %w",
						chosen[i].Format(layout), at.Format(layout), ErrDateOrder)
				}
			}
		}
	}
	if chosen == nil {
		return nil, s.errorAt(s.rows[furthest], column, "is no day of the calendar in the order of the other lines, or of DateOrder (--date-order); correct it")
	}
	return chosen, nil
}

func span(instants []instant) int64 {
	first, last, _ := bounds(instants)
	return last.Unix() - first.Unix()
}

// part converts the column of one part of a date, which may name the months. A gap is -1.
func (s *sheet) part(column, absent int) ([]int, error) {
	values := slices.Repeat([]int{absent}, len(s.rows))
	for i := 0; column != none && i < len(s.rows); i++ {
		cell := s.rows[i].cell(column)
		switch digits := strings.TrimSuffix(strings.TrimSuffix(cell, ".0"), ",0"); {
		case s.isMissing(cell):
			values[i] = -1
		case allDigits(digits) && len(digits) <= 4:
			values[i] = atoi(digits)
		default:
			if values[i] = monthOf(fold(cell)); values[i] == 0 {
				return nil, s.errorAt(s.rows[i], column, "is not part of a date; correct it, or name the columns of the time with Time (--time)")
			}
		}
	}
	return values, nil
}

// calendar reads dates from the columns of the year and of the month and day, or of the day of the year.
func (s *sheet) calendar(columns [numParts]int) ([]instant, error) {
	var parts [numParts][]int
	for _, p := range []int{year, month, day, dayOfYear} {
		var err error
		if parts[p], err = s.part(columns[p], 1); err != nil {
			return nil, err
		}
	}
	years := map[int]bool{}
	for _, y := range parts[year] {
		years[y] = true
	}
	instants, pivot := make([]instant, len(s.rows)), findPivot(years)
	for i, r := range s.rows {
		y, m, d, n := parts[year][i], parts[month][i], parts[day][i], parts[dayOfYear][i]
		if min(y, m, d, n) < 0 {
			continue
		}
		if y < 100 {
			y = fullYear(y, pivot)
		}
		date, ok := calendarDay(y, m, d)
		if date = date.AddDate(0, 0, n-1); !ok || date.Year() != y {
			return nil, s.errorAt(r, columns[year], "and the rest of the date on that line make no day of the calendar; correct them")
		}
		instants[i] = instant{date, true}
	}
	return instants, nil
}

// addTimeOfDay adds the clock, or the hour, minute and second, to dates. It reports whether the clock has zones.
func (s *sheet) addTimeOfDay(instants []instant, columns timeColumns) (zoned bool, err error) {
	if columns.clock != none {
		var clocks []stamp
		if clocks, zoned, err = s.stamps(columns.clock); err != nil {
			return false, err
		}
		for i, c := range clocks {
			instants[i] = instant{instants[i].Add(c.clock - time.Duration(c.offset)*time.Second), instants[i].ok && c.hasClock}
		}
	}
	for k, part := range []struct {
		unit time.Duration
		most float64
	}{{time.Hour, 24}, {time.Minute, 60}, {time.Second, 61}} {
		column := columns.parts[hour+k]
		if column == none {
			continue
		}
		values, _, err := s.numbers(s.column(column))
		if err != nil {
			return false, err
		}
		for i, v := range values {
			if v < 0 || v > part.most {
				return false, s.errorAt(s.rows[i], column, "is not from 0 to %g; correct it, or write times of day as 09:30", part.most)
			}
			if instants[i].ok = instants[i].ok && !math.IsNaN(v); instants[i].ok {
				instants[i].Time = instants[i].Add(time.Duration(math.Round(v * float64(part.unit))))
			}
		}
	}
	return zoned, nil
}
