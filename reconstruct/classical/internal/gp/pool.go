package gp

import (
	"math"
	"slices"

	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// merge replaces the readings at one point by their weighted mean, which says as much. Each gets its Noise.
func (m Model) merge(data []Datum) []Datum {
	merged, seen := make([]Datum, 0, len(data)), make(map[Datum]int, len(data))
	for _, d := range data {
		d.Noise = m.Noise(&d)
		if i, ok := seen[Datum{At: d.At, Span: d.Span}]; ok {
			merged[i] = join(&merged[i], &d)
		} else {
			seen[Datum{At: d.At, Span: d.Span}], merged = len(merged), append(merged, d)
		}
	}
	return merged
}

// join returns the weighted mean of two data, at their weighted centre.
func join(a, b *Datum) Datum {
	gain, apart := a.Noise/(a.Noise+b.Noise), b.At.Plus(-1, &a.At)
	return Datum{a.At.Plus(gain, &apart), a.Value + gain*(b.Value-a.Value), gain * b.Noise, a.Sensor, a.Span}
}

// A pool is the mean of readings so close together that it differs from a reading at their centre by far less than its
// noise. A few neighbours cannot average out the noise of dense readings, but a few pools can.
type pool struct {
	Datum
	bias float64 // A bound on the standard deviation of that difference.
}

// mostBias is in standard deviations of a pool's noise. It is small since neighbouring pools share their bias.
const mostBias = 0.1

// pooled returns fewer data that say as much under m, or nil if there are none. Each datum must have its Noise, and
// each term an index.
func (m Model) pooled(data []Datum, indexes []index) []Datum {
	const least, sample = 256, 64
	if len(data) < least {
		return nil
	}
	pools := make([]pool, len(data))
	for i, d := range data {
		pools[i].Datum = d
	}
	var x index
	most := sample / 2
	for _, candidate := range indexes {
		if _, pairs := m.pair(pools, candidate, sample); pairs > most {
			x, most = candidate, pairs
		}
	}
	if x.tree == nil {
		return nil
	}
	for {
		fewer, pairs := m.pair(pools, x, len(pools))
		pools, data = fewer, make([]Datum, len(fewer))
		for i := range pools {
			data[i] = pools[i].Datum
		}
		if len(pools) < least || 4*pairs < len(pools) {
			return data
		}
		x = newIndex(x.metric, data)
	}
}

// pair joins each of the first count pools with one of its nearest, where it can. It returns what those become, and the
// number of pairs.
func (m Model) pair(pools []pool, x index, count int) (fewer []pool, pairs int) {
	l, taken := newLocal(m), make([]bool, len(pools))
	var found []kdtree.Neighbor
	var k []float64
	for i, a := range pools[:count] {
		if taken[i] {
			continue
		}
		taken[i] = true
		found = x.tree.Nearest(found[:0], kdtree.Query{At: x.metric.apply(&a.At), Among: len(pools)}, 5)
		n := slices.IndexFunc(found, func(n kdtree.Neighbor) bool { return !taken[n.Index] })
		if n >= 0 && a.Span == 0 && pools[found[n].Index].Span == 0 {
			b := &pools[found[n].Index]
			both := pool{Datum: join(&a.Datum, &b.Datum)}
			u, v := both.Noise/a.Noise, both.Noise/b.Noise
			l.reset(m.at(&both.At))
			l.add(&a.Datum, 0)
			l.add(&b.Datum, 0)
			k = l.covariances(k, &both.At)
			variance := l.model.Variance()*(1+u*u+v*v+jitter) - 2*(u*k[0]+v*k[1])
			k = l.covariances(k, &a.At)
			if both.bias = u*a.bias + v*b.bias + math.Sqrt(variance+2*u*v*k[1]); both.bias < mostBias*math.Sqrt(both.Noise) {
				a, taken[found[n].Index] = both, true
				pairs++
			}
		}
		fewer = append(fewer, a)
	}
	return fewer, pairs
}

// growOnPools is grow on the pools under m, which show the field where neighbouring readings show only noise. It fails
// unless those are far fewer, m's nugget is white, and the readings bear the result out.
func (f *fitter) growOnPools(m Model, s Search, periods []float64) (_ Model, ok bool) {
	data := slices.Clone(f.data)
	for i := range data {
		data[i].Noise = m.Noise(&data[i])
	}
	if data = m.pooled(data, f.indexesOf(m)); data == nil || 2*len(data) > len(f.data) {
		return m, false
	}
	coloured, targets := m.withDetail(f.data, 4, 0.5), f.targets(m, f.rough)
	if f.score(coloured, targets, false).loss() < f.score(m, targets, false).loss()-1 {
		return m, false
	}
	pools := newFitter(f.ctx, data, f.ring)
	if s.Thorough {
		pools.rough, pools.fine = f.rough, f.fine
	}
	grown := Model{Terms: pools.grow(pools.refine(m), s.Terms, periods).Terms, Nugget: m.Nugget} // Pools state their noise.
	gain, _ := f.gain(grown, m, f.rough)
	return grown, gain > -f.price(f.rough)
}
