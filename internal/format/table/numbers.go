package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
)

const decimalOption = `set Decimal (--decimal) to "point" or "comma"`

// marks are the decimal marks that have been seen.
type marks struct{ point, comma bool }

// sole returns the mark if just one was seen, or else 0.
func (m marks) sole() rune {
	switch {
	case m.point == m.comma:
		return 0
	case m.point:
		return '.'
	}
	return ','
}

// findMarks prepares to tell which decimal marks the numbers of the columns, and the positions above them, show.
// Few tables need that.
func (s *sheet) findMarks(columns []int) {
	s.marks = sync.OnceValue(func() (seen marks) {
		note := func(cell string) {
			if !seen.point && strings.Contains(cell, ".") || !seen.comma && strings.Contains(cell, ",") {
				if n, ok := parseNumber(cell); ok {
					seen = marks{seen.point || n.mark() == '.', seen.comma || n.mark() == ','}
				}
			}
		}
		for _, column := range columns {
			for _, cell := range s.headings[column].place().coords {
				note(cell)
			}
		}
		for _, r := range s.rows {
			for _, column := range columns {
				note(r.cell(column))
			}
		}
		return seen
	})
}

func (s *sheet) isMissing(cell string) bool {
	return isMissing(cell) || slices.ContainsFunc(s.Missing, func(marker string) bool {
		return strings.EqualFold(cell, trim(marker)) && !isNumber(cell)
	})
}

// numbers converts cells, with NaN for the missing ones, and returns the unit that they all carry, if any.
func (s *sheet) numbers(l *list) (values []float64, unit string, err error) {
	if l.spellings == nil {
		s.spellAll(l)
	}
	var seen spelling
	for _, how := range l.spellings {
		seen |= how
	}
	if seen&(noNumber|withUnit) != 0 || s.contradicts(seen) {
		if unit, err = s.checkCells(l); err != nil {
			return nil, "", err
		}
	}
	return l.values, unit, s.settle(l, seen)
}

// contradicts reports whether a spelling has another decimal mark than the options give.
func (s *sheet) contradicts(how spelling) bool {
	return how&withPoint != 0 && s.Decimal == ',' || how&withComma != 0 && s.Decimal == '.'
}

// checkCells returns the unit that all the cells carry, or an error about the first that is wrong.
func (s *sheet) checkCells(l *list) (unit string, err error) {
	first := none
	for i, how := range l.spellings {
		if how == missingCell {
			continue
		}
		var n number
		if how&withUnit != 0 {
			n, _ = parseNumber(l.cell(i))
		}
		if first == none {
			first, unit = i, n.unit
		}
		switch {
		case how == noNumber:
			return "", l.errorAt(i, "is not a number; correct it, list it in Missing (--missing) if it marks a gap, or choose other columns")
		case n.unit != unit:
			return "", l.errorAt(i, "does not have the unit of %.40q; use one unit, and give it in the header", l.cell(first))
		case s.contradicts(how):
			return "", l.errorAt(i, "does not have the decimal mark %q that Decimal (--decimal) gives; correct one of them", s.Decimal)
		}
	}
	return unit, nil
}

// settle reads cells such as 1,234 with the decimal mark of their own list, or else of the file.
func (s *sheet) settle(l *list, seen spelling) error {
	own, doubtful := marks{seen&withPoint != 0, seen&withComma != 0}, likelyPoint|likelyComma
	switch cmp.Or(s.Decimal, own.sole()) { // Those with that mark have been read so.
	case '.':
		doubtful = likelyComma
	case ',':
		doubtful = likelyPoint
	}
	if seen&doubtful == 0 {
		return nil
	}
	warned := false
	for i, how := range l.spellings {
		if how&doubtful == 0 {
			continue
		}
		n, _ := parseNumber(l.cell(i))
		point, mark, sure := how&likelyPoint != 0, cmp.Or(s.Decimal, own.sole()), true
		switch {
		case mark != 0 || own.comma:
		case point && s.marks().sole() == ',':
			mark, sure = ',', false
		case point: // Semicolons go with decimal commas, and then a point would separate thousands.
			mark, sure = '.', s.marks().point || s.separator != ';'
		case s.marks().comma:
			mark = ','
		case s.marks().point && s.separator == ',':
			mark, sure = '.', false
		}
		if mark == 0 {
			return l.errorAt(i, "is ambiguous: it is %g with a decimal point and %g with a decimal comma; %s", n.point, n.comma, decimalOption)
		}
		if l.values[i] = n.point; mark == ',' {
			l.values[i] = n.comma
		}
		if !sure && !warned {
			s.warn("%v", l.errorAt(i, "is read as %g; if that is wrong, %s", l.values[i], decimalOption))
			warned = true
		}
	}
	return nil
}

// coordinates converts a column of times or positions. Of the numbers that mark a gap only those of
// -999 and below count here, since 0 or 9999 may well be a time.
func (s *sheet) coordinates(column int) (axis Heading, coords []float64, err error) {
	coords, unit, err := s.numbers(s.column(column))
	if err != nil {
		return axis, nil, err
	}
	markers := Markers(s.Missing)
	for i, v := range coords {
		if math.Abs(v) > 1e150 {
			return axis, nil, s.errorAt(s.rows[i], column, "is too large for a coordinate; correct it, or delete the line")
		}
		if v <= -999 && slices.Contains(markers, v) {
			coords[i] = math.NaN()
		}
	}
	h := s.headings[column]
	return Heading{Name: h.Name, Unit: cmp.Or(unit, h.Unit)}, coords, nil
}
