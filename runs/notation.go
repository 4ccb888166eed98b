package runs

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A notation writes numbers as multiples of 10^exponent, with that many decimals.
type notation struct{ decimals, exponent int }

var startsAsNumber = regexp.MustCompile(`^[-+−]?\.?\d`)

// digits returns v without its power of ten.
func (n notation) digits(v float64) string {
	if n.exponent != 0 { // In two steps, since 10^−exponent may overflow.
		v = v * math.Pow10(-n.exponent/2) * math.Pow10(n.exponent/2-n.exponent)
	}
	text := strconv.FormatFloat(v, 'f', n.decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// decade returns the exponent of v once it is rounded to that many digits; 0 for NaN and infinities.
func decade(v float64, digits int) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e")
	e, _ := strconv.Atoi(exponent)
	return e
}

// plainDecade reports whether numbers of that exponent read well without a power of ten.
func plainDecade(e int) bool { return e >= -4 && e < 6 }

// ownNotation returns the notation that shows v to that many significant digits.
func ownNotation(v float64, digits int) notation {
	if e := decade(v, digits); !plainDecade(e) {
		return notation{digits - 1, e}
	}
	return notation{decimals: max(digits-1-decade(v, digits), 0)}
}

// setNotation gives the entries as many decimals as the smallest mean needs for its significant digits,
// so that they line up. Counts get none, and numbers of very different sizes each their own.
func setNotation(entries []entry, digits int) {
	lowest, highest, counts := math.MaxInt32, math.MinInt32, true
	for _, e := range entries {
		if e.mean != 0 && !math.IsNaN(e.mean) {
			lowest, highest = min(lowest, decade(e.mean, digits)), max(highest, decade(e.mean, digits))
			counts = counts && e.mean == math.Trunc(e.mean) && math.Abs(e.mean) < 1e9
		}
		counts = counts && !(e.stdDev > 0)
	}
	for i, e := range entries {
		switch {
		case counts:
			entries[i].notation = notation{}
		case plainDecade(lowest) && plainDecade(highest) && highest-lowest <= 3:
			entries[i].notation = notation{decimals: max(digits-1-lowest, 0)}
		default:
			entries[i].notation = ownNotation(e.mean, digits)
		}
	}
}
