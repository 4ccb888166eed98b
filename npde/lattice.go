package npde

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/solver"
	"github.com/goursat-lab/goursat/shooting"
)

const (
	// spaceLength is the width of the domain in the solver's coordinates, in which a typical window lasts 1.
	spaceLength = 4
	// longestStep bounds a solver step, in typical frames, so that an outage cannot throw h far off.
	longestStep = 4
)

// A lattice is the set of points at which the solver computes h: in each window, its frames by
// Cells+1 evenly spaced nodes. It maps the user's coordinates onto them.
type lattice struct {
	grid          field.Grid // (t, x). Its times are the frames; of x only the bounds and the mean spacing count.
	plan          shooting.Plan
	frames, nodes int // Per window.
	windows       int
}

func newLattice(c Config, grid field.Grid) (lattice, error) {
	if len(grid) != 2 {
		return lattice{}, fmt.Errorf("npde: the data has %d axes, want 2: time, then space", len(grid))
	}
	plan, err := c.Shooting.Plan(len(grid[0].Coords))
	if err != nil {
		return lattice{}, err
	}
	return lattice{grid, plan, c.Shooting.Window, c.Cells + 1, plan.Windows()}, nil
}

// spacing returns the mean distance between an axis's points, or 0 if it has only one.
func spacing(a field.Axis) float64 {
	first, last := a.Bounds()
	return (last - first) / float64(max(len(a.Coords)-1, 1))
}

// medianStep returns the typical distance between increasing coordinates, or 0 if there is only one.
func medianStep(coords []float64) float64 {
	if len(coords) < 2 {
		return 0
	}
	steps := floats.SubTo(make([]float64, len(coords)-1), coords[1:], coords[:len(coords)-1])
	slices.Sort(steps)
	return steps[(len(steps)-1)/2]
}

// axes returns the solver's t and x. With evenly spaced frames all windows share one time axis.
func (l lattice) axes() []solver.Axis {
	even, times, dt := field.Span("t", -0.5, 0.5, l.frames).Coords, l.grid[0].Coords, medianStep(l.grid[0].Coords)
	ts, alike := make(solver.Axis, l.windows), true
	for b := range ts {
		ts[b] = slices.Clone(even)
		for i := 1; i < l.frames; i++ {
			step := 1.0 // Frames past the end follow at the typical spacing.
			if frame := l.plan.Start(b) + i; frame < len(times) {
				step = min((times[frame]-times[frame-1])/dt, longestStep)
			}
			ts[b][i] = ts[b][i-1] + step/float64(l.frames-1)
			alike = alike && math.Abs(step-1) < 1e-3
		}
	}
	if alike {
		ts = solver.Axis{even}
	}
	return []solver.Axis{ts, {field.Span("x", -spaceLength/2, spaceLength/2, l.nodes).Coords}}
}

// check returns an error for a point that is a whole grid step or more outside the grid.
func (l lattice) check(point []float64) error {
	for k, a := range l.grid {
		first, last := a.Bounds()
		if beyond := max(first-point[k], point[k]-last); beyond > 0.999*spacing(a) {
			name := cmp.Or(a.Name, [2]string{"t", "x"}[k])
			return fmt.Errorf("the point %v is outside the model's domain: %s is %g, want %g to %g", point, name, point[k], first, last)
		}
	}
	return nil
}

// A between is a place Weight of the way from point Index of the lattice to the next.
type between struct {
	index  int
	weight float64
}

// split places a fractional index among n points. Past either end it extrapolates.
func split(position float64, n int) between {
	i := int(min(max(position, 0), float64(n-2)))
	return between{i, position - float64(i)}
}

// node places the position x among the nodes.
func (l lattice) node(x float64) between {
	first, last := l.grid[1].Bounds()
	if first == last {
		return between{}
	}
	return split((x-first)/(last-first)*float64(l.nodes-1), l.nodes)
}

// frame returns the fractional frame at time t.
func (l lattice) frame(t float64) float64 {
	times := l.grid[0].Coords
	if len(times) == 1 {
		return 0
	}
	i, _ := slices.BinarySearch(times, t)
	i = min(max(i, 1), len(times)-1)
	return float64(i-1) + (t-times[i-1])/(times[i]-times[i-1])
}

// A site is a point within one window. Where windows overlap, a point has several.
type site struct {
	point, window int
	t, x          between
	blend         float64 // The window's weight in the field at this point.
	share         float64 // 1 over the point's number of sites.
}

// appendSites appends the sites of a point that passed check.
func (l lattice) appendSites(sites []site, point int, at []float64) []site {
	shares := l.plan.Cover(l.frame(at[0]))
	for _, s := range shares {
		sites = append(sites, site{point, s.Window, split(s.Frame, l.frames), l.node(at[1]), s.Weight, 1 / float64(len(shares))})
	}
	return sites
}

// corners returns the rows of h [nodes, frames, batch, Latent] around a site in the batch's first
// trajectory, and their weights in a bilinear interpolation.
func (l lattice) corners(s site, batch int) (rows [4]int, weights [4]float32) {
	for k := range 4 {
		dx, dt := k%2, k/2
		rows[k] = ((s.x.index+dx)*l.frames+min(s.t.index+dt, l.frames-1))*batch + s.window
		weights[k] = float32([2]float64{1 - s.x.weight, s.x.weight}[dx] * [2]float64{1 - s.t.weight, s.t.weight}[dt])
	}
	return rows, weights
}
