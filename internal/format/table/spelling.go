package table

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
)

// A list is cells that are read together, such as a column.
type list struct {
	len     int
	cell    func(i int) string
	errorAt func(i int, format string, args ...any) error

	// These are nil until spellAll has read each cell by itself.
	values    []float64
	spellings []spelling
}

// column returns the cells of a column. What spellColumns has read of them goes to the first caller.
func (s *sheet) column(column int) *list {
	if l := s.spelled[column]; l != nil {
		delete(s.spelled, column)
		return l
	}
	return &list{
		len:     len(s.rows),
		cell:    func(i int) string { return s.rows[i].cell(column) },
		errorAt: func(i int, format string, args ...any) error { return s.errorAt(s.rows[i], column, format, args...) },
	}
}

// spellColumns reads columns ahead in one pass over the rows, since the cells of each lie far apart.
func (s *sheet) spellColumns(columns []int) {
	spelled := map[int]*list{}
	for _, column := range columns {
		spelled[column] = s.column(column)
	}
	s.spellAll(slices.Collect(maps.Values(spelled))...)
	s.spelled = spelled
}

// A spelling is how a cell was read as a number. Those of a list can be joined with |.
type spelling uint8

const (
	noNumber spelling = 1 << iota
	missingCell
	withoutMark
	withPoint
	withComma
	likelyPoint // As 1.234, where the mark may separate thousands. Its value is that with a decimal mark.
	likelyComma
	withUnit // Is added to the others.
)

func (s *sheet) spell(cell string) (float64, spelling) {
	if v, how := spellShort(cell); how != noNumber {
		return v, how
	}
	if s.isMissing(cell) {
		return math.NaN(), missingCell
	}
	return spellAny(cell)
}

func spellAny(cell string) (float64, spelling) {
	n, ok := parseAny(cell)
	v, how := n.point, withoutMark
	switch mark := n.mark(); {
	case !ok:
		return 0, noNumber
	case mark == '.':
		how = withPoint
	case mark == ',':
		v, how = n.comma, withComma
	case n.ambiguous() && strings.Contains(cell, "."):
		how = likelyPoint
	case n.ambiguous():
		v, how = n.comma, likelyComma
	}
	if n.unit != "" {
		how |= withUnit
	}
	return v, how
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// spellShort is spellAny for a sign, up to 15 digits and one mark. Their quotient by a power of ten rounds only once.
func spellShort(cell string) (float64, spelling) {
	sign, mark, whole := 1.0, none, int64(0)
	if cell != "" && cell[0] == '-' {
		sign, cell = -1, cell[1:]
	}
	if cell == "" || len(cell) > 15 {
		return 0, noNumber
	}
	for i := range len(cell) {
		if c := cell[i]; c-'0' <= 9 {
			whole = 10*whole + int64(c-'0')
		} else if (c == '.' || c == ',') && mark == none && len(cell) > 1 {
			mark = i
		} else {
			return 0, noNumber
		}
	}
	v := sign * float64(whole)
	if mark == none {
		return v, withoutMark
	}
	places, sure, likely := len(cell)-1-mark, withPoint, likelyPoint
	if cell[mark] == ',' {
		sure, likely = withComma, likelyComma
	}
	if places == 3 && 1 <= mark && mark <= 3 && cell[0] != '0' {
		sure = likely
	}
	return v / powersOfTen[places], sure
}

// spellAll reads the cells of lists of one length, on all cores. It may leave out those after one that is no number.
func (s *sheet) spellAll(lists ...*list) {
	if len(lists) == 0 {
		return
	}
	parallel.For(len(lists), func() func(int) {
		return func(k int) { l := lists[k]; l.values, l.spellings = make([]float64, l.len), make([]spelling, l.len) }
	})
	n, block := lists[0].len, max(64, 4096/len(lists)) // A block's rows stay in the cache.
	parallel.For((n+block-1)/block, func() func(int) {
		return func(job int) {
			for _, l := range lists {
				for i := job * block; i < min((job+1)*block, n); i++ {
					if l.values[i], l.spellings[i] = s.spell(l.cell(i)); l.spellings[i] == noNumber {
						break
					}
				}
			}
		}
	})
}
