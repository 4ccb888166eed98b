package gp

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/reconstruct/classical/internal/lanes"
	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// A local is the exact process on a few readings. It is scratch space for one goroutine.
type local struct {
	model *Model // Without regions.
	terms []localTerm
	noise []float64 // [readings]
	// A reading is one node or, if it is a mean over time, several.
	nodes      []node
	factor     triangle // Of the readings.
	keepSlopes bool

	fetched               []Datum
	scratch, cycles, tile []float64
	from                  [lanes.Axes]float64
}

// A localTerm is one term at the nodes.
type localTerm struct {
	*Term
	metric metric
	matern lanes.Matern
	mapped lanes.Points // In its metric.
	phases lanes.Points // If it has a period.
	// Its covariances between the nodes and their slopes, with keepSlopes. Their diagonals mean nothing.
	parts, slopes triangle
}

type node struct {
	reading int
	weight  float64
}

// meanTimes and meanWeights make a mean over a span of 1 about 0.
var meanTimes, meanWeights = field.Reading{At: []float64{0}, Span: 1}.Nodes()

func newLocal(m Model) *local {
	l := &local{terms: make([]localTerm, len(m.Terms))}
	l.reset(&m)
	return l
}

// reset empties l, for readings under one region's model.
func (l *local) reset(m *Model) {
	for c := range l.terms {
		t := &l.terms[c]
		if m != l.model {
			t.Term, t.metric, t.matern = &m.Terms[c], m.Terms[c].metric(), m.Terms[c].matern()
		}
		t.mapped.Reset()
		t.phases.Reset()
	}
	l.model, l.noise, l.nodes = m, l.noise[:0], l.nodes[:0]
}

func (l *local) add(d *Datum, noise float64) {
	if d.Span == 0 {
		l.addNode(&d.At, 1)
	}
	for k := 0; k < len(meanWeights) && d.Span > 0; k++ {
		at := d.At
		at[0] += d.Span * meanTimes[k][0]
		l.addNode(&at, meanWeights[k])
	}
	l.noise = append(l.noise, noise)
}

func (l *local) addNode(p *Point, weight float64) {
	l.nodes = append(l.nodes, node{len(l.noise), weight})
	for c := range l.terms {
		t := &l.terms[c]
		if t.mapped.Add(t.metric.apply(p)); t.Period > 0 {
			t.phases.Add(t.phase(p))
		}
	}
}

// addTerm takes the squared distances of some pairs in values and, if the term has a period, among their phases in
// l.cycles. It leaves the covariances in values, with their slopes unless that is nil, and adds them to sum.
func (l *local) addTerm(t *localTerm, sum, values, slopes []float64) {
	t.matern.Apply(values, slopes)
	for j := 0; j < len(values) && t.Period > 0; j++ {
		cycle := cyclic(l.cycles[j])
		if values[j] *= cycle; slopes != nil {
			slopes[j] *= cycle
		}
	}
	floats.Add(sum, values)
}

// allPairs writes the squared distances among some points into a triangle.
func (l *local) allPairs(to []float64, among *lanes.Points) {
	for i := range among[0] {
		l.from = among.At(i)
		among.Distances2(triangle(to).row(i), &l.from)
	}
}

// loadTarget factors the covariance of a target's neighbours, and then itself.
func (l *local) loadTarget(data []Datum, t target) {
	l.load(l.model, data, t.neighbors)
	l.add(&data[t.index], cmp.Or(data[t.index].Noise, l.model.Nugget))
	l.decompose()
}

// load starts afresh with some of the data.
func (l *local) load(m *Model, data []Datum, members []int32) {
	l.reset(m)
	l.fetched = l.fetched[:0]
	for _, i := range members { // They lie all over memory, and are fetched far sooner together.
		l.fetched = append(l.fetched, data[i])
	}
	for i := range l.fetched {
		l.add(&l.fetched[i], cmp.Or(l.fetched[i].Noise, m.Nugget))
	}
}

