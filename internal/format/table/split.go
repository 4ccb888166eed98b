package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
)

// A splitter cuts lines at one separator. A space stands for any run of spaces and tabs.
type splitter struct {
	separator rune
	buffer    *bufio.Reader // Shared by the CSV readers of all lines.
	kinds     [256]uint8    // By byte.
	ends      []int32
	spare     []string // For the cells of the next lines.
}

func newSplitter(separator rune) *splitter {
	s := &splitter{separator: separator, buffer: bufio.NewReader(nil)}
	for c := range s.kinds {
		if !isVisible(byte(c)) {
			s.kinds[c] = untidyByte
		}
	}
	s.kinds[separator], s.kinds['"'] = separatorByte, quoteByte
	return s
}

var paddedQuote = regexp.MustCompile(`" +([,;|\t]|$)`)

// quoted cuts a line that holds quotation marks.
func (s *splitter) quoted(line string, lazy bool) ([]string, error) {
	if strings.Contains(line, `" `) {
		line = paddedQuote.ReplaceAllString(line, `"$1`)
	}
	s.buffer.Reset(strings.NewReader(line))
	r := csv.NewReader(s.buffer)
	r.Comma, r.LazyQuotes, r.TrimLeadingSpace = s.separator, lazy, s.separator != '\t'
	return r.Read()
}

// The kinds of bytes in a line. Digits, letters and most signs have none.
const (
	separatorByte = 1 << iota
	quoteByte
	untidyByte // White space, or beyond ASCII.
)

// scan returns where the cells of a line end, and the kinds of its bytes. It has no branch that the text decides.
func (s *splitter) scan(line string) (ends []int32, seen uint8) {
	s.ends = slices.Grow(s.ends[:0], len(line)+1)
	ends, kinds := s.ends[:len(line)+1], &s.kinds
	n, quoting := 0, uint8(0)
	for i := range len(line) {
		kind := kinds[line[i]]
		seen, quoting = seen|kind, quoting^kind/quoteByte
		ends[n] = int32(i)
		n += int(kind &^ quoting & separatorByte)
	}
	ends[n] = int32(len(line))
	return ends[:n+1], seen
}

// cut is [splitter.quoted] for nearly every line, and much faster. It declines one whose quotation marks do more than
// enclose whole cells. The cells are tidy if [tidyCells] would change none.
func (s *splitter) cut(line string) (cells []string, tidy, ok bool) {
	ends, seen := s.scan(line)
	if len(s.spare) < len(ends) {
		s.spare = make([]string, len(ends)*max(1, 4096/len(ends)))
	}
	cells, from := s.spare[:0], int32(0)
	for _, to := range ends {
		cell := line[from:to]
		if from = to + 1; seen&quoteByte != 0 && strings.Contains(cell, `"`) {
			if len(cell) < 2 || cell[0] != '"' || cell[1] == ' ' || strings.IndexByte(cell[1:], '"') != len(cell)-2 || s.separator == ' ' {
				return nil, false, false
			}
			cell = cell[1 : len(cell)-1]
		}
		if s.separator != ' ' || cell != "" {
			cells = append(cells, cell)
		}
	}
	s.spare = s.spare[len(cells):]
	return slices.Clip(cells), seen&untidyByte == 0 && (seen&quoteByte == 0 || s.separator != '\t'), true
}

// split returns a line's cells and their number, as a [row] holds them.
func (s *splitter) split(line string) (cells []string, fields int) {
	if s.separator == ' ' {
		line = strings.ReplaceAll(trim(line), "\t", " ")
	}
	cells, tidy, ok := s.cut(line)
	if !ok {
		cells, _ = s.quoted(line, true) // Lazy quoting accepts any line.
	}
	if s.separator == ' ' { // Keeps "x (m)", "12 m" and "T @ t=0" together.
		cells = joinCells(cells, func(before, cell string) bool {
			if cell != "" && isDigit(rune(cell[0])) && !strings.HasSuffix(before, " @") {
				return false
			}
			afterNumber := before != "" && isDigit(rune(before[len(before)-1]))
			return strings.IndexAny(cell, "([") == 0 || cell == "@" || strings.HasSuffix(before, " @") ||
				afterNumber && slices.Contains([]string{"mm", "cm", "m", "km", "ft"}, cell)
		})
	}
	if !tidy {
		tidyCells(cells)
	}
	return filled(cells), len(cells)
}

// joinCells joins each cell that continues the one before it to that one, in place.
func joinCells(cells []string, continues func(before, cell string) bool) []string {
	joined := cells[:0]
	for _, cell := range cells {
		if last := len(joined) - 1; last >= 0 && len(joined[last]) < maxCell && continues(joined[last], cell) {
			joined[last] += " " + cell
		} else {
			joined = append(joined, cell)
		}
	}
	return joined
}

// record returns the first of the lines, with those that a quoted cell of it runs on into, and their number.
func (s *splitter) record(lines []string) (string, int, error) {
	quotes, size := strings.Count(lines[0], `"`), 0
	if quotes%2 == 0 {
		return lines[0], 1, nil
	}
	if _, err := s.quoted(lines[0], false); !errors.Is(err, csv.ErrQuote) {
		return lines[0], 1, nil // The mark is inside a cell, as in 5" pipe.
	}
	for n := 1; n < len(lines) && size < maxLine; n++ {
		size += len(lines[n]) + 1
		if quotes += strings.Count(lines[n], `"`); quotes%2 == 0 {
			record := strings.Join(lines[:n+1], "\n")
			if _, err := s.quoted(record, false); err != nil {
				break
			}
			return record, n + 1, nil
		}
	}
	return "", 0, errors.New("a quotation mark is opened and not closed; close it, or remove it")
}

// joinRecords moves the lines that a quoted cell runs on into to the end of its first, and leaves them blank.
func (s *splitter) joinRecords(lines []string) error {
	for i, line := range lines {
		if isComment(line) {
			continue
		}
		record, taken, err := s.record(lines[i:])
		if err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		clear(lines[i : i+taken])
		lines[i] = record
	}
	return nil
}

// splitRows cuts all the lines, on all cores, and leaves out the blank ones.
func splitRows(lines []string, separator rune) ([]row, error) {
	const block = 1 << 8 // Lines in a job.
	rows := make([]row, len(lines))
	var cells atomic.Int64
	parallel.For((len(lines)+block-1)/block, func() func(int) {
		s := newSplitter(separator)
		return func(job int) {
			n := cells.Load()
			before := n
			for i := job * block; i < min((job+1)*block, len(rows)) && n <= maxCells; i++ {
				text, mark := cutMark(lines[i])
				r := &rows[i]
				r.cells, r.fields = s.split(text)
				r.line, r.comment, r.numbered = i+1, mark != "", isNumberSign(mark, text)
				n += int64(len(r.cells))
			}
			cells.Add(n - before)
		}
	})
	for i := range rows {
		if len(rows[i].cells) > maxColumns {
			return nil, fmt.Errorf("line %d: %w", rows[i].line, TooLarge(maxColumns, "columns"))
		}
	}
	if cells.Load() > maxCells {
		return nil, TooLarge(maxCells, "cells")
	}
	return deleteRows(rows, func(r *row) bool { return len(r.cells) == 0 }), nil
}
