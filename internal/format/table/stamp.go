package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Order is the order of a date's parts.
type Order int

// The orders. With AnyOrder the dates themselves must tell.
const (
	AnyOrder Order = iota
	DayFirst
	MonthFirst
	YearFirst
)

// places has the index of the year, the month and the day in a date of each order.
var places = [...][3]int{DayFirst: {2, 1, 0}, MonthFirst: {2, 0, 1}, YearFirst: {0, 1, 2}}

// A stamp is a date, a time of day or both, before the order of the date's parts is known.
type stamp struct {
	parts                    [3]int16
	clock                    time.Duration
	offset                   int32   // Of the zone, in seconds.
	fits                     [4]bool // The orders that the date's spelling allows.
	shortYear, dotted        bool
	hasDate, hasClock, zoned bool
}

var (
	clockParts = regexp.MustCompile(`^(\d{1,5}):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)? *(?:([ap])\.?m\.?)? *([a-z]*)(?: *([-+])(\d\d?):?(\d\d)?)?(?: +(utc|\d{4}))?$`)
	compact    = regexp.MustCompile(`^((?:18|19|20|21)\d\d)(\d\d)(\d\d)(?:[t _-]?(\d\d)(\d\d)?(\d\d(?:\.\d+)?)?(z|[-+]\d{4})?)?$`)
	looseClock = regexp.MustCompile(`^(.{7,}\d)(?:t(\d\d)|[t _](\d\d?)[.h-](\d\d)(?:[.-](\d\d))?)$`) // As in T12 or 12.30.05.
	dateTokens = regexp.MustCompile(`\d+|\pL+`)

	// zones has hours east of Greenwich. It leaves out abbreviations that stand for several zones.
	zones = map[string]int{
		"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "jst": 9,
		"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10,
		"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
	}
	// months has each month's names in English, German and French. Three letters of one will do, if no other starts so.
	months = [12][]string{
		{"january", "januar", "janvier"}, {"february", "februar", "février"}, {"march", "märz", "mrz", "mars"}, {"april", "avril"},
		{"may", "mai"}, {"june", "juni", "juin"}, {"july", "juli", "juillet"}, {"august", "août"},
		{"september", "septembre"}, {"october", "oktober", "octobre"}, {"november", "novembre"}, {"december", "dezember", "décembre"},
	}
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	fillers  = strings.Fields("t st nd rd th of at 年 月 日")
)

func abbreviates(word string, names []string) bool {
	return len(word) >= 3 && slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, word) })
}

