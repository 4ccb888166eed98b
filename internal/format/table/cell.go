package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxCell is the length beyond which a cell is text, whatever it holds.
const maxCell = 400

var missingMarkers = []string{
	"", "nan", "-nan", "na", "n/a", "n.a.", "<na>", "nat", "null", "none", "nil", "missing", "nd", "n.d.",
	"-", "--", "---", "–", "—", "−", ".", "..", "...", "?", "#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!",
}

func isMissing(cell string) bool {
	return cell == "" || len(cell) < 8 && !isDigit(rune(cell[len(cell)-1])) && slices.Contains(missingMarkers, strings.ToLower(cell))
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

func allDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(c rune) bool { return !isDigit(c) })
}

func isNumber(cell string) bool {
	_, ok := parseNumber(cell)
	return ok
}

func isStamp(cell string) bool {
	_, ok := parseStamp(cell)
	return ok
}

func isDate(cell string) bool {
	s, ok := parseStamp(cell)
	return ok && s.hasDate
}

// count returns the number of cells that pass the test.
func count(cells []string, test func(cell string) bool) (n int) {
	for _, cell := range cells {
		if test(cell) {
			n++
		}
	}
	return n
}

// hasUnit reports whether a cell is a number such as "12 m".
func hasUnit(cell string) bool {
	n, ok := parseNumber(cell)
	return ok && n.unit != ""
}

func isData(cell string) bool { return isNumber(cell) || isStamp(cell) }

func isText(cell string) bool { return !isMissing(cell) && !isData(cell) }

// A number is what a cell means with either decimal mark: NaN with one that it does not fit.
type number struct {
	point, comma float64
	unit         string // As in "12 m".
}

func (n number) ambiguous() bool {
	return n.point != n.comma && !math.IsNaN(n.point) && !math.IsNaN(n.comma)
}

// mark returns the only decimal mark that the number fits, or 0.
func (n number) mark() rune {
	switch {
	case math.IsNaN(n.comma):
		return '.'
	case math.IsNaN(n.point):
		return ','
	}
	return 0
}

var (
	// plainSigns respells minus signs, and every separator of thousands but the point and the comma.
	plainSigns  = strings.NewReplacer("−", "-", "–", "-", "‐", "-", "‑", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")
	numberParts = regexp.MustCompile(`^([-+]?)([\d.,]+(?:[ ']\d{3}[\d.,]*)*)(?:[eEdD]([-+]?\d+))? *([\pL°%][\pL°%/²³]*)?$`)
)

func parseNumber(cell string) (n number, ok bool) {
	switch v, how := spellShort(cell); how {
	case withoutMark:
		return number{point: v, comma: v}, true
	case withPoint:
		return number{point: v, comma: math.NaN()}, true
	case withComma:
		return number{point: math.NaN(), comma: v}, true
	default:
		return parseAny(cell)
	}
}

func parseAny(cell string) (n number, ok bool) {
	if cell == "" || len(cell) > maxCell {
		return n, false
	}
	// Most are spelled as Go spells it, or so but for one comma.
	if plain := strings.Replace(cell, ",", ".", 1); !strings.Contains(plain, "x") && !strings.Contains(plain, "X") && !strings.Contains(plain, "_") {
		point := strings.IndexByte(plain, '.')
		if v, err := strconv.ParseFloat(plain, 64); err == nil && !math.IsNaN(v) {
			switch {
			case point < 0:
				return number{point: v, comma: v}, true
			case point != len(plain)-4 && plain == cell:
				return number{point: v, comma: math.NaN()}, true
			case point != len(plain)-4:
				return number{point: math.NaN(), comma: v}, true
			case allDigits(plain[point+1:]):
				sign := cell[:len(cell)-len(strings.TrimLeft(cell, "+-"))]
				return number{point: decimal(sign, cell[len(sign):], "", ".", ","), comma: decimal(sign, cell[len(sign):], "", ",", ".")}, true
			}
		}
	}
	parts := numberParts.FindStringSubmatch(plainSigns.Replace(cell))
	if parts == nil {
		return n, false
	}
	sign, digits, exponent := parts[1], parts[2], parts[3]
	n = number{decimal(sign, digits, exponent, ".", ","), decimal(sign, digits, exponent, ",", "."), parts[4]}
	return n, !math.IsNaN(n.point) || !math.IsNaN(n.comma)
}

// decimal reads digits with the given decimal mark, or returns NaN. The other mark may separate thousands.
func decimal(sign, digits, exponent, mark, other string) float64 {
	whole, fraction, _ := strings.Cut(digits, mark)
	if i := strings.IndexAny(whole, other+" '"); i >= 0 {
		groups := strings.Split(whole, whole[i:i+1])
		if exponent != "" || i == 0 || i > 3 || whole[0] == '0' || slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 3 }) {
			return math.NaN()
		}
		whole = strings.Join(groups, "")
	}
	text := sign + whole + "." + fraction
	if exponent != "" {
		text += "e" + exponent
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// fold returns a name's letters and digits in lower case.
func fold(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, name)
}
