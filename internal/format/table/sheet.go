package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A sheet is the cells of a table under its header.
type sheet struct {
	Options
	headings    []Heading
	rows        []row
	header      row           // Has no cells in a table without a header.
	separator   rune          // Of text; otherwise 0.
	lastLine    int           // Likewise.
	ofPositions bool          // It lists sensors' positions.
	marks       func() marks  // The decimal marks that some number shows; see findMarks.
	spelled     map[int]*list // By column; see spellColumns.
	warnings    []string
}

func (s *sheet) warn(format string, args ...any) {
	const most = 20
	if len(s.warnings) < most {
		s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
	} else if len(s.warnings) == most {
		s.warnings = append(s.warnings, "further warnings are not shown")
	}
}

// errorAt returns an error about one cell.
func (s *sheet) errorAt(r row, column int, format string, args ...any) error {
	return fmt.Errorf("line %d, column %.40q: %.40q %w", r.line, s.headings[column].text, r.cell(column), fmt.Errorf(format, args...))
}

// read finds the header of a file, and the rows of data under it.
func (s *sheet) read(r io.Reader) error {
	if err := s.load(r); err != nil {
		return err
	}
	rows := s.rows
	keepNumberedNames(rows)
	if s.HeaderRow > 0 {
		at := slices.IndexFunc(rows, func(r row) bool { return r.line == s.HeaderRow })
		if at < 0 {
			return fmt.Errorf("HeaderRow (--header-row) is %d, but that line is empty; count all lines, from 1", s.HeaderRow)
		}
		rows = rows[at:]
	}
	p := newProfile(rows)
	if p.first < 0 || p.width < 2 {
		return errors.New("it has no rows of numbers in two or more columns, separated by commas, semicolons, tabs or spaces; check that it is the right file")
	}
	at := 0
	if s.HeaderRow == 0 {
		at = p.findHeader(rows, s.knows)
	}
	if i := slices.IndexFunc(rows[:max(at, 0)], func(r row) bool { return !r.comment && p.isData(r) }); i >= 0 {
		s.warn("line %d is above the header, and is left out; name another header with HeaderRow (--header-row)", rows[i].line)
	}
	if at >= 0 {
		s.header = rows[at]
	}
	s.rows = rows[at+1:]
	s.readHeadings(p)
	s.dropOtherRows(p)
	if len(s.rows) == 0 {
		return fmt.Errorf("there are no rows under the header on line %d; export the table again with its readings", s.header.line)
	}
	if len(s.rows)*len(s.headings) > maxCells {
		return TooLarge(maxCells, "cells")
	}
	return s.checkWidths()
}

// readHeadings reads the header, and takes the rows of units, widths and rules under it.
func (s *sheet) readHeadings(p profile) {
	if s.header.cells == nil {
		for i := range p.width {
			name := "column " + strconv.Itoa(i+1)
			s.headings = append(s.headings, Heading{Name: name, text: name, key: fold(name)})
		}
		return
	}
	for i := range min(s.header.fields, maxColumns) {
		s.headings = append(s.headings, parseHeading(s.header.cell(i)))
	}
	if slices.ContainsFunc(s.header.cells, func(cell string) bool { return strings.ContainsRune(cell, unicode.ReplacementChar) }) {
		s.warn("the header on line %d has characters that are not UTF-8; save the file as CSV UTF-8 to keep them", s.header.line)
	}
	// With one number a row, as in a list of positions, a row without it is still a row.
	for first := true; p.least > 1 && len(s.rows) > 0 && s.continuesHeader(p); first, s.rows = false, s.rows[1:] {
		units := s.rows[0]
		if !first || count(units.cells, hasUnit) == len(units.cells) || units.comment != s.header.comment || s.separator == ' ' && len(units.cells) != len(s.headings) {
			continue
		}
		for i := range s.headings {
			if unit := strings.Trim(units.cell(i), "()[]-=+: "); units.fields > 1 && !isMissing(unit) {
				s.headings[i].Unit, s.headings[i].below = cmp.Or(s.headings[i].Unit, unit), unit
			}
		}
	}
}

// continuesHeader reports whether the first row is unlike data: it has no numbers, is mostly text
// where they should be, or gives widths such as "15s" above plain numbers.
func (s *sheet) continuesHeader(p profile) bool {
	r := s.rows[0]
	data := p.inDataColumns(r)
	return count(r.cells, isData) == 0 || isText(r.cell(p.first)) && 2*count(data, isText) > len(data) ||
		len(s.rows) > 1 && count(r.cells, hasUnit) == len(s.headings) && count(s.rows[1].cells, hasUnit) == 0
}

