package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// A fitter searches for a model. Its effort grows with the data, up to a bound.
type fitter struct {
	ctx           context.Context
	data          []Datum
	axes          int   // Up to the last along which the data vary.
	ring          int   // As in a [Term].
	distinct      Point // The number of different coordinates on each axis.
	acrossSensors bool
	sensors       int
	gaps          *gaps
	indexes       []index // Of the last model that chose targets.
	frozen        bool    // Whether descents leave the drift as it is.
	anchor        *Model  // If not nil, the prior is about this model's parameters.
	rough, fine   int     // How many targets compare starts, and how many settle a model.
}

// A Search says which models [Fit] considers. Each part is kept only if the likelihood supports it.
type Search struct {
	Ring     int       // As in a [Term].
	Terms    int       // The most plain terms.
	Thorough bool      // Tries every start for a further term, however few the data.
	Levels   bool      // A steady level at each fixed sensor.
	Periods  []float64 // Of cycles.
	Regions  bool      // Parameters that differ over the domain.
}

// Fit returns the likeliest model that it finds. There must be some data, in random order. The only error is the context's.
func Fit(ctx context.Context, data []Datum, s Search) (Model, error) {
	meter := progress.Start(ctx, "fitting the covariance", 0, s.Terms+1)
	defer meter.Finish()
	f := newFitter(ctx, data, s.Ring)
	const many = 4000
	if s.Thorough || s.Terms == 1 && len(data) > many {
		f.rough, f.fine = mostRough, mostFine
	} else if s.Terms == 1 && len(data) > 2*leastFine { // Screening fits one term many times.
		f.rough, f.fine = leastRough, leastFine
	}
	still := f.still()
	if s.Terms > 1 && f.rough == mostRough { // One term has too little freedom to gain from them.
		f.gaps = newGaps(still.Terms[0].metric(), f.data)
	}
	best := f.settle(f.smoothness(f.drift(still), 0, f.fine), f.fine, 1, 5).Model
	var levels []Term
	if s.Levels {
		best, levels = f.takeLevels(best)
	}
	periods := slices.DeleteFunc(slices.Clone(s.Periods), func(period float64) bool { return !f.seesCycle(period) })
	best = f.withCycles(best, periods)
	plain := 1
	for sum, terms := best, 1; terms < s.Terms && ctx.Err() == nil; terms++ {
		meter.Step(terms, nil)
		if terms > 2 && plain < terms || f.rough < mostRough && !f.promising(sum) {
			break
		}
		// A sum of two that fails the test may still be a step towards one that passes.
		if sum = f.extend(sum).Model; f.supports(sum, best) {
			best, plain = sum, terms+1
		}
	}
	if plain > 1 {
		best = f.withCycles(best, periods) // A finer pattern that one term could not follow may have hidden them.
		best = f.settle(best, 2*f.fine, 1, 3).Model
	}
	if meter.Step(s.Terms, nil); s.Regions && len(data) >= 2*leastRegion {
		best = f.divide(best)
	}
	if ctx.Err() == nil {
		meter.Step(s.Terms+1, nil)
	}
	return best.everywhere(func(m Model) Model { return m.with(levels...) }), ctx.Err()
}

// promising reports whether the likeliest start for a further term, after a few steps, already pays for itself.
func (f *fitter) promising(m Model) bool {
	return f.supportsOn(f.settle(f.best(f.starts(m, false)), f.rough, 1, 3).Model, m, f.rough)
}

// supports reports whether a model's further terms pass Schwarz's criterion, with two parameters to an axis.
func (f *fitter) supports(sum, fewer Model) bool { return f.supportsOn(sum, fewer, f.fine) }

func (f *fitter) supportsOn(sum, fewer Model, count int) bool {
	price := float64((len(sum.Terms)-len(fewer.Terms))*f.axes) * math.Log(float64(min(count, len(f.data))+1))
	// More terms bring more neighbours, so both models get the sum's.
	targets := f.targets(sum, count)
	return f.descend(sum, targets, 0).loss < f.descend(fewer, targets, 2).loss-price
}

const leastRough, leastFine, mostRough, mostFine = 160, 400, 1000, 3000

