package gp

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// takeLevels looks for a steady level that differs from each site to the next. If the data come from fixed sensors and
// support one, it takes the levels out of f's data, and returns their terms and m without them. Other terms would bend to
// the levels, which the likelihood counts anew in every reading, and then overshoot between the sites.
func (f *fitter) takeLevels(m Model) (_ Model, levels []Term) {
	sites := map[int32]Point{}
	for _, d := range f.data {
		d.At[0] = 0
		if at, known := sites[d.Sensor]; d.Sensor == 0 || known && at != d.At {
			return m, nil
		}
		sites[d.Sensor] = d.At
	}
	if !f.acrossSensors || f.axes < 2 {
		return m, nil
	}
	reach := 0.5 * math.Pow(float64(len(sites)), -1/float64(f.axes-1))
	start := Term{Variance: 0.05, Ring: f.ring, Length: Point{lengthPrior.most, reach, reach, reach}, Level: true}
	// The first term starts afresh too, since it has bent.
	plain := m.clone()
	for k := 1; k < f.axes; k++ {
		plain.Terms[0].Length[k], plain.Terms[0].Drift[k] = max(plain.Terms[0].Length[k], 1), 0
	}
	trials := []trial{f.settle(m.with(start), f.rough, 2, 3), f.settle(plain.with(start), f.rough, 2, 3)}
	sum := f.settle(f.smoothness(slices.MinFunc(trials, byLoss).Model, 0, f.rough), f.fine, 1, 5).Model
	if !f.supports(sum, m, f.fine) {
		return m, nil
	}
	plain = Model{Terms: sum.plain(), Nugget: sum.Nugget}
	of := f.levels(plain)
	var own []Datum
	var values []float64
	for _, sensor := range slices.Sorted(maps.Keys(sites)) {
		own, values = append(own, Datum{At: sites[sensor], Value: of[sensor]}), append(values, of[sensor])
	}
	levels = fitLevels(f.ctx, own, start)
	asNoise := m.Nugget-plain.Nugget > stat.PopVariance(values, nil)/2 // Then m has found no profile in them.
	if !asNoise && missAtNewSites(f.data, plain.with(levels...)) >= 1.5*missAtNewSites(f.data, m) {
		return m, nil
	}
	for i := range f.data {
		f.data[i].Value -= of[f.data[i].Sensor]
	}
	return f.refine(plain), levels
}

// levels returns each sensor's, by generalised least squares under m, with a ridge from their own variance.
func (f *fitter) levels(m Model) []float64 {
	type entry struct {
		row    int
		weight float64
	}
	targets := f.targets(m, mostInnovations)
	misses := make([]float64, len(targets))
	sensors := slices.MaxFunc(f.data, func(a, b Datum) int { return int(a.Sensor - b.Sensor) }).Sensor + 1
	columns := make([][]entry, sensors) // How each level enters the misses.
	for row, weights := range f.innovations(m, targets) {
		for k, i := range append(targets[row].neighbors, int32(targets[row].index)) {
			d := &f.data[i]
			if own := columns[d.Sensor]; len(own) == 0 || own[len(own)-1].row != row {
				columns[d.Sensor] = append(own, entry{row: row})
			}
			columns[d.Sensor][len(columns[d.Sensor])-1].weight += weights[k]
			misses[row] += weights[k] * d.Value
		}
	}
	levels, ridge := make([]float64, sensors), 1.0
	for range 100 { // Gauss-Seidel.
		for s, column := range columns {
			slope, curvature := -ridge*levels[s], ridge
			for _, e := range column {
				slope, curvature = slope+e.weight*misses[e.row], curvature+e.weight*e.weight
			}
			levels[s] += slope / curvature
			for _, e := range column {
				misses[e.row] -= e.weight * slope / curvature
			}
		}
		ridge = float64(f.sensors) / max(dot(levels, levels), variancePrior.least)
	}
	return levels
}

// fitLevels returns the terms of the sites' levels, in which each site counts once. Few sites say little, so there is one
// term near its start, unless they support a smooth profile too.
func fitLevels(ctx context.Context, sites []Datum, start Term) []Term {
	rand.New(rand.NewPCG(1, 4)).Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
	f := newFitter(ctx, sites, start.Ring)
	m := Model{Terms: []Term{start}, Nugget: nuggetPrior.least}
	m = f.rescale(m, f.targets(m, f.fine)).Model
	own, profile := m.Terms[0], m.Terms[0]
	own.Variance, profile.Order, profile.Length = own.Variance/100, 2, Point{lengthPrior.most, 0.5, 0.5, 0.5}
	sum := f.settle(Model{Terms: []Term{own, profile}, Nugget: m.Nugget}, f.fine, 2, 5).Model
	f.anchor = &m
	alone, targets := f.settle(m, f.fine, 2, 4).Model, f.targets(sum, f.fine)
	if f.score(sum, targets, false).loss() < f.score(alone, targets, false).loss()-f.price(f.fine) {
		return sum.Terms
	}
	return alone.Terms
}

// missAtNewSites returns the sum of squared errors when each quarter of the sensors is foretold by the rest. The
// likelihood can favour levels that are in truth a smooth profile, and those foretell a new site far worse.
func missAtNewSites(data []Datum, m Model) (sum float64) {
	const folds, most = 4, 1000
	for fold := range int32(folds) {
		var kept []Datum
		var points []Point
		var values []float64
		for _, d := range data {
			if d.Sensor%folds == fold && len(points) == most {
				continue
			} else if d.Sensor%folds == fold {
				points, values = append(points, d.At), append(values, d.Value)
			} else {
				kept = append(kept, d)
			}
		}
		if kept != nil && points != nil {
			sum += math.Pow(floats.Distance(m.Given(kept).Mean(points), values, 2), 2)
		}
	}
	return sum
}
