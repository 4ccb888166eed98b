package physics

import (
	"math"
	"runtime"
	"slices"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
	"github.com/goursat-lab/goursat/reconstruct/physics/internal/band"
	"github.com/goursat-lab/goursat/reconstruct/physics/internal/spline"
)

const lanes = band.Lanes

func padded(n int) int { return (n + lanes - 1) / lanes * lanes }

// A panel holds as many vectors of coefficients as there are lanes, with shape [rows, lanes].
type panel = []float64

// An assembly sums the normal equations of a Gauss-Newton step. The band is that of the spline's coefficients. Of
// the border, vector 0 is half the loss's gradient, and vector 1+k joins the coefficients to unknown k.
type assembly struct {
	*state
	matrix          *band.Matrix
	border          []panel
	residuals       [][]float64 // At the nodes, as are slopes and columns, which are in the model's order.
	slopes, columns [][]float64
	jitter          float64 // The share by which the diagonal is raised, against rounding.
	held            []bool  // The readings that are left out. May be nil.
}

// run gives each core some rows of the matrix.
func (a *assembly) run() {
	g := a.mesh
	a.matrix.Reset(g.Size, g.Width)
	for range padded(1+len(a.Theta)) / lanes {
		a.border = append(a.border, make(panel, a.matrix.Rows()*lanes))
	}
	parts := min(runtime.GOMAXPROCS(0), 1+g.Size/(4*g.Width))
	parallel.For(parts, func() func(int) {
		return func(part int) {
			a.addCells(part*g.Size/parts, (part+1)*g.Size/parts)
		}
	})
	a.addRoughness()
}

// addCells adds the equations, the readings and the walls to some rows of the matrix, cell by cell.
func (a *assembly) addCells(from, to int) {
	g, e, b := a.mesh, a.mesh.expander(), a.newBlock()
	fields, corners := g.Channels, 1<<len(g.Axes)
	local, nodes := newJacobian(a), make([]int, len(g.Axes))
	for number, rows := range g.rowsIn {
		cell, first := g.cell(number)
		slow := g.Nest[0]
		if places := first.locals[slow].Places; int(places[0])*g.Strides[slow] >= to || int(places[g.Axes[slow].Degree]+1)*g.Strides[slow] <= from {
			continue
		}
		shared, _ := e.expand(&first)
		b.begin(shared, from, to)
		for corner := range corners {
			node := 0
			for k := range nodes {
				nodes[k] = 2*cell[k] + corner>>k&1
				node += nodes[k] * g.strides[k]
			}
			jacobian, right := b.take(fields)
			local.fill(jacobian, b.stride, right, b.wide, nodes, node)
		}
		for _, n := range rows {
			if n < len(a.held) && a.held[n] {
				continue
			}
			r, root := &g.rows[n], math.Sqrt(a.rowWeight(n))
			jacobian, right := b.take(1)
			indices, values := e.expand(r)
			right[0] = -root * r.value
			for j, v := range values {
				jacobian[j*fields+r.channel] = root * v
				right[0] += root * v * a.C[indices[j]+r.channel]
			}
		}
		b.flush()
	}
}

// A jacobian makes the weighted rows of one node. It first sums the slopes over space, for each equation, field and order in time.
type jacobian struct {
	*assembly
	groups [][]int   // Of the slopes that are not 0 everywhere.
	roots  []float64 // Of the equations' weights.
	steps  [3]int    // The strides of the axes among a cell's coefficients.
	sum    []float64
}

func newJacobian(a *assembly) *jacobian {
	g, slopes := a.mesh, a.model.slopes
	j := &jacobian{assembly: a, sum: make([]float64, g.Overlap())}
	for k, s := range slopes {
		if !slices.ContainsFunc(a.slopes[k], func(v float64) bool { return v != 0 }) {
			continue
		}
		i := slices.IndexFunc(j.groups, func(group []int) bool {
			o := slopes[group[0]]
			return o.equation == s.equation && o.by.Index == s.by.Index && o.by.Orders[0] == s.by.Orders[0]
		})
		if i < 0 {
			i, j.groups = len(j.groups), append(j.groups, nil)
		}
		j.groups[i] = append(j.groups[i], k)
	}
	step := g.Channels
	for _, k := range slices.Backward(g.Nest) {
		j.steps[k], step = step, step*(g.Axes[k].Degree+1)
	}
	for equation := range g.Channels {
		j.roots = append(j.roots, math.Sqrt(a.equationWeight(equation)))
	}
	return j
}

var flat = spline.Local{Values: [spline.MaxDegree + 1]float64{1}}

func (j *jacobian) fill(rows []float64, stride int, right []float64, wide int, nodes []int, node int) {
	g, root := j.mesh, math.Sqrt(j.mesh.volumes[node])
	nx, ny := g.Axes[1].Degree+1, 1
	if len(nodes) == 3 {
		ny = g.Axes[2].Degree + 1
	}
	for _, group := range j.groups {
		first := &j.model.slopes[group[0]]
		clear(j.sum[:nx*ny])
		for _, k := range group {
			orders, y := &j.model.slopes[k].by.Orders, &flat
			if len(nodes) == 3 {
				y = &g.basis[2][orders[2]][nodes[2]]
			}
			s, x := root*j.roots[first.equation]*j.slopes[k][node], g.basis[1][orders[1]][nodes[1]].Values[:nx]
			for b, vy := range y.Values[:ny] {
				sum := j.sum[b*nx:][:nx]
				for a, vx := range x {
					sum[a] += s * vy * vx
				}
			}
		}
		for t, vt := range g.basis[0][first.by.Orders[0]][nodes[0]].Values[:g.Axes[0].Degree+1] {
			for b := range ny {
				at := first.equation*stride + first.by.Index + t*j.steps[0] + b*j.steps[2]
				for _, v := range j.sum[b*nx:][:nx] {
					rows[at] += vt * v
					at += j.steps[1]
				}
			}
		}
	}
	for equation, residuals := range j.residuals {
		right[equation*wide] = root * j.roots[equation] * residuals[node]
	}
	for k, c := range j.model.columns {
		right[c.equation*wide+1+c.unknown] = root * j.roots[c.equation] * j.columns[k][node]
	}
}

func (a *assembly) addRoughness() {
	weights, channels, data := spline.Difference(roughOrder), a.mesh.Channels, a.matrix.Data()
	scales := make([]float64, channels)
	for c, spread := range a.spread {
		scales[c] = a.Smoothing / (spread * spread)
	}
	a.mesh.differences(func(first int, offsets []int) {
		var d float64
		for j, offset := range offsets {
			d += weights[j] * a.C[first+offset]
		}
		scale := scales[first%channels] * a.mesh.firmness[first+offsets[roughOrder]]
		for j, offset := range offsets {
			start, v := a.matrix.Row(first+offset), scale*weights[j]
			for k, other := range offsets {
				if other <= offset {
					data[start+(first+other)*lanes] += v * weights[k]
				}
			}
			a.border[0][(first+offset)*lanes] += v * d
		}
	})
	for i, v := range a.C {
		diagonal, scale := &data[a.matrix.Row(i)+i*lanes], pull*scales[i%channels]*a.mesh.firmness[i]
		*diagonal = *diagonal*(1+a.jitter) + scale
		a.border[0][i*lanes] += scale * (v - a.mean[i%channels])
	}
}
