package gp

import (
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/reconstruct/classical/internal/lanes"
	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
	"github.com/goursat-lab/goursat/reconstruct/internal/patches"
)

// A Posterior is a model given data. It is safe for concurrent use.
type Posterior struct {
	model   Model
	data    []Datum // At distinct points, each with its Noise.
	indexes []index // One for each term.
	common  index   // The metric of the patches.
	stencil kdtree.Stencil
	cover   *patches.Cover
	solved  []atomic.Pointer[solution] // For each patch, once its mean has been asked for.
}

// A solution is the kriging mean of a patch.
type solution struct {
	model   *Model // Of its region.
	members []int32
	weights []float64 // K⁻¹y.
}

// Given returns the posterior for some data, which must be in random order.
func (m Model) Given(data []Datum) *Posterior {
	p := &Posterior{model: m, data: m.merge(data), stencil: kdtree.Stencil{Near: 48, Shell: 12, Thin: 4}}
	p.indexes = newIndexes(m, p.data)
	if pools := m.pooled(p.data, p.indexes); pools != nil {
		p.data, p.indexes = pools, newIndexes(m, pools)
	}
	p.common = p.indexes[0]
	if len(m.Terms) > 1 {
		p.common = newIndex(p.commonMetric(), p.data)
	}
	near := p.stencil.Near
	if len(p.data) <= 3*near { // One patch is then exact, and no slower.
		p.stencil.Near = 3 * near
	}
	p.cover = patches.New(p.common.tree, p.common.box, p.near())
	p.solved = make([]atomic.Pointer[solution], len(p.cover.Centers))
	return p
}

// near returns how many of the nearest points a patch takes in the common metric.
func (p *Posterior) near() int {
	if len(p.indexes) > 1 {
		return 2 * p.stencil.Near
	}
	return p.stencil.Near
}

// commonMetric returns a metric in which a small patch is small for every term. It is the sum of their
// quadratic forms, each in units of the usual radius of its stencil between the sensors. It is upper triangular, and
// turns a ring at their mean speed.
func (p *Posterior) commonMetric() (common metric) {
	form := make(triangle, packed(kdtree.Axes))
	var weight, spread float64 // The sum of the ring's weights, and that of the squares of its speeds about their mean.
	shares := p.shares()
	for c, x := range p.indexes {
		radius2 := max(medianRadius2(x, p.data, p.stencil.Near, true), 1e-30) / shares[c]
		if common.ring = x.metric.ring; common.ring > 0 {
			w, apart := x.metric.rows[last].Dot(&x.metric.rows[last])/radius2, x.metric.speed-common.speed
			weight += w
			common.speed += w / weight * apart
			spread += w * (1 - w/weight) * apart * apart
		}
		for _, row := range x.metric.rows {
			for i := range row {
				for j := range i + 1 {
					form.row(i)[j] += row[i] * row[j] / radius2
				}
			}
		}
	}
	form.row(0)[0] += spread
	for i := range common.rows {
		form.row(i)[i] *= 1 + 1e-12
	}
	form.factor(kdtree.Axes, 1e-100, nil)
	for i := range common.rows {
		for j, l := range form.row(i) {
			common.rows[j][i] = l
		}
	}
	return common
}

// shares returns each term's weight in the common metric. That is 1, unless the term changes far less than another from a
// reading to the next few: the patches would take its shape, and lose the neighbours that matter.
func (p *Posterior) shares() (shares []float64) {
	for c, x := range p.indexes {
		t, k := &p.model.Terms[c], lanes.Resize(nil, 1)
		matern := t.matern()
		k[0] = medianRadius2(x, p.data, 4, true)
		matern.Apply(k, nil)
		shares = append(shares, t.Variance*(1+jitter)-k[0])
	}
	most := floats.Max(shares)
	for c := range shares {
		shares[c] = math.Pow(min(10*shares[c]/most, 1), 2)
	}
	return shares
}

// members returns the readings of a patch.
func (p *Posterior) members(find *finder, patch int) []int32 {
	q := kdtree.Query{At: p.cover.Centers[patch], Among: len(p.data)}
	if len(p.indexes) == 1 {
		find.found = p.common.tree.Around(find.found[:0], q, p.stencil)
		return find.join(nil)
	}
	find.found = p.common.tree.Nearest(find.found[:0], q, p.near())
	for k := kdtree.Axes - 1; k >= 0; k-- { // Back to the data's coordinates.
		row := p.common.metric.rows[k]
		q.At[k] = (q.At[k] - dot(row[k+1:], q.At[k+1:])) / row[k]
	}
	if m := &p.common.metric; m.speed != 0 {
		q.At = m.turn(q.At, m.speed)
	}
	return find.around(find.join(nil), p.indexes, q, p.stencil)
}

// solve factors a patch's covariance in l, and keeps its mean.
func (p *Posterior) solve(l *local, find *finder, patch int) *solution {
	s := &solution{model: &p.model, members: p.members(find, patch)}
	if p.model.Cut != nil {
		find.found = p.common.tree.Nearest(find.found[:0], kdtree.Query{At: p.cover.Centers[patch], Among: len(p.data)}, 1)
		s.model = p.model.at(&p.data[find.found[0].Index].At)
	}
	l.load(s.model, p.data, s.members)
	l.decompose()
	s.weights = make([]float64, len(s.members))
	for j, i := range s.members {
		s.weights[j] = p.data[i].Value
	}
	l.factor.solve(s.weights)
	l.factor.solveTransposed(s.weights)
	p.solved[patch].Store(s)
	return s
}

func (p *Posterior) blend(points []Point, worker func() patches.Fitter) []float64 {
	return p.cover.Blend(len(points), func(i int) Point { return p.common.metric.apply(&points[i]) }, worker)
}

// Mean returns the expected field at the points.
func (p *Posterior) Mean(points []Point) []float64 {
	return p.blend(points, func() patches.Fitter {
		l, find, k := newLocal(p.model), &finder{}, []float64(nil)
		return func(patch int, queries []int, values []float64) {
			s := p.solved[patch].Load()
			if s == nil {
				s = p.solve(l, find, patch)
			} else {
				l.load(s.model, p.data, s.members)
			}
			for j, i := range queries {
				k = l.covariances(k, &points[i])
				values[j] = dot(k, s.weights)
			}
		}
	})
}

// Variance returns the variance of the field at the points. Asking for it first makes Mean quicker.
func (p *Posterior) Variance(points []Point) []float64 {
	return p.blend(points, func() patches.Fitter {
		l, find, k := newLocal(p.model), &finder{}, []float64(nil)
		return func(patch int, queries []int, values []float64) {
			prior := p.solve(l, find, patch).model.Variance()
			for group := range slices.Chunk(queries, lanes.Width) {
				tile := l.tile[:len(l.noise)*lanes.Width]
				clear(tile)
				for j, i := range group {
					k = l.covariances(k, &points[i])
					toColumn(tile, j, k)
				}
				l.factor.solveColumns(tile)
				var known [lanes.Width]float64
				for i, x := range tile {
					known[i%lanes.Width] += x * x
				}
				for j := range group {
					values[j] = max(prior-known[j], jitter*prior)
				}
				values = values[len(group):]
			}
		}
	})
}