// decompose factors the covariance of the readings, with their noise.
func (l *local) decompose() {
	n, variance := len(l.nodes), l.model.Variance()
	l.factor, l.scratch = lanes.Resize(l.factor, packed(n)), lanes.Resize(l.scratch, packed(n))
	clear(l.factor)
	for c := range l.terms {
		t, values := &l.terms[c], l.scratch
		if l.keepSlopes {
			t.parts, t.slopes = lanes.Resize(t.parts, packed(n)), lanes.Resize(t.slopes, packed(n))
			values = t.parts
		}
		if l.allPairs(values, &t.mapped); t.Period > 0 {
			l.cycles = lanes.Resize(l.cycles, len(values))
			l.allPairs(l.cycles, &t.phases)
		}
		l.addTerm(t, l.factor, values, t.slopes)
	}
	for i := range n {
		l.factor.row(i)[i] = variance * (1 + jitter)
	}
	if n > len(l.noise) {
		l.average()
	}
	for i, noise := range l.noise {
		l.factor.row(i)[i] += noise
	}
	l.tile = l.factor.factor(len(l.noise), variance*jitter, l.tile)
}

// average takes the covariance of the nodes to that of the readings.
func (l *local) average() {
	l.scratch, l.factor = l.factor, lanes.Resize(l.scratch, packed(len(l.noise)))
	clear(l.factor)
	for i, a := range l.nodes {
		row := l.factor.row(a.reading)
		for j, k := range triangle(l.scratch).row(i) {
			b := l.nodes[j]
			if k *= a.weight * b.weight; j < i && a.reading == b.reading {
				k *= 2
			}
			row[b.reading] += k
		}
	}
}

// spread takes weights of the readings to those of the nodes, in place.
func (l *local) spread(weights []float64) []float64 {
	weights = append(weights, make([]float64, len(l.nodes)-len(weights))...)
	for i := len(l.nodes) - 1; i >= 0 && len(l.nodes) > len(l.noise); i-- {
		weights[i] = l.nodes[i].weight * weights[l.nodes[i].reading]
	}
	return weights
}

// last returns the weights that predict the last reading from the others, and the error's variance.
func (l *local) last(scratch []float64) (weights []float64, variance float64) {
	n := len(l.noise) - 1
	row := l.factor.row(n)
	weights = append(scratch[:0], row[:n]...)
	l.factor.solveTransposed(weights)
	return weights, row[n] * row[n]
}

// covariances returns those of the field at p with each of the readings.
func (l *local) covariances(scratch []float64, p *Point) []float64 {
	sum := lanes.Resize(scratch, len(l.nodes))
	clear(sum)
	l.scratch = lanes.Resize(l.scratch, len(sum))
	for c := range l.terms {
		t := &l.terms[c]
		l.from = t.metric.apply(p)
		if t.mapped.Distances2(l.scratch, &l.from); t.Period > 0 {
			l.from, l.cycles = t.phase(p), lanes.Resize(l.cycles, len(sum))
			t.phases.Distances2(l.cycles, &l.from)
		}
		l.addTerm(t, sum, l.scratch, nil)
	}
	for j := 0; j < len(l.nodes) && len(l.nodes) > len(l.noise); j++ {
		k, node := sum[j], l.nodes[j]
		sum[j] = 0
		sum[node.reading] += node.weight * k
	}
	return sum[:len(l.noise)]
}

// An index finds neighbours in one metric.
type index struct {
	metric metric
	tree   *kdtree.Tree
	box    kdtree.Box
}

func newIndex(m metric, data []Datum) index {
	points, sensors := make([]Point, len(data)), make([]int32, len(data))
	for i := range data {
		points[i], sensors[i] = m.apply(&data[i].At), data[i].Sensor
	}
	return index{m, kdtree.New(points, sensors), kdtree.Bounds(points)}
}

func newIndexes(m Model, data []Datum) []index {
	indexes := make([]index, len(m.Terms))
	for c, t := range m.Terms {
		indexes[c] = newIndex(t.metric(), data)
	}
	return indexes
}

// A finder joins the neighbours from several indexes. It is scratch space for one goroutine.
type finder struct{ found []kdtree.Neighbor }

// around adds the stencil of each index to a sorted set.
func (f *finder) around(set []int32, indexes []index, q kdtree.Query, s kdtree.Stencil) []int32 {
	at := q.At
	for i := range indexes {
		q.At = indexes[i].metric.apply(&at)
		f.found = indexes[i].tree.Around(f.found[:0], q, s)
		set = f.join(set)
	}
	return set
}

// join adds what was last found to a sorted set.
func (f *finder) join(set []int32) []int32 {
	for _, n := range f.found {
		set = append(set, int32(n.Index))
	}
	slices.Sort(set)
	return slices.Compact(set)
}