func newFitter(ctx context.Context, data []Datum, ring int) *fitter {
	f := &fitter{ctx: ctx, data: slices.Clone(data), axes: 1, ring: ring}
	sensors, coordinates := map[int32]bool{}, make([]float64, len(data))
	for i := range f.data {
		// Rounding keeps the last bits, which change with the units, from steering the search.
		d := &f.data[i]
		d.Value, d.Noise = math.Round(d.Value*0x1p26)/0x1p26, float64(float32(d.Noise))
		sensors[d.Sensor] = true
	}
	f.sensors, f.acrossSensors = len(sensors), len(sensors) >= 3
	for k := range kdtree.Axes {
		for i := range data {
			switch at := &data[i].At; {
			case ring > 0 && k == ring:
				coordinates[i] = math.Round(1e6 * math.Atan2(at[ring], at[last]))
			case ring > 0 && k == last:
				coordinates[i] = 0
			default:
				coordinates[i] = at[k]
			}
		}
		slices.Sort(coordinates)
		if f.distinct[k] = float64(len(slices.Compact(coordinates))); f.distinct[k] > 1 {
			f.axes = k + 1
		}
	}
	// The effort grows with the data. A sample of a few might miss the readings at a front.
	f.rough = min(max(len(data)/8, leastRough), mostRough)
	if f.fine = min(max(3*len(data)/8, leastFine), mostFine); len(data) <= 2*leastFine {
		f.fine = len(data)
	}
	return f
}

// settle descends in rounds, and chooses the neighbours anew for each, since they depend on the model.
func (f *fitter) settle(m Model, targets, rounds, evaluations int) trial {
	t := trial{m, math.Inf(1)}
	for range rounds {
		if f.ctx.Err() == nil {
			t = f.descend(t.Model, f.targets(t.Model, targets), evaluations)
		}
	}
	return t
}

// rescale gives m the overall variance that suits the targets best, and returns the loss with it.
func (f *fitter) rescale(m Model, targets []target) trial {
	s, n := f.score(m, targets, false), float64(len(targets))
	scale := min(max(s.squares/n, 1e-4), variancePrior.most/m.Variance())
	m = m.clone()
	for c := range m.Terms {
		m.Terms[c].Variance = max(m.Terms[c].Variance*scale, variancePrior.least)
	}
	m.Nugget = min(max(m.Nugget*scale, nuggetPrior.least), nuggetPrior.most)
	return trial{m, (s.logs + n*math.Log(scale) + s.squares/scale) / 2}
}

// best returns the start that scores best at a glance.
func (f *fitter) best(starts []Model) Model {
	trials := make([]trial, len(starts))
	for i, m := range starts {
		if trials[i] = (trial{m, math.Inf(1)}); f.ctx.Err() == nil {
			trials[i] = f.rescale(m, f.targets(m, min(f.rough, 400)))
		}
	}
	return slices.MinFunc(trials, byLoss).Model
}

func byLoss(a, b trial) int { return cmp.Compare(a.loss, b.loss) }

// still returns one term without drift. Its lengths start at a few spacings of the data, measured as if
// they were spread evenly over the box, or over the lattice of their coordinates.
func (f *fitter) still() Model {
	axes, cells := 0.0, 1.0
	for _, n := range f.distinct {
		if n > 1 {
			axes, cells = axes+1, cells*n
		}
	}
	even := Term{Variance: 1, Order: 1, Ring: f.ring}
	lattice, count := even, float64(len(f.data))
	for k, n := range f.distinct {
		even.Length[k], lattice.Length[k] = lengthPrior.typical, lengthPrior.typical
		if n > 1 {
			even.Length[k], lattice.Length[k] = 4*math.Pow(count, -1/axes), 4*math.Pow(cells/count, 1/axes)/n
		}
	}
	start := f.best([]Model{{Terms: []Term{even}, Nugget: 0.01}, {Terms: []Term{lattice}, Nugget: 0.01}})
	f.frozen = true
	defer func() { f.frozen = false }()
	return f.settle(start, f.rough, 2, 3).Model
}

// moves reports whether the data can show a drift along axis k.
func (f *fitter) moves(k int) bool { return f.distinct[0] > 1 && f.distinct[k] > 1 }

