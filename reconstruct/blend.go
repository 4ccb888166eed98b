package reconstruct

import (
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/region"
)

// A blend is the weighted mean of some fits. Points are flat, [n, axes], and values are [n, channels].
type blend struct {
	axes     int
	within   *region.Region
	entries  []*entry
	channels []verdict
}

// weighted returns the entries that have weight in some channel.
func (b *blend) weighted() (entries []*entry) {
	for m, e := range b.entries {
		if slices.ContainsFunc(b.channels, func(v verdict) bool { return v.weights[m] > 0 }) {
			entries = append(entries, e)
		}
	}
	return entries
}

// guides returns the entries whose error bars are used, in a fixed order.
func (b *blend) guides() (guides []*entry) {
	for _, v := range b.channels {
		for g := range v.bars.factors {
			if !slices.Contains(guides, g) {
				guides = append(guides, g)
			}
		}
	}
	slices.SortFunc(guides, func(g, h *entry) int { return slices.Index(b.entries, g) - slices.Index(b.entries, h) })
	return guides
}

// posterior has no samples unless every part of the error has.
func (b *blend) posterior() field.Posterior {
	p := field.Posterior{SD: b.sd}
	if !slices.ContainsFunc(b.guides(), func(g *entry) bool { return g.fit.Posterior.Draw == nil }) &&
		!slices.ContainsFunc(b.channels, func(v verdict) bool { return len(v.bars.factors) == 0 }) {
		p.Draw = b.draw
	}
	return p
}

// A query is the points that lie in the region. The methods see no others.
type query struct {
	points [][]float64
	slots  []int     // Where each of their values belongs in a result.
	blank  []float64 // A result: 0 in those slots, and NaN elsewhere.
}

func (b *blend) query(points []float64) (q query) {
	for at := range slices.Chunk(points, b.axes) {
		inside := b.within.Has(at)
		if inside {
			q.points = append(q.points, at)
		}
		for range b.channels {
			if q.blank = append(q.blank, math.NaN()); inside {
				q.slots, q.blank[len(q.blank)-1] = append(q.slots, len(q.blank)-1), 0
			}
		}
	}
	return q
}

func (b *blend) mean(points []float64) ([]float64, error) {
	q := b.query(points)
	for _, e := range b.weighted() {
		values, err := e.fit.At(q.points...)
		if err != nil {
			return nil, err
		}
		m := slices.Index(b.entries, e)
		for i, slot := range q.slots {
			if w := b.channels[i%len(b.channels)].weights[m]; w > 0 {
				q.blank[slot] += w * values[i]
			}
		}
	}
	return q.blank, nil
}

func (b *blend) sd(points []float64) ([]float64, error) {
	q := b.query(points)
	sums, err := b.sumParts(q)
	if err != nil {
		return nil, err
	}
	for i, factor := range b.factors(q, sums) {
		q.blank[q.slots[i]] = factor * sums[i]
	}
	return q.blank, nil
}

// sumParts returns the standard deviations at a query's points before they are calibrated.
func (b *blend) sumParts(q query) ([]float64, error) {
	sums := make([]float64, len(q.slots))
	for i := range sums {
		sums[i] = b.channels[i%len(b.channels)].bars.constant
	}
	for _, g := range b.guides() {
		sd, err := g.fit.SDAt(q.points...)
		if err != nil {
			return nil, err
		}
		for i := range sums {
			sums[i] = math.Hypot(sums[i], b.channels[i%len(b.channels)].bars.factors[g]*sd[i])
		}
	}
	return sums, nil
}

// factors returns what calibrates each of those.
func (b *blend) factors(q query, sums []float64) []float64 {
	factors := make([]float64, len(sums))
	for i, sum := range sums {
		factors[i] = b.channels[i%len(b.channels)].bars.factor(q.points[i/len(b.channels)], sum)
	}
	return factors
}

// draw adds to the mean each guide's departures from its own, so that the samples have just the blend's
// mean and standard deviation.
func (b *blend) draw(points []float64, count int, seed uint64) ([][]float64, error) {
	mean, err := b.mean(points)
	if err != nil {
		return nil, err
	}
	q, draws := b.query(points), make([][]float64, count)
	for k := range draws {
		draws[k] = slices.Clone(mean)
	}
	if q.points == nil {
		return draws, nil
	}
	sums := make([]float64, len(q.slots)) // They matter only under a floor.
	if slices.ContainsFunc(b.channels, func(v verdict) bool { return v.bars.floor > 0 }) {
		if sums, err = b.sumParts(q); err != nil {
			return nil, err
		}
	}
	factors := b.factors(q, sums)
	for n, g := range b.guides() {
		centre, err := g.fit.At(q.points...)
		if err != nil {
			return nil, err
		}
		own, err := g.fit.Posterior.Draw(slices.Concat(q.points...), count, seed^uint64(n)*0x9e3779b97f4a7c15)
		if err != nil {
			return nil, err
		}
		if len(own) != count || slices.ContainsFunc(own, func(values []float64) bool { return len(values) != len(centre) }) {
			return nil, fmt.Errorf("reconstruct: %s did not give %d samples of %d values", g.Name, count, len(centre))
		}
		for k, values := range own {
			for i, slot := range q.slots {
				draws[k][slot] += factors[i] * b.channels[i%len(b.channels)].bars.factors[g] * (values[i] - centre[i])
			}
		}
	}
	return draws, nil
}
