// Package gap tells the numbers that mark a gap from readings, by one rule for arrays and tables.
package gap

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Rule is what the user has said of markers. The zero value finds them unaided.
type Rule struct {
	Missing    []float64 // Gaps, wherever they are.
	NotMissing []float64 // Readings, however they look.
}

const (
	// A usual marker is a gap if it is this many times as far from zero as any reading on its side.
	usualFactor = 2
	// It is one too if it lies outside the readings by this share of their range.
	usualMargin = 0.1
	// One that instruments do read, a per cent or a pressure, must be repeated, and lie outside by this share.
	readableMargin = 0.5
	// Any other value is in doubt if it is repeated, and lies outside by this many times their range.
	doubtMargin = 5
	// The range of fewer different readings than this says nothing: a step has two.
	leastDistinct = 8
	// So many unknown markers on one side can hide each other, and still be found.
	mostLayers = 4
	// No usual marker is nearer to zero.
	leastUsual = 99
	// From here up to the largest floats, any number may be a fill value. NetCDF's is the lowest.
	huge = 9.9e36
)

// Clear replaces the markers among the values of one quantity with NaN, and returns those that it
// found unaided. It refuses an unknown value that is repeated far outside the rest, with a [Doubt].
func (r Rule) Clear(values []float64) (found []float64, err error) {
	r.ClearListed(values)
	counts := map[float64]int{} // Of the usual markers.
	var rest, great spread
	for _, v := range values {
		if math.Abs(v) > huge && !math.IsInf(v, 0) {
			great.add(v)
		}
	}
	fills := len(great.distinct) < leastDistinct // Or else the readings are that large.
	for _, v := range values {
		switch {
		case rest.covers(v) && !(math.Abs(v) >= leastUsual): // Nearly every value, and NaN alike.
		case math.IsNaN(v) || math.IsInf(v, 0) || has(r.NotMissing, v):
		case usual(v) || fills && math.Abs(v) > huge:
			counts[v]++
		default:
			rest.add(v)
		}
	}
	for v, n := range counts {
		outside := n > 1 && rest.excludes(v, readableMargin) || (v < 0 || v > 1000 && v < 1e7) && rest.excludes(v, usualMargin)
		if outside || v < usualFactor*min(rest.low, 0) || v > usualFactor*max(rest.high, 0) {
			found = append(found, v)
		}
	}
	slices.Sort(found)
	for i := 0; found != nil && i < len(values); i++ {
		if slices.Contains(found, values[i]) {
			values[i] = math.NaN()
		}
	}
	return found, r.doubt(values, rest)
}

// ClearListed is [Rule.Clear] for the markers in Missing alone.
func (r Rule) ClearListed(values []float64) {
	for i := 0; r.Missing != nil && i < len(values); i++ {
		if has(r.Missing, values[i]) {
			values[i] = math.NaN()
		}
	}
}

// doubt looks at the lowest reading, the highest, and both at once. It looks behind large whole numbers
// too, since archives give each kind of gap a code of its own.
func (r Rule) doubt(values []float64, all spread) error {
	code := func(v float64) bool { return math.Abs(v) >= 99 && math.Abs(v) < 1e10 && v == math.Trunc(v) }
	for layer := range mostLayers {
		var inner spread
		var lows, highs int
		for _, v := range values {
			switch {
			case inner.covers(v):
			case v == all.low:
				lows++
			case v == all.high:
				highs++
			case v > all.low && v < all.high && !has(r.NotMissing, v):
				inner.add(v)
			}
		}
		for _, d := range []Doubt{{Value: all.low, Count: lows}, {Value: all.high, Count: highs}} {
			if d.Count > 1 && (layer == 0 || code(d.Value)) && inner.excludes(d.Value, doubtMargin) {
				d.Low, d.High = inner.low, inner.high
				return d
			}
		}
		if all = inner; !code(all.low) && !code(all.high) {
			break
		}
	}
	return nil
}

// A Doubt is a value that may be a marker or a reading.
type Doubt struct {
	Value     float64
	Count     int
	Low, High float64 // The range of the rest.
}

func (d Doubt) Error() string {
	return fmt.Sprintf("the value %[1]s occurs %[2]d times, far from the others, which run from about %.4[3]g to %.4[4]g; "+
		"if it marks a gap, list it in Missing (--missing=%[1]s), and if it is a reading, in NotMissing (--not-missing=%[1]s)", Text(d.Value), d.Count, d.Low, d.High)
}

// Warning says that a marker was found.
func Warning(marker float64) string {
	return fmt.Sprintf("the value %[1]s is taken for a gap; if it is a reading, list it in NotMissing (--not-missing=%[1]s)", Text(marker))
}

// Text writes a marker with the digits that a float32 keeps, which is how markers are compared.
func Text(v float64) string {
	switch size := math.Abs(v); {
	case size > math.MaxFloat32:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case size < 1e15 && v == math.Trunc(v):
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 32)
}

// has also finds the float32 of a listed number, and the number that a listed float32 stands for.
func has(list []float64, v float64) bool {
	return slices.ContainsFunc(list, func(x float64) bool {
		return x == v || x != math.Trunc(x) && float32(x) == float32(v) || math.Abs(x) >= 1e15 && math.Abs(x-v) <= 1e-6*math.Abs(x)
	})
}

// A spread is the range of some values.
type spread struct {
	low, high float64
	distinct  []float64 // Up to leastDistinct.
}

func (s *spread) add(v float64) {
	if s.distinct == nil {
		s.low, s.high = v, v
	}
	if v < s.low {
		s.low = v
	} else if v > s.high {
		s.high = v
	}
	if len(s.distinct) < leastDistinct && !slices.Contains(s.distinct, v) {
		s.distinct = append(s.distinct, v)
	}
}

// covers reports whether the spread has all its distinct values, and v is not outside it.
func (s *spread) covers(v float64) bool {
	return len(s.distinct) == leastDistinct && !(v < s.low) && !(v > s.high)
}

// excludes reports whether v lies outside by more than a multiple of the range.
func (s *spread) excludes(v, margin float64) bool {
	return len(s.distinct) == leastDistinct && max(s.low-v, v-s.high) > margin*(s.high-s.low)
}

// others are the usual markers that are not all nines or a great power of ten: those of Campbell's loggers
// and of well logs, and the ends of the integer types.
var others = []float64{-6999, 6999, -7999, 7999, -999.25, -32768, -32767, 32767, 65535, -2147483648, -2147483647, 2147483647, 4294967295}

// usual reports whether loggers and archives commonly write v for a gap.
func usual(v float64) bool {
	size := math.Abs(v)
	if size < leastUsual || size > huge {
		return false
	}
	if slices.Contains(others, v) {
		return true
	}
	// This runs for every value, so only those beside a power of ten are spelled out.
	if _, exponent := math.Frexp(size); !nearPower(size, exponent) {
		return false
	}
	digits, _, _ := strings.Cut(strconv.FormatFloat(size, 'e', -1, 32), "e")
	return digits == "1" && size > 9.9e7 || strings.Trim(digits, "9.") == ""
}

// nearPower reports whether a size, below 2^exponent, is within about 1% of a power of ten.
func nearPower(size float64, exponent int) bool {
	power := math.Pow10(int(math.Round((float64(exponent) - 0.5) * math.Ln2 / math.Ln10)))
	return size > 0.989*power && size < 1.000001*power
}
