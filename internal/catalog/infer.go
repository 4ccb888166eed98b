package catalog

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// findPlausible marks the arrays that could be fields, in a file of no known layout: those with two
// or more long axes or, failing that, one, unless they are the coordinates of another.
func (c *Catalog) findPlausible() {
	auxiliary := map[string]bool{}
	for _, v := range c.Variables {
		for _, attribute := range []string{"bounds", "climatology", "coordinates"} { // Of the CF conventions.
			for name := range strings.FieldsSeq(v.Attributes.Text(attribute)) {
				auxiliary[path.Join(v.group(), name)] = true
			}
		}
	}
	for _, least := range []int{2, 1} {
		found := where(c.Variables, func(v *Variable) bool {
			return v.Refusal == nil && len(v.long()) >= least && !slices.Contains(v.Shape, 0) && !auxiliary[v.Name] &&
				!slices.Contains(v.Dimensions, v.Name) && v.Attributes.Text("MATLAB_class") != "char"
		})
		// An array called X may be a mesh, or else the data. So may a T beside an S of its shape.
		shapes := map[string]bool{}
		for _, v := range found {
			if coordinateRole(v.base()) == Unknown {
				shapes[fmt.Sprint(v.Shape)] = true
			}
		}
		if len(shapes) > 0 {
			found = where(found, func(v *Variable) bool {
				return coordinateRole(v.base()) == Unknown || least > 1 && shapes[fmt.Sprint(v.Shape)] && !v.isMesh()
			})
		}
		for _, v := range found {
			v.set = "/" + v.Name
		}
		if found != nil {
			return
		}
	}
}

// coordinateRole returns the role of the coordinates in an array with a name such as x, tt or t_star.
func coordinateRole(name string) Role {
	name = strings.ToLower(name)
	for _, suffix := range []string{"coordinates", "coordinate", "coords", "coord", "grid", "star", "span", "vals", "vec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if len(name) == 2 && (name[1] == name[0] || name[1] == 's') {
		name = name[:1]
	}
	if r := RoleOf(strings.TrimRight(name, "-_")); r.OnGrid() {
		return r
	}
	return Unknown
}

// inferFromDimensions reads the axes of a variable whose dimensions have names, as in NetCDF.
func (v *Variable) inferFromDimensions() {
	told := make(Roles, len(v.axes))
	for k, dimension := range v.Dimensions {
		if dimension == "" {
			continue
		}
		a := &v.axes[k]
		a.Name = path.Base(dimension)
		told[k] = cmp.Or(RoleOf(a.Name), coordinateRole(a.Name))
		if source := v.coordinateOf(dimension); source.hasLength(a.Size) && len(source.Shape) == 1 {
			a.Name, a.Coordinate = source.base(), source.line(0, 0)
			told[k] = cmp.Or(source.conventionalRole(), told[k], coordinateRole(a.Name))
		}
	}
	// Where two axes claim a role, the first long one gets it.
	for _, long := range []bool{true, false} {
		for k, r := range told {
			if (v.Shape[k] != 1) == long && v.axis(r) == nil {
				v.axes[k].Role = r
			}
		}
	}
	// Other axes keep their names, so little depends on the guess: samples before time, space after it.
	time := slices.Index(RolesOf(v.axes), Time)
	for _, k := range v.long() {
		free := Roles{X, Y, Z}
		if k < time && len(v.long()) > 2 {
			free = Roles{Sample}
			if !slices.ContainsFunc(v.long(), func(j int) bool { return j > time }) {
				continue // As in (row, column, time).
			}
		}
		i := slices.IndexFunc(free, func(r Role) bool { return v.axis(r) == nil })
		if time >= 0 && i >= 0 && v.axes[k].Role == Unknown {
			v.axes[k].Role = free[i]
		}
	}
}

