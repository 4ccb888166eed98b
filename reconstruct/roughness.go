package reconstruct

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
)

// A roughness widens the error bars near the held-out readings that were missed by more than the methods
// foresaw, as at a front, and narrows them elsewhere.
type roughness struct {
	layout  *layout
	finder  finder
	squares []float64 // Each held-out reading's squared miss, in standard deviations.
	power   float64   // How far that is believed, from 0 to 1.
}

// at returns the factor at a point.
func (r *roughness) at(point []float64) float64 {
	if r == nil {
		return 1
	}
	return math.Pow(r.around(r.layout.cell(point), -1), r.power)
}

// around returns the root mean of the squares near a cell, outside a group. Its weights fall smoothly to 0.
func (r *roughness) around(cell []float64, except int) float64 {
	const neighbours = 20
	found := r.finder.nearest(cell, neighbours, except)
	if len(found) == 0 {
		return 1
	}
	var sum, total float64
	reach := 1.01*found[len(found)-1].Distance2 + tiny
	for _, b := range found {
		w := 1 - b.Distance2/reach
		sum, total = sum+w*w*r.squares[b.Index], total+w*w
	}
	return math.Sqrt(sum/total + tiny*tiny)
}

// fitRoughness takes the power that gives the held-out readings the best CRPS, each judged by the other
// groups' misses. It returns nil unless that is a clear gain, and the misses divided by their factors.
func (c *contest) fitRoughness(readings []int, miss, sd []float64) (*roughness, []float64) {
	const leastReadings, clearGain = 64, 0.99
	if len(readings) < leastReadings {
		return nil, miss
	}
	r := &roughness{layout: c.layout, finder: c.layout.finder(readings, c.plan.spacing, func(i int) int { return c.plan.group[i] })}
	for k := range miss {
		r.squares = append(r.squares, miss[k]/sd[k]*(miss[k]/sd[k]))
	}
	around := make([]float64, len(readings))
	for k, i := range readings {
		around[k] = r.around(c.layout.cells[i], c.plan.group[i])
	}
	least, evened := math.Inf(1), miss
	for _, power := range []float64{0, 0.5, 0.75} {
		divided, z, bars := make([]float64, len(miss)), make([]float64, len(miss)), make([]float64, len(miss))
		for k := range miss {
			factor := math.Pow(around[k], power)
			divided[k], z[k], bars[k] = miss[k]/factor, math.Abs(miss[k])/(factor*sd[k]), factor*sd[k]
		}
		floats.Scale(quantile(z, 0.9)/z90, bars)
		if score := crps(miss, bars); score < clearGain*least {
			least, evened, r.power = score, divided, power
		}
	}
	if r.power == 0 {
		return nil, miss
	}
	return r, evened
}

// crps returns the mean score of error bars on some misses, or +Inf if there is none.
func crps(miss, sd []float64) float64 {
	line := field.Grid{field.Span("", 0, 1, len(miss))}
	c, err := field.ScoreSD(&field.Field{Grid: line, Values: miss}, &field.Field{Grid: line, Values: sd}, &field.Field{Grid: line, Values: make([]float64, len(miss))})
	if err != nil {
		return math.Inf(1)
	}
	return c.CRPS
}
