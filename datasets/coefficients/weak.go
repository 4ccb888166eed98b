package coefficients

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/field"
)

// A derivative is factor times a derivative of u, or of u²/2, along one axis of the grid.
type derivative struct {
	axis, order int
	flux        bool // Of u²/2.
	factor      float64
}

// A term is what one coefficient multiplies, with the whole equation on the left.
type term struct {
	name string
	sum  []derivative
}

// termsOf lists the terms for one or two axes of space, simplest first: advection along each axis,
// the nonlinear term along each, diffusion, and in 1D dispersion.
func termsOf(dims int) []term {
	if dims == 1 {
		return []term{
			{"c", []derivative{{1, 1, false, 1}}},
			{"alpha", []derivative{{1, 1, true, 1}}},
			{"nu", []derivative{{1, 2, false, -1}}},
			{"gamma", []derivative{{1, 3, false, 1}}},
		}
	}
	return []term{
		{"cx", []derivative{{1, 1, false, 1}}},
		{"cy", []derivative{{2, 1, false, 1}}},
		{"alphax", []derivative{{1, 1, true, 1}}},
		{"alphay", []derivative{{2, 1, true, 1}}},
		{"nu", []derivative{{1, 2, false, -1}, {2, 2, false, -1}}},
	}
}

var rate = term{"u_t", []derivative{{0, 1, false, 1}}}

// A problem is a field made ready to be averaged. Its values are u = (original − mean)/spread,
// since far from zero the advective and the nonlinear term would look alike.
type problem struct {
	grid         field.Grid
	terms        []term
	u, flux      []float64
	mean, spread float64
	bridged      float64 // The share of the known values that were interpolated.
}

// cover returns the windows of one axis, few enough that a system has 17,000 rows at most.
func (p *problem) cover(axis, width, step int) []window {
	most := 128
	if len(p.grid) > 2 {
		most = 25
	}
	return cover(p.grid[axis].Coords, width, most, step)
}

// overSpace averages each term, and then u_t, over the windows of space. The result is indexed by
// term and then by frame and window. windows[0] is not used.
func (p *problem) overSpace(windows [][]window) [][]float64 {
	var all [][]float64
	for _, t := range slices.Concat(p.terms, []term{rate}) {
		var sum []float64
		for _, d := range t.sum {
			values, inner := p.u, 1
			if d.flux {
				values = p.flux
			}
			for k := len(p.grid) - 1; k > 0; k-- {
				order := 0
				if k == d.axis {
					order = d.order
				}
				values = average(values, len(p.grid[k].Coords), inner, windows[k], order)
				inner *= len(windows[k])
			}
			if sum == nil {
				sum = make([]float64, len(values))
			}
			floats.AddScaled(sum, d.factor, values)
		}
		all = append(all, sum)
	}
	return all
}

// overTime finishes what overSpace began. Each column has one value for each window of the field,
// which is NaN if the window meets a gap.
func (p *problem) overTime(frames [][]float64, windows []window) (columns [][]float64) {
	n := len(p.grid[0].Coords)
	for j, values := range frames {
		order := 0
		if j == len(p.terms) {
			order = 1
		}
		columns = append(columns, average(values, n, len(values)/n, windows, order))
	}
	return columns
}

// A design is the equation averaged over windows of one size.
type design struct {
	widths  []int // In cells, for each axis.
	rows    []int // The windows that meet no gap.
	columns [][]float64
	system
}

// newDesign takes what overSpace returned for the widths. It is nil if gaps leave too few windows.
func (p *problem) newDesign(frames [][]float64, widths []int) *design {
	d := &design{widths: widths, columns: p.overTime(frames, p.cover(0, widths[0], 1))}
	if d.rows = completeRows(d.columns); len(d.rows) < 4*len(p.terms) {
		return nil
	}
	d.system = p.newSystem(d, d.columns)
	return d
}

// choose tries windows of several sizes in time and space, and returns the design that best
// predicts the windows left out of a fit. It returns nil if gaps leave too few of any size.
func (p *problem) choose() (best *design) {
	least := math.Inf(1)
	for _, sizes := range p.spaceWidths() {
		frames := p.overSpace(p.windows(sizes, -1))
		for _, width := range widths(len(p.grid[0].Coords)) {
			d := p.newDesign(frames, append([]int{width}, sizes[1:]...))
			if d == nil {
				continue
			}
			if score := d.predictionError(); best == nil || score < least {
				best, least = d, score
			}
		}
	}
	return best
}

// spaceWidths lists the sizes of window to try, for each axis. The axes of space shrink together.
func (p *problem) spaceWidths() (all [][]int) {
	for level := 0; ; level++ {
		sizes, fresh := make([]int, len(p.grid)), false
		for k, axis := range p.grid {
			choices := widths(len(axis.Coords))
			sizes[k] = choices[min(level, len(choices)-1)]
			fresh = fresh || k > 0 && level < len(choices)
		}
		if !fresh {
			return all
		}
		all = append(all, sizes)
	}
}

// windows covers every axis. Those of the thinned axis, if any, use every second point.
func (p *problem) windows(widths []int, thinned int) [][]window {
	all := make([][]window, len(widths))
	for k, width := range widths {
		step := 1
		if k == thinned {
			step = 2
		}
		all[k] = p.cover(k, width, step)
	}
	return all
}

// thin returns d's system as it would be with every second point of each axis in turn.
func (p *problem) thin(d *design) (thinned []system) {
	for axis := range p.grid {
		windows := p.windows(d.widths, axis)
		columns := p.overTime(p.overSpace(windows), windows[0])
		for j, column := range columns {
			for i, v := range column {
				if math.IsNaN(v) { // The wider cubics have reached a gap.
					column[i] = d.columns[j][i]
				}
			}
		}
		thinned = append(thinned, p.newSystem(d, columns))
	}
	return thinned
}

func completeRows(columns [][]float64) (rows []int) {
	for i := range columns[0] {
		if !slices.ContainsFunc(columns, func(c []float64) bool { return math.IsNaN(c[i]) || math.IsInf(c[i], 0) }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// newSystem gathers d's rows of the columns, and clears a column that is only rounding error.
func (p *problem) newSystem(d *design, columns [][]float64) system {
	s := system{mat.NewDense(len(columns), len(d.rows), nil)}
	for j, t := range slices.Concat(p.terms, []term{rate}) {
		values := s.term(j)
		for i, row := range d.rows {
			values[i] = columns[j][row]
		}
		var natural float64 // The size of the term for a field that varies as much as it can.
		for _, part := range t.sum {
			x := p.grid[part.axis].Coords
			natural += math.Pow((x[len(x)-1]-x[0])*float64(d.widths[part.axis])/float64(len(x)-1), -float64(part.order))
		}
		if floats.Norm(values, math.Inf(1)) < 1e-9*natural {
			clear(values)
		}
	}
	return s
}