// coordinateOf returns the array that has a dimension's name, or else one like x that runs along it.
func (v *Variable) coordinateOf(dimension string) *Variable {
	if source := v.catalog.in("", dimension); source != nil {
		return source
	}
	for _, sources := range v.catalog.neighboursOf(v.group()) {
		for _, source := range sources {
			if slices.Equal(source.Dimensions, []string{dimension}) {
				return source
			}
		}
	}
	return nil
}

// conventionalRole returns what the CF conventions make of a coordinate's attributes.
func (v *Variable) conventionalRole() Role {
	unit := strings.ToLower(v.Unit())
	switch r := RoleOf(v.Attributes.Text("axis")); {
	case r.OnGrid():
		return r
	case strings.Contains(unit, " since "):
		return Time
	case strings.HasPrefix(unit, "degree") && strings.HasSuffix(unit, "east"):
		return X
	case strings.HasPrefix(unit, "degree") && strings.HasSuffix(unit, "north"):
		return Y
	case v.Attributes.Text("positive") != "":
		return Z
	}
	return RoleOf(v.Attributes.Text("standard_name"))
}

// neighbours are the arrays whose names are those of coordinates, by role, nearest first.
type neighbours [Z + 1][]*Variable

// neighboursOf looks in a group, in its subgroup grid, and then in the groups above.
func (c *Catalog) neighboursOf(group string) neighbours {
	found, ok := c.nearby[group]
	if ok {
		return found
	}
	for _, v := range slices.Concat(c.groups[group], c.groups[path.Join(group, "grid")]) {
		if r := coordinateRole(v.base()); r != Unknown && v.Refusal == nil {
			found[r] = append(found[r], v)
		}
	}
	if group != "" {
		for r, above := range c.neighboursOf(parent(group)) {
			found[r] = append(found[r], above...)
		}
	}
	c.nearby[group] = found
	return found
}

// neighbourFor returns the coordinates for a role that fit axis k: a vector of its length, or a mesh
// of the variable's shape that changes along it. It returns nil if there are none.
func (v *Variable) neighbourFor(r Role, k int) *Coordinate {
	if !r.OnGrid() {
		return nil
	}
	for _, source := range v.catalog.neighboursOf(v.group())[r] {
		if source == v || source.Dimensions != nil && v.Dimensions != nil {
			continue
		}
		if along, _ := source.vector(); source.hasLength(v.Shape[k]) {
			return source.line(along, 0)
		}
		if slices.Equal(source.Shape, v.Shape) && !slices.Contains(v.Shape, 0) && source.isMesh() {
			if line, along := source.meshLine(0, 0); line != nil && along == k {
				return line
			}
		}
	}
	return nil
}

// inferFromNeighbours matches the axes to the coordinates that lie beside a variable.
func (v *Variable) inferFromNeighbours() {
	var fits [Z + 1][]int
	claims := make([]int, len(v.axes))
	for r := Time; r <= Z; r++ {
		for _, k := range v.long() {
			if v.neighbourFor(r, k) != nil {
				fits[r], claims[k] = append(fits[r], k), claims[k]+1
			}
		}
	}
	for r := Time; r <= Z; r++ {
		if len(fits[r]) == 1 && claims[fits[r][0]] == 1 {
			k := fits[r][0]
			v.axes[k].Role, v.axes[k].Name, v.axes[k].Coordinate = r, r.String(), v.neighbourFor(r, k)
		}
	}
	// One axis that nothing fits is the other of t and x, or, in front of both, the samples.
	open := slices.DeleteFunc(v.long(), func(k int) bool { return v.axes[k].Role != Unknown })
	if len(open) != 1 || claims[open[0]] > 0 {
		return
	}
	switch last, t, x := &v.axes[open[0]], v.axis(Time) != nil, v.axis(X) != nil; {
	case len(v.long()) == 2 && t:
		last.Role = X
	case len(v.long()) == 2 && x:
		last.Role = Time
	case t && x && open[0] == v.long()[0]:
		last.Role = Sample
	}
}
