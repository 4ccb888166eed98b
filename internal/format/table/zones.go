package table

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Containers and compute nodes often have no database of zones.

	"github.com/goursat-lab/goursat/field"
)

var zoneOffset = regexp.MustCompile(`^(?:utc|gmt)? *([-+])(0?\d|1[0-4])(?::?([0-5]\d))?$`)

// ParseZone reads a zone such as "Europe/Berlin", "EST", "+01:00" or "UTC-5".
func ParseZone(text string) (*time.Location, bool) {
	name := plainSigns.Replace(strings.ToLower(trim(text)))
	if east, ok := zones[name]; ok {
		return time.FixedZone(text, 3600*east), true
	}
	if p := zoneOffset.FindStringSubmatch(name); p != nil {
		return time.FixedZone(text, atoi(p[1]+"1")*(3600*atoi(p[2])+60*atoi(p[3]))), true
	}
	if !strings.Contains(text, "/") {
		return nil, false
	}
	zone, err := time.LoadLocation(trim(text))
	return zone, err == nil
}

func isZone(cell string) bool {
	_, ok := ParseZone(cell)
	return ok
}

// meanings returns the instants at which a zone's clocks show a time: none in the hour that they
// skip, and two, in order, in the hour that they repeat.
func meanings(shown time.Time, zone *time.Location) (instants []instant) {
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, ahead := shown.Add(near).In(zone).Zone()
		at := instant{shown.Add(-time.Duration(ahead) * time.Second), int32(ahead), true}
		if _, then := at.In(zone).Zone(); then == ahead && !slices.Contains(instants, at) {
			instants = append(instants, at)
		}
	}
	return instants
}

// toUTC converts the times that clocks showed, by the zone in a column, a heading or the options.
// It reports whether there is one.
func (s *sheet) toUTC(instants []instant, r roles) (zoned bool, err error) {
	zone := s.Zone
	for _, column := range r.time.all() {
		if own, ok := ParseZone(s.headings[column].zone()); ok {
			zone = own
		}
	}
	if zone == nil && r.zone == none {
		return false, s.checkRepeatedHour(instants, r)
	}
	known, twice := map[string]*time.Location{}, map[int][]instant{}
	for i, row := range s.rows {
		if !instants[i].ok {
			continue
		}
		in, abbreviation := zone, ""
		if r.zone != none {
			cell := row.cell(r.zone)
			if _, seen := known[cell]; !seen {
				if known[cell], _ = ParseZone(cell); allDigits(cell) {
					known[cell], _ = ParseZone("+" + cell)
				}
			}
			if in = known[cell]; in == nil {
				in, abbreviation = cmp.Or(zone, time.UTC), cmp.Or(cell, "none")
			}
		}
		switch all := meanings(instants[i].Time, in); {
		case abbreviation != "": // Such as CST, which is one of several unless the options tell.
			k := slices.IndexFunc(all, func(at instant) bool { return strings.EqualFold(at.In(in).Format("MST"), abbreviation) })
			if k < 0 {
				return false, s.errorAt(row, r.zone, "is not one known zone; write it as -06:00, or name the place with Zone (--zone), as in America/Chicago")
			}
			instants[i] = all[k]
		case len(all) == 0:
			return false, s.errorAt(row, r.time.all()[0], "is in the hour that clocks skip in %v; if the logger kept one time all year, give its offset as Zone (--zone), as in +01:00", in)
		case len(all) == 1:
			instants[i] = all[0]
		default:
			twice[i] = all
		}
	}
	return true, s.settleRepeatedHour(instants, twice, r)
}

// offsets returns the table's local time: that of the zone in the options, from a year before the
// record to ten years after it, or else that of its timestamps. It is nil for UTC.
func (s *sheet) offsets(instants []instant, epoch Epoch) (offsets []field.Offset) {
	add := func(from time.Time, seconds int) {
		if ahead := time.Duration(seconds) * time.Second; offsets == nil || offsets[len(offsets)-1].Ahead != ahead {
			offsets = append(offsets, field.Offset{From: epoch.Count(from), Ahead: ahead})
		}
	}
	if s.Zone != nil && slices.ContainsFunc(instants, func(at instant) bool { return at.ok }) {
		first, last, _ := bounds(instants)
		for at, end := first.AddDate(-1, 0, 0).In(s.Zone), last.AddDate(10, 0, 0); at.Before(end); {
			_, ahead := at.Zone()
			add(at, ahead)
			_, next := at.ZoneBounds()
			if next.IsZero() {
				break
			}
			if !next.After(at) { // Beyond its table of changes, a zone may end a leap year a day early.
				next = at.Add(24 * time.Hour)
			}
			at = next
		}
	} else if slices.ContainsFunc(instants, func(at instant) bool { return at.ahead != 0 }) {
		for _, at := range slices.SortedStableFunc(slices.Values(instants), func(a, b instant) int { return a.Compare(b.Time) }) {
			if at.ok {
				add(at.Time, int(at.ahead))
			}
		}
	}
	for i := 1; i < len(offsets); i++ {
		apart := (offsets[i].From - offsets[i-1].From) * epoch.Unit.Hours()
		if s.Zone == nil && (apart == 0 || i > 1 && apart < 7*24) {
			s.warn("the rows are in several zones, so dates that you give without one are in UTC; choose another with Zone (--zone)")
			return nil
		}
	}
	if len(offsets) == 1 && offsets[0].Ahead == 0 {
		return nil
	}
	return offsets
}
