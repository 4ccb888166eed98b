package gp

import (
	"cmp"
	"math"
	"slices"
)

// phase returns where a point is in the term's cycle, on the unit circle.
func (t *Term) phase(p *Point) Point {
	sin, cos := math.Sincos(2 * math.Pi * p[0] / t.Period)
	return Point{cos, sin}
}

// cyclic returns the correlation of a cycle between two phases, from their squared distance: that of a wave with its
// next two harmonics.
func cyclic(distance2 float64) float64 {
	cos := 1 - distance2/2
	return -0.16 + cos*(0.68+cos*(0.32+cos*0.16)) // 0.8 cos φ + 0.16 cos 2φ + 0.04 cos 3φ
}

// seesCycle reports whether the data span a period one and a half times, and fall at various phases of it.
func (f *fitter) seesCycle(period float64) bool {
	var cos, sin float64
	for _, d := range f.data {
		s, c := math.Sincos(4 * math.Pi * d.At[0] / period) // Twice the phase, for two opposite ones are too few.
		cos, sin = cos+c, sin+s
	}
	return period > 0 && period < 1/1.5 && f.distinct[0] > 8 && math.Hypot(cos, sin) < 0.7*float64(len(f.data)) && 2*f.usualStep() < period
}

// usualStep returns the median step between the different times.
func (f *fitter) usualStep() float64 {
	times := make([]float64, len(f.data))
	for i, d := range f.data {
		times[i] = d.At[0]
	}
	slices.Sort(times)
	times = slices.Compact(times)
	for i := range times[1:] {
		times[i] = times[i+1] - times[i]
	}
	steps := times[:len(times)-1]
	slices.Sort(steps)
	return steps[len(steps)/2]
}

// withCycles returns m with a cycle for each of the periods that the data support.
func (f *fitter) withCycles(m Model, periods []float64) Model {
	for _, period := range periods {
		if sum := f.withCycle(m, period).Model; f.supports(sum, m, f.fine) {
			m = sum
		}
	}
	return m
}

func (f *fitter) withCycle(m Model, period float64) trial {
	return f.settle(f.settle(m.with(m.main().cycle(period)), f.rough, 2, 4).Model, f.fine, 1, 4)
}

// cycle returns a start for a term that repeats with the period, and changes slowly from one to the next. In space it is
// like t.
func (t Term) cycle(period float64) Term {
	t.Variance, t.Period, t.Length[0], t.Drift = min(t.Variance, 0.3)/3, period, 10*period, Point{}
	return t
}

// plain returns the terms that are neither levels nor cycles.
func (m Model) plain() []Term {
	return slices.DeleteFunc(slices.Clone(m.Terms), func(t Term) bool { return t.Level || t.Period > 0 })
}

// main returns the term of the largest variance, among those that are plain.
func (m Model) main() Term {
	return slices.MaxFunc(m.plain(), func(a, b Term) int { return cmp.Compare(a.Variance, b.Variance) })
}

func (m Model) with(terms ...Term) Model {
	return Model{Terms: slices.Concat(m.Terms, terms), Nugget: m.Nugget}
}
