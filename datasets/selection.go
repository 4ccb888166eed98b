package datasets

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Selection says how an array in a file corresponds to fields.
type Selection struct {
	// Axes names the array's axes in the order of its shape, such as {"x", "t"}. The names are
	// sample, t, x, y, z and channel; letter case and spaces are ignored, and spellings such as
	// "time" are understood. Nil means t, x when loading a field; sample, t, x when loading a data
	// set; and the field's own order when saving.
	Axes []string
}

// A role is what an axis means. Roles are numbered in the order of the axes in memory.
type role int

const (
	sampleAxis role = iota
	timeAxis
	xAxis
	yAxis
	zAxis
	channelAxis
)

// spellings has the names of each role, the usual one first.
var spellings = [...][]string{
	sampleAxis:  {"sample", "samples", "n", "batch", "trajectory", "trajectories"},
	timeAxis:    {"t", "time", "times", "frame", "frames"},
	xAxis:       {"x", "space", "position", "positions"},
	yAxis:       {"y"},
	zAxis:       {"z"},
	channelAxis: {"channel", "channels", "c", "component", "components"},
}

func (r role) String() string { return spellings[r][0] }

func (r role) onGrid() bool { return r != sampleAxis && r != channelAxis }

func roleOf(name string) (role, bool) {
	name = strings.ToLower(strings.TrimSpace(name))
	i := slices.IndexFunc(spellings[:], func(names []string) bool { return slices.Contains(names, name) })
	return role(i), i >= 0
}

// roles returns the meaning of each axis, or nil if none is named.
func (s Selection) roles() ([]role, error) {
	var roles []role
	separator := func(c rune) bool { return c == ',' || unicode.IsSpace(c) }
	for name := range strings.FieldsFuncSeq(strings.Join(s.Axes, ","), separator) {
		r, ok := roleOf(name)
		if !ok {
			return nil, fmt.Errorf("unknown axis %q, want sample, t, x, y, z or channel", name)
		}
		if slices.Contains(roles, r) {
			return nil, fmt.Errorf("axis %s is named twice; name each axis once", r)
		}
		roles = append(roles, r)
	}
	if roles != nil && !slices.ContainsFunc(roles, role.onGrid) {
		return nil, fmt.Errorf("the axes %v have no time or space; name at least one t, x, y or z", roles)
	}
	return roles, nil
}
