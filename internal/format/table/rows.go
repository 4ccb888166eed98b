package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// The limits of a table.
const (
	MaxBytes   = 512 << 20
	maxLine    = 1 << 20 // In bytes.
	maxLines   = 10_000_000
	maxColumns = 1 << 14
	maxCells   = 50_000_000
)

// ErrNotText is the cause of an error when a file is not text at all.
var ErrNotText = errors.New("it holds zero bytes, so it is not a table in UTF-8; if it is text, save it as CSV UTF-8")

// TooLarge returns the error for a table that is over a limit.
func TooLarge(limit int, of string) error {
	return fmt.Errorf("the table is over the limit of %d %s; split it, or store it as HDF5", limit, of)
}

// A row is a line that is not blank, cut into cells.
type row struct {
	cells    []string // Trimmed, and without the empty ones at the end.
	line     int      // From 1.
	fields   int      // The number of cells, with those empty ones.
	comment  bool     // The cells are what follows the comment mark.
	numbered bool     // It starts as "#1" does, which may be a name and not a comment.
}

// newRow tidies cells in place.
func newRow(cells []string) row {
	tidyCells(cells)
	return row{cells: filled(cells), fields: len(cells)}
}

func tidyCells(cells []string) {
	for i := range cells {
		if !isASCII(cells[i]) {
			cells[i] = width.Fold.String(cells[i]) // An East Asian keyboard types wide digits and brackets.
		}
		cells[i] = trim(cells[i])
	}
}

// filled leaves out the empty cells at the end, and lets go of their memory if they are many.
func filled(cells []string) []string {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	if n < len(cells)/2 {
		return slices.Clone(cells[:n])
	}
	return cells[:n]
}

func isASCII(s string) bool {
	var all byte
	for i := range len(s) {
		all |= s[i]
	}
	return all < utf8.RuneSelf
}

func (r *row) pick(columns []int) []string {
	cells := make([]string, len(columns))
	for k, column := range columns {
		cells[k] = r.cell(column)
	}
	return cells
}

// cell returns "" past the end of the row.
func (r *row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// deleteRows is [slices.DeleteFunc] without a copy of each row, which takes longer than most tests do.
func deleteRows(rows []row, unwanted func(*row) bool) []row {
	kept := 0
	for i := range rows {
		if unwanted(&rows[i]) {
			continue
		}
		if kept < i {
			rows[kept] = rows[i]
		}
		kept++
	}
	return rows[:kept]
}

func isVisible(c byte) bool { return ' ' < c && c < utf8.RuneSelf }

func trim(s string) string {
	if s == "" || isVisible(s[0]) && isVisible(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, func(c rune) bool { return unicode.IsSpace(c) || c == '\ufeff' || c == '\u200b' })
}

// cutMark splits off the mark that starts a comment, if there is one.
func cutMark(line string) (rest, mark string) {
	if line != "" && isDigit(rune(line[0])) {
		return line, ""
	}
	start := trim(line)
	for _, mark := range []string{"#", "%", "//"} {
		if strings.HasPrefix(start, mark) && !strings.HasPrefix(start, "#N/A") {
			return strings.TrimLeft(start, mark), mark
		}
	}
	return line, ""
}

func isComment(line string) bool {
	_, mark := cutMark(line)
	return mark != ""
}

func isNumberSign(mark, rest string) bool { return mark == "#" && rest != "" && isDigit(rune(rest[0])) }

// keepNumberedNames takes "#1" for a name, unless other rows start with numbers or times too.
func keepNumberedNames(rows []row) {
	if !slices.ContainsFunc(rows, func(r row) bool { return r.numbered }) ||
		slices.ContainsFunc(rows, func(r row) bool { return !r.comment && isData(r.cell(0)) }) {
		return
	}
	for i, r := range rows {
		if r.numbered && slices.ContainsFunc(r.cells[1:], isData) {
			rows[i].comment, r.cells[0] = false, "#"+r.cells[0]
		}
	}
}