// monthOf returns 1 to 12 for the name of a month in lower case, or else 0.
func monthOf(word string) (month int) {
	for i, names := range months {
		if abbreviates(word, names) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

// atoi converts digits, and gives 0 for none.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// maxStamp is the most bytes in one.
const maxStamp = 64

func parseStamp(cell string) (s stamp, ok bool) {
	if len(cell) > maxStamp || !strings.ContainsFunc(cell, isDigit) {
		return s, false
	}
	if _, how := spellShort(cell); how != noNumber && how != withoutMark && len(cell) < len("200601021505.5") { // A number with a mark.
		return s, false
	}
	date := plainSigns.Replace(strings.ToLower(cell))
	if !strings.Contains(date, ":") {
		if p := compact.FindStringSubmatch(date); p != nil {
			if date = p[1] + "-" + p[2] + "-" + p[3]; p[4] != "" {
				date += " " + p[4] + ":" + cmp.Or(p[5], "00") + ":" + cmp.Or(p[6], "00") + p[7]
			}
		} else if p := looseClock.FindStringSubmatch(date); p != nil {
			date = p[1] + " " + p[2] + p[3] + ":" + cmp.Or(p[4], "00") + ":" + cmp.Or(p[5], "00")
		}
	}
	if colon := strings.IndexByte(date, ':'); colon >= 0 {
		before := strings.TrimRightFunc(date[:colon], isDigit)
		year, ok := s.parseClock(date[len(before):])
		if !ok || before == "" {
			return s, ok && year == ""
		}
		if date = before + year; s.clock > 24*time.Hour {
			return s, false
		}
	}
	return s, s.parseDate(date)
}

// parseClock reads a time of day with its zone. It returns the year that follows in "Mon Jan 2 15:04:05 2006".
func (s *stamp) parseClock(text string) (year string, ok bool) {
	p := clockParts.FindStringSubmatch(text)
	if p == nil {
		return "", false
	}
	hour, minute, second, nanos := atoi(p[1]), atoi(p[2]), atoi(p[3]), atoi((p[4] + "000000000")[:9])
	half, zone, sign := p[5], p[6], p[7]
	east, known := zones[zone]
	if minute > 59 || second > 60 || half != "" && hour > 12 || zone != "" && !known || atoi(p[8]) > 14 || atoi(p[9]) > 59 {
		return "", false
	}
	if half != "" {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	offset := 3600*atoi(p[8]) + 60*atoi(p[9])
	if sign == "-" {
		offset = -offset
	}
	s.clock = time.Duration(3600*hour+60*minute+second)*time.Second + time.Duration(nanos)
	s.hasClock, s.zoned, s.offset = true, zone != "" || sign != "", int32(3600*east+offset)
	return strings.TrimPrefix(p[10], "utc"), true
}

func (s *stamp) parseDate(text string) bool {
	if strings.ContainsAny(text, ";|\t=") {
		return false
	}
	var tokens []string
	named := none
	for _, token := range dateTokens.FindAllString(text, -1) {
		switch month := monthOf(token); {
		case isDigit(rune(token[0])):
			tokens = append(tokens, token)
		case month != 0 && named == none:
			named, tokens = len(tokens), append(tokens, strconv.Itoa(month))
		case !slices.Contains(fillers, token) && !abbreviates(token, weekdays):
			return false
		}
	}
	if named == none && !isSeparated(text) {
		return false
	}
	if len(tokens) == 2 && !s.hasClock && !strings.Contains(text, ".") { // A month stands for its first day.
		if len(tokens[1]) == 4 {
			tokens, named = []string{tokens[1], tokens[0]}, none
		}
		if len(tokens[0]) == 4 {
			tokens = append(tokens, "1")
		}
	}
	if len(tokens) != 3 {
		return false
	}
	for order := DayFirst; order <= YearFirst; order++ {
		y, m, d := tokens[places[order][0]], tokens[places[order][1]], tokens[places[order][2]]
		if (len(y) == 2 || len(y) == 4) && len(m) <= 2 && len(d) <= 2 && (named == none || named == places[order][1]) {
			s.fits[order], s.hasDate, s.shortYear = true, true, len(y) == 2
		}
	}
	for i, token := range tokens {
		s.parts[i] = int16(atoi(token))
	}
	s.dotted = strings.Count(text, ".") >= 2
	return s.hasDate
}

// isSeparated reports whether the numbers in text are separated as a date's are, and not as cells are.
func isSeparated(text string) bool {
	text = strings.TrimFunc(text, func(c rune) bool { return !isDigit(c) })
	return strings.ContainsAny(text, "-/._年") && !strings.Contains(text, ",") && !strings.Contains(strings.ReplaceAll(text, ". ", "."), " ")
}

// orderOf returns the order in which to read the date: the given one, unless its spelling allows just one other.
func (s stamp) orderOf(order Order) Order {
	if only := slices.Index(s.fits[:], true); only > 0 && !slices.Contains(s.fits[only+1:], true) {
		return Order(only)
	}
	return order
}

// in returns the instant in UTC, if the stamp is a real date in the given order. Two-digit years
// from the pivot up are of the 1900s, and the rest of the 2000s.
func (s stamp) in(order Order, pivot int) (time.Time, bool) {
	order = s.orderOf(order)
	y, m, d := int(s.parts[places[order][0]]), int(s.parts[places[order][1]]), int(s.parts[places[order][2]])
	if s.shortYear {
		y = fullYear(y, pivot)
	}
	day, ok := calendarDay(y, m, d)
	return day.Add(s.clock - time.Duration(s.offset)*time.Second), ok && s.fits[order]
}

func calendarDay(y, m, d int) (time.Time, bool) {
	day := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return day, 0 < y && y <= 9999 && int(day.Month()) == m && day.Day() == d
}

const usualPivot = 50

// findPivot lowers the usual pivot for a record that runs through 1950, so that it is not torn apart.
func findPivot(years map[int]bool) int {
	pivot := usualPivot
	for pivot > 0 && years[pivot] && years[pivot-1] {
		pivot--
	}
	return pivot
}

func fullYear(y, pivot int) int {
	if y >= pivot {
		return 1900 + y
	}
	return 2000 + y
}