// namesSensor reports whether the first column of numbers holds sensors' names, and a row goes on as data does.
func (s *sheet) namesSensor(r row, p profile) bool {
	if p.first >= len(s.headings) {
		return false
	}
	h, data := s.headings[p.first], p.inDataColumns(r)
	names := slices.Contains(sensorNames, h.key) || slices.Contains(quantityNames, h.key) || s.Sensor != "" && h.answersTo(s.Sensor) ||
		s.Sensor == strconv.Itoa(p.first+1)
	return names && len(data) > 1 && isData(data[1])
}

// dropOtherRows removes comments, repeats of the header, and the notes or totals at the foot.
func (s *sheet) dropOtherRows(p profile) {
	warned := false
	s.rows = deleteRows(s.rows, func(r *row) bool {
		if r.comment && !warned && r.fields == len(s.headings) && p.isData(*r) {
			s.warn("line %d looks like data, but starts as a comment does; such lines are left out", r.line)
			warned = true
		}
		return r.comment || slices.EqualFunc(r.cells, s.header.cells, strings.EqualFold)
	})
	const longestFooter = 10
	for range min(longestFooter, len(s.rows)-1) {
		last := s.rows[len(s.rows)-1]
		label := last.cell(p.first)
		labelled := isText(label) && strings.IndexFunc(label, unicode.IsLetter) == 0 && !s.namesSensor(last, p)
		note := len(last.cells) == 1 && isText(last.cells[0]) && !isDigit(rune(last.cells[0][0]))
		if !labelled && !note || (p.least == 1 || s.ofPositions) && last.fields > 1 {
			return
		}
		if slices.ContainsFunc(last.cells, isNumber) {
			s.warn("line %d, %.40q, is taken for a footer and left out", last.line, label)
		}
		s.rows = s.rows[:len(s.rows)-1]
	}
}

// checkWidths refuses rows whose cells cannot be matched with the columns.
func (s *sheet) checkWidths() error {
	width, warned := len(s.headings), false
	for i := range s.rows {
		r := &s.rows[i]
		if s.separator == ' ' && len(r.cells) > width {
			r.cells = joinCells(r.cells, func(before, cell string) bool { return !isNumber(cell) && isStamp(before+" "+cell) })
			r.fields = len(r.cells)
		}
		switch {
		case len(r.cells) > width:
			return fmt.Errorf("line %d has %d cells, want %d; name every column in the header, quote cells that hold %q, or give the header's line with HeaderRow (--header-row)",
				r.line, len(r.cells), width, s.separator)
		case r.fields >= len(s.header.cells) && (r.fields >= width || s.header.cells != nil):
		case r.line == s.lastLine:
			return fmt.Errorf("the file ends in the middle of line %d, after %d of %d cells; copy it again, or delete that line", r.line, r.fields, width)
		case s.separator == ' ':
			return fmt.Errorf("line %d has %d cells, want %d; between spaces a gap cannot be seen, so write NaN in it, and quote names that hold spaces", r.line, r.fields, width)
		case !warned:
			s.warn("line %d has %d of %d cells; the last ones of such lines count as missing", r.line, r.fields, width)
			warned = true
		}
	}
	return nil
}

// mostly reports whether more of a column's cells pass the test than fail it, missing ones apart.
func (s *sheet) mostly(column int, test func(cell string) bool) bool {
	votes := 0
	for r := range spread(s.rows) {
		switch cell := r.cell(column); {
		case s.isMissing(cell):
		case test(cell):
			votes++
		default:
			votes--
		}
	}
	return votes > 0
}

// find returns the column that an option names, by its heading or else by its number from 1.
func (s *sheet) find(option, name string) (int, error) {
	name = trim(name)
	for _, match := range []func(Heading) bool{
		func(h Heading) bool { return h.text == name || h.Name == name },
		func(h Heading) bool { return h.answersTo(name) },
	} {
		if i := slices.IndexFunc(s.headings, match); i >= 0 && name != "" {
			return i, nil
		}
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= len(s.headings) {
		return n - 1, nil
	}
	return 0, fmt.Errorf("%s names the column %q, but the columns are %s", option, name, s.columnNames())
}

func (s *sheet) findAll(option string, names []string) (columns []int, err error) {
	for _, name := range names {
		column, err := s.find(option, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (s *sheet) columnNames() string {
	names := make([]string, len(s.headings))
	for i, h := range s.headings {
		names[i] = h.text
	}
	return List(names)
}

// List quotes the first few names, for a message.
func List(names []string) string {
	const most = 12
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.40q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-most)
	}
	return strings.Join(quoted, ", ")
}
