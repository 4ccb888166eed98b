package physics

import (
	"math"
	"slices"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
	"github.com/goursat-lab/goursat/pde"
	"github.com/goursat-lab/goursat/reconstruct/physics/internal/spline"
)

// A mesh is a space of splines, with the nodes at which the equations are imposed: two Gauss points a cell along each axis.
type mesh struct {
	spline.Space
	nodes    [][]float64        // Of each axis.
	basis    [][][]spline.Local // [axis, order, node].
	strides  []int              // Of an array of values at the nodes, by axis.
	count    int                // Of the nodes.
	volumes  []float64          // Each node's share of the box.
	firmness []float64          // Of the prior, at each coefficient.
	rows     []row              // The readings, in their order, then the hints, and then the walls.
	rowsIn   [][]int            // Those of each cell.
}

// A row ties a channel, or a derivative of it, to a value at a point.
type row struct {
	locals  [3]spline.Local
	channel int
	value   float64
	weight  float64
}

func newMesh(axes []spline.Axis, d *record, walls []pde.Wall) *mesh {
	g, shape := &mesh{Space: spline.New(axes, len(d.spread))}, make([]int, len(axes))
	for k, a := range axes {
		g.nodes, g.basis = append(g.nodes, a.Nodes(2)), append(g.basis, nil)
		for order := range spline.MaxDegree + 1 {
			g.basis[k] = append(g.basis[k], a.Sample(g.nodes[k], order))
		}
		shape[k] = len(g.nodes[k])
	}
	g.strides, g.count = g.GridStrides(shape)
	g.volumes = slices.Repeat([]float64{1}, g.count)
	for k, a := range axes {
		g.along(k, func(from, to, node int) {
			share := a.Width(node/2) / (2 * a.Length())
			for i := from; i < to; i++ {
				g.volumes[i] *= share
			}
		})
	}
	g.firmness = g.firmnessOf(d, walls)
	g.rows = make([]row, len(d.Points))
	for i, p := range d.Points {
		g.rows[i] = g.row(p.At, pde.Variable{Index: p.Channel}, p.Value, d.weights[i])
	}
	for _, p := range d.hints {
		g.rows = append(g.rows, g.row(p.At, pde.Variable{Index: p.Channel}, p.Value, 1/(p.Noise*p.Noise)))
	}
	for _, w := range walls {
		g.addWall(w, d)
	}
	g.sortRows()
	return g
}

// cell returns a cell's place along each axis, and a row with the places of its B-splines.
func (g *mesh) cell(number int) (cell [3]int, r row) {
	for _, k := range slices.Backward(g.Nest) {
		cell[k], number = number%g.Axes[k].Cells(), number/g.Axes[k].Cells()
		r.locals[k].Places = g.basis[k][0][2*cell[k]].Places
	}
	return cell, r
}

// sortRows gives each row to a cell with its B-splines.
func (g *mesh) sortRows() {
	type places [3][spline.MaxDegree + 1]int32
	of := func(r *row) places { return places{r.locals[0].Places, r.locals[1].Places, r.locals[2].Places} }
	g.rowsIn = make([][]int, g.count>>len(g.Axes))
	numbers := make(map[places]int, len(g.rowsIn))
	for number := range g.rowsIn {
		_, r := g.cell(number)
		numbers[of(&r)] = number
	}
	for n := range g.rows {
		number := numbers[of(&g.rows[n])]
		g.rowsIn[number] = append(g.rowsIn[number], n)
	}
}

// along visits the runs of an array of nodes that share a node of one axis.
func (g *mesh) along(axis int, visit func(from, to, node int)) {
	for from, node := 0, 0; from < g.count; from += g.strides[axis] {
		visit(from, from+g.strides[axis], node)
		if node++; node == len(g.nodes[axis]) {
			node = 0
		}
	}
}

func (g *mesh) row(at []float64, of pde.Variable, value, weight float64) row {
	r := row{channel: of.Index, value: value, weight: weight}
	for k, a := range g.Axes {
		r.locals[k] = a.At(at[k], of.Orders[k])
	}
	return r
}

// addWall adds a row at each node of the other axes. Their weights sum to that of one reading.
func (g *mesh) addWall(w pde.Wall, d *record) {
	points := [][]float64{nil}
	for k, nodes := range g.nodes {
		if k == w.Axis {
			nodes = []float64{w.At}
		}
		var longer [][]float64
		for _, p := range points {
			for _, x := range nodes {
				longer = append(longer, append(slices.Clone(p), x))
			}
		}
		points = longer
	}
	scale := d.spread[w.Of.Index] * math.Pow(10/g.Axes[w.Axis].Length(), float64(w.Of.Order()))
	for _, p := range points {
		g.rows = append(g.rows, g.row(p, w.Of, w.Value.At(func(v pde.Variable) float64 { return p[v.Index] }), 1/(scale*scale*float64(len(points)))))
	}
}

// An expander gives the B-splines of a row. Its results last until its next call.
type expander struct {
	space   spline.Space
	indices []int
	values  []float64
}

func (g *mesh) expander() expander {
	return expander{g.Space, make([]int, g.Overlap()), make([]float64, g.Overlap())}
}

// expand returns the indices of channel 0.
func (e expander) expand(r *row) ([]int, []float64) {
	return e.space.Expand([]*spline.Local{&r.locals[0], &r.locals[1], &r.locals[2]}, e.indices, e.values)
}

func (e expander) value(r *row, c []float64) (sum float64) {
	indices, values := e.expand(r)
	for j, i := range indices {
		sum += values[j] * c[i+r.channel]
	}
	return sum
}

// at returns a variable's values at the nodes.
func (g *mesh) at(v pde.Variable, c []float64) []float64 {
	if v.Kind == pde.Coordinate {
		values := make([]float64, g.count)
		g.along(v.Index, func(from, to, node int) {
			for i := from; i < to; i++ {
				values[i] = g.nodes[v.Index][node]
			}
		})
		return values
	}
	samples := make([][]spline.Local, len(g.Axes))
	for k := range samples {
		samples[k] = g.basis[k][v.Orders[k]]
	}
	return g.OnGrid(c, v.Index, samples)
}

// inputs returns what a model's program needs, at the nodes.
func (g *mesh) inputs(m *model, p *pde.Program, c, theta []float64) [][]float64 {
	in := make([][]float64, len(p.Variables))
	parallel.For(len(in), func() func(int) {
		return func(k int) {
			if v := p.Variables[k]; v.Kind == pde.Coefficient {
				in[k] = theta[m.index(v):][:1]
			} else {
				in[k] = g.at(v, c)
			}
		}
	})
	return in
}

// run returns so many outputs of a program, at all nodes.
func (g *mesh) run(p *pde.Program, outputs int, in [][]float64) [][]float64 {
	const chunk = 8192
	out := slices.Collect(slices.Chunk(make([]float64, outputs*g.count), g.count))
	part := func(arrays [][]float64, job int) [][]float64 {
		arrays = slices.Clone(arrays)
		for k, a := range arrays {
			if len(a) > 1 {
				arrays[k] = a[job*chunk : min((job+1)*chunk, g.count)]
			}
		}
		return arrays
	}
	parallel.For((g.count+chunk-1)/chunk, func() func(int) { return func(job int) { p.Run(part(out, job), part(in, job)) } })
	return out
}
