package gp

import (
	"math"
	"slices"
)

// grow returns m with up to so many plain terms, and its cycles, as far as the data support them. It fits every
// likely term at once, which has fewer local optima than one after another, and then drops the least useful.
func (f *fitter) grow(m Model, most int, periods []float64) Model {
	if most < 2 {
		return m
	}
	if m = f.withWaves(m); f.rough < mostRough && !f.promising(m) {
		return m
	}
	sum := f.settle(m.with(f.further(m, periods)...), f.rough, 3, 4).Model
	if gain, _ := f.gain(sum, m, f.rough); gain < f.price(f.rough)/2 {
		return m
	}
	for len(sum.plain()) > most && f.ctx.Err() == nil {
		sum = f.settle(f.prune(sum), f.rough, 1, 3).Model
	}
	for c, t := range sum.Terms {
		if t.Period == 0 {
			sum = f.smoothness(sum, c, f.rough)
		}
	}
	sum = f.settle(sum, f.fine, 1, 4).Model
	for len(sum.Terms) > 1 && f.ctx.Err() == nil {
		gain, fewer := f.gain(sum, f.prune(sum), f.fine)
		if gain > f.price(f.fine) {
			break
		}
		sum = fewer
	}
	if len(sum.Terms) <= len(m.Terms) {
		if gain, _ := f.gain(sum, m, f.fine); gain < 0 {
			return m
		}
	}
	return f.settle(sum, 2*f.fine, 1, 3).Model
}

// withWaves returns m with its one plain term parted into two that travel opposite ways, if the data support that.
// Neither gains much without the other.
func (f *fitter) withWaves(m Model) Model {
	var starts []Model
	for k := 1; k < f.axes; k++ {
		for _, speed := range []float64{0.7, 1, 1.4} {
			forth, back := m.Terms[0].faster(k, speed), m.Terms[0].faster(k, -speed)
			forth.Variance, back.Variance = forth.Variance/2, back.Variance/2
			if pair := m.with(back); f.moves(k) {
				pair.Terms[0] = forth
				starts = append(starts, pair)
			}
		}
	}
	if starts == nil {
		return m
	}
	count := min(f.rough, glance)
	if pair := f.settle(f.best(starts), count, 2, 3).Model; f.supports(pair, m, count) {
		return f.settle(pair, f.fine, 2, 4).Model
	}
	return m
}

// prune returns m without the term that it misses least, at a glance. One plain term stays.
func (f *fitter) prune(m Model) Model {
	targets := f.targets(m, f.rough)
	var trials []trial
	for c := range m.Terms {
		fewer := m.clone()
		if fewer.Terms = slices.Delete(fewer.Terms, c, c+1); len(fewer.plain()) > 0 {
			trials = append(trials, f.rescale(fewer, targets))
		}
	}
	return slices.MinFunc(trials, byLoss).Model
}

// promising reports whether the likeliest further term, after a few steps, already pays for itself.
func (f *fitter) promising(m Model) bool {
	var starts []Model
	for _, t := range f.variants(m.main()) {
		starts = append(starts, m.with(t))
	}
	return f.supports(f.settle(f.best(starts), f.rough, 1, 3).Model, m, f.rough)
}

// variant returns a term with its variance, time, space and drift scaled.
func (f *fitter) variant(t Term, variance, time, space, drift float64) Term {
	t.Variance, t.Order = variance*min(t.Variance, 1), 1
	t.Length[0] *= time
	for k := 1; k < f.axes; k++ {
		t.Length[k], t.Drift[k] = t.Length[k]*space, t.Drift[k]*drift
	}
	return t
}

// variants returns starts for terms beside the main one.
func (f *fitter) variants(main Term) []Term {
	return []Term{
		f.variant(main, 0.5, 4, 4, 1),     // A broader pattern.
		f.variant(main, 0.05, 30, 0.2, 0), // A fine one that stays in place.
		f.variant(main, 0.05, 0.1, 2, 0),  // A broad one that soon passes.
		f.variant(main, 0.03, 0.2, 0.2, 1),
	}
}

// further returns starts for all terms that m may lack.
func (f *fitter) further(m Model, periods []float64) []Term {
	main := m.main()
	terms := f.variants(main)
	var moving []Model // A fine one that moves at another speed.
	for k := 1; k < f.axes; k++ {
		unit := max(math.Abs(main.Drift[k]), main.Length[k]/main.Length[0])
		for _, speed := range []float64{-4, -2.8, -2, -1.4, -1, -0.5, 0.5, 1, 1.4, 2, 2.8, 4} {
			if t := f.variant(main, 0.05, 1, 0.3, 0); f.moves(k) {
				t.Drift[k] = speed * unit
				moving = append(moving, m.with(t))
			}
		}
	}
	if len(moving) > 0 {
		terms = append(terms, f.best(moving).Terms[len(m.Terms)])
	}
	for _, period := range periods {
		// A finer pattern that one term could not follow may have hidden the cycle, or it has one of its own.
		t := main.cycle(period)
		if i := slices.IndexFunc(m.Terms, func(t Term) bool { return t.Period == period }); i >= 0 {
			t = f.variant(m.Terms[i], 0.1, 1, 1.0/6, 0)
		}
		terms = append(terms, t)
	}
	return terms
}