// drift searches for the drift of a still model, whose likelihood has many local maxima. To a still model,
// a pattern that moves at speed c has lengths in the ratio c, so that ratio is the unit of the search.
func (f *fitter) drift(still Model) Model {
	best := f.settle(still, f.rough, 2, 3)
	lengths, from := still.Terms[0].Length, still
	for k := 1; k < f.axes; k++ {
		if !f.moves(k) {
			continue
		}
		var starts []Model
		for _, speed := range []float64{-2, -1.3, -0.9, -0.5, 0.5, 0.9, 1.3, 2} {
			m := from.clone()
			m.Terms[0].Drift[k], m.Terms[0].Length[0] = speed*lengths[k]/lengths[0], 3*lengths[0]
			starts = append(starts, m)
		}
		if t := f.settle(f.best(starts), f.rough, 2, 3); t.loss < best.loss {
			best = t
		}
		from = still.clone()
		from.Terms[0].Drift = best.Terms[0].Drift
	}
	return best.Model
}

// smoothness changes the order of term c, up or else down, for as long as that helps.
func (f *fitter) smoothness(m Model, c, count int) Model {
	targets := f.targets(m, count)
	best := f.descend(m, targets, 3)
	for _, change := range []int{1, -1} {
		for order := m.Terms[c].Order + change; order >= 0 && order <= maxOrder; order += change {
			start := best.clone()
			term := &start.Terms[c]
			// A smoother term fits the same data with shorter lengths.
			ratio := math.Pow([]float64{4, 1.6, 1.25}[min(order, term.Order)], float64(-change))
			for k := range f.axes {
				term.Length[k] *= ratio
			}
			term.Order = order
			t := f.descend(f.rescale(start, targets).Model, targets, 3)
			if !(t.loss < best.loss) {
				break
			}
			best = t
		}
		if best.Terms[c].Order != m.Terms[c].Order {
			break
		}
	}
	return best.Model
}

// starts returns some models with one term more than m. Those that move at another speed take a search.
func (f *fitter) starts(m Model, withMoving bool) []Model {
	main := m.main()
	// with adds the main term again with its variance, time, space and drift scaled.
	with := func(variance, time, space, drift float64) Model {
		t := main
		t.Variance, t.Order = variance*min(t.Variance, 1), 1
		t.Length[0] *= time
		for k := 1; k < f.axes; k++ {
			t.Length[k], t.Drift[k] = t.Length[k]*space, t.Drift[k]*drift
		}
		return m.with(t)
	}
	starts := []Model{
		with(0.5, 4, 4, 1),     // A broader pattern.
		with(0.05, 30, 0.2, 0), // A fine one that stays in place.
		with(0.05, 0.1, 2, 0),  // A broad one that soon passes.
		with(0.03, 0.2, 0.2, 1),
	}
	for _, t := range m.Terms {
		if t.Period > 0 { // The cycle's finer pattern.
			t.Variance /= 10
			for k := 1; k < f.axes; k++ {
				t.Length[k] /= 6
			}
			starts = append(starts, m.with(t))
		}
	}
	var moving []Model // A fine one that moves at another speed.
	for k := 1; k < f.axes && withMoving; k++ {
		unit := max(math.Abs(main.Drift[k]), main.Length[k]/main.Length[0])
		for _, speed := range []float64{-4, -2.8, -2, -1.4, -1, -0.5, 0.5, 1, 1.4, 2, 2.8, 4} {
			if f.moves(k) {
				start := with(0.05, 1, 0.3, 0)
				start.Terms[len(m.Terms)].Drift[k] = speed * unit
				moving = append(moving, start)
			}
		}
	}
	if len(moving) > 0 {
		starts = append(starts, f.best(moving))
	}
	return starts
}

// extend returns the best model that it finds with one term more than m.
func (f *fitter) extend(m Model) trial {
	starts := f.starts(m, true)
	trials := make([]trial, len(starts))
	for i, start := range starts {
		trials[i] = f.settle(start, f.rough, 2, 3)
	}
	sum := slices.MinFunc(trials, byLoss).Model
	for c, t := range sum.Terms {
		if t.Period == 0 {
			sum = f.smoothness(sum, c, f.rough)
		}
	}
	return f.settle(sum, f.fine, 1, 5)
}
