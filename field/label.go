package field

import (
	"fmt"
	"slices"
	"strings"
)

// A Label says what a field is a solution of, as far as its generator or its file tells.
type Label struct {
	Equation     string // Such as "kdv-burgers"; empty if unknown.
	Boundary     Boundary
	Coefficients []Coefficient
}

// A Coefficient is one named number of an equation.
type Coefficient struct {
	Name  string // Such as "nu".
	Value float64
}

// Coefficient returns the value of the named coefficient, or an error that lists the ones there are.
func (l Label) Coefficient(name string) (float64, error) {
	names := make([]string, len(l.Coefficients))
	for i, c := range l.Coefficients {
		if strings.EqualFold(c.Name, name) {
			return c.Value, nil
		}
		names[i] = c.Name
	}
	return 0, fmt.Errorf("field: the label has no coefficient %q, only %q", name, names)
}

// A Boundary is the condition at the edges of space.
type Boundary int

// The boundary conditions.
const (
	UnknownBoundary Boundary = iota // Also for a part cut from a larger domain.
	Periodic                        // The grid leaves out the end point that repeats the first.
	Dirichlet                       // The value is zero.
	Neumann                         // The normal derivative is zero.
	Wall                            // A closed box: no flow at the edges.
)

var boundaryNames = []string{"unknown", "periodic", "dirichlet", "neumann", "wall"}

func (b Boundary) String() string {
	if b < 0 || int(b) >= len(boundaryNames) {
		return fmt.Sprintf("Boundary(%d)", int(b))
	}
	return boundaryNames[b]
}

// MarshalText returns the boundary's name, which is how files store it.
func (b Boundary) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads a boundary's name in any letter case.
func (b *Boundary) UnmarshalText(text []byte) error {
	i := slices.Index(boundaryNames, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("field: the boundary is %q, want one of %q", text, boundaryNames)
	}
	*b = Boundary(i)
	return nil
}
