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
	const stages, many = 3, 4000
	meter := progress.Start(ctx, "fitting the covariance", 0, stages)
	defer meter.Finish()
	f := newFitter(ctx, data, s.Ring)
	if s.Thorough || s.Terms == 1 && len(data) > many {
		f.rough, f.fine = mostRough, mostFine
	} else if s.Terms == 1 && len(data) > 2*leastFine { // Screening fits one term many times.
		f.rough, f.fine = leastRough, leastFine
	}
	still := f.still()
	if s.Terms > 1 && f.rough == mostRough { // One term has too little freedom to gain from them.
		f.gaps = newGaps(still.Terms[0].metric(), f.data)
	}
	best := f.refine(f.drift(still))
	var levels []Term
	if s.Levels {
		best, levels = f.takeLevels(best)
	}
	periods := slices.DeleteFunc(slices.Clone(s.Periods), func(period float64) bool { return !f.seesCycle(period) })
	best = f.withCycles(best, periods)
	meter.Step(1, nil)
	if pooled, ok := f.growOnPools(best, s, periods); ok {
		best = pooled
	} else {
		best = f.grow(best, s.Terms, periods)
	}
	if meter.Step(2, nil); s.Regions && len(data) >= 2*leastRegion {
		best = f.divide(best)
	}
	if ctx.Err() == nil {
		meter.Step(stages, nil)
	}
	return best.everywhere(func(m Model) Model { return m.with(levels...) }), ctx.Err()
}

// refine chooses the first term's smoothness, and settles m.
func (f *fitter) refine(m Model) Model {
	return f.settle(f.smoothness(m, 0, min(f.fine, mostRough)), f.fine, 1, 5).Model
}

// supports reports whether a model's further terms pass Schwarz's criterion on some targets.
func (f *fitter) supports(sum, fewer Model, count int) bool {
	gain, _ := f.gain(sum, fewer, count)
	return gain > float64(len(sum.Terms)-len(fewer.Terms))*f.price(count)
}

// price is Schwarz's for a term, with two parameters to an axis.
func (f *fitter) price(count int) float64 {
	return float64(f.axes) * math.Log(float64(min(count, len(f.data))+1))
}

// gain returns the log likelihood of a sum over that of fewer terms, and those as it has adapted them to the targets.
func (f *fitter) gain(sum, fewer Model, count int) (float64, Model) {
	targets := f.targets(sum, count) // More terms bring more neighbours, so both models get the sum's.
	t := f.descend(fewer, targets, 2)
	gain := t.loss - f.descend(sum, targets, 0).loss
	return gain, t.Model
}

const leastRough, leastFine, glance, mostRough, mostFine = 160, 400, 400, 1000, 3000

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
			trials[i] = f.rescale(m, f.targets(m, min(f.rough, glance)))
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

// faster returns a start for a pattern that lasts longer than t, and moves along axis k. To a still model, one that
// moves at speed c has lengths in the ratio c, so that ratio is the unit of the speed.
func (t Term) faster(k int, speed float64) Term {
	t.Drift[k], t.Length[0] = t.Drift[k]+speed*t.Length[k]/t.Length[0], 3*t.Length[0]
	return t
}

// drift searches for the drift of a still model, whose likelihood has many local maxima.
func (f *fitter) drift(still Model) Model {
	best := f.settle(still, f.rough, 2, 3)
	from := still
	for k := 1; k < f.axes; k++ {
		if !f.moves(k) {
			continue
		}
		var starts []Model
		for _, speed := range []float64{-2, -1.3, -0.9, -0.5, 0.5, 0.9, 1.3, 2} {
			m := from.clone()
			m.Terms[0] = m.Terms[0].faster(k, speed)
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
