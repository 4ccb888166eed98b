package gp

import (
	"math"
	"slices"

	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// A prior is a weak normal distribution of a parameter's logarithm, within hard limits. It settles
// what the data leave open, and keeps the covariance within what float64 can factor.
type prior struct{ typical, spread, least, most float64 }

var (
	variancePrior = prior{1, 3, 1e-10, 1e3}
	lengthPrior   = prior{0.3, 3, 1e-7, 1e4}
	nuggetPrior   = prior{1e-4, 6, 1e-12, 10}
)

// parameters calls f for each parameter of m that is fitted by its logarithm.
func (m *Model) parameters(f func(index int, value *float64, p prior)) {
	for c := range m.Terms {
		t := &m.Terms[c]
		f(c*perTerm+varianceAt, &t.Variance, variancePrior)
		for k := range t.Length {
			p := lengthPrior
			if k == 0 { // A cycle lasts.
				p.least = max(p.least, t.Period/2)
			}
			f(c*perTerm+lengthAt+k, &t.Length[k], p)
		}
	}
	f(len(m.Terms)*perTerm, &m.Nugget, nuggetPrior)
}

// objective returns the score with the priors added.
func (f *fitter) objective(m Model, targets []target) score {
	s := f.score(m, targets, true)
	for k := 1; f.frozen && k < kdtree.Axes; k++ {
		s.gradient[driftAt+k], s.information.row(driftAt + k)[driftAt+k] = 0, 1e30
	}
	anchor := make([]float64, len(s.gradient))
	if f.anchor != nil {
		f.anchor.parameters(func(i int, value *float64, _ prior) { anchor[i] = *value })
	}
	m.parameters(func(i int, value *float64, p prior) {
		if i < len(m.Terms)*perTerm && i%perTerm == lengthAt && m.Terms[i/perTerm].Level {
			return
		}
		if f.anchor != nil {
			p.typical, p.spread = anchor[i], 1
		}
		z := math.Log(*value/p.typical) / p.spread
		s.logs += z * z
		s.gradient[i] += z / p.spread
		s.information.row(i)[i] += 1 / (p.spread * p.spread)
	})
	for c, t := range m.Terms {
		for k := 1; k < f.axes; k++ {
			s.addShear(c*perTerm, k, t.Drift[k]*t.Length[0]/t.Length[k])
		}
	}
	return s
}

// addShear adds the prior of how many lengths along axis k a pattern drifts in its lifetime. Without it, a pattern that
// soon passes is as likely one that lasts and rushes by. first is the term's first parameter.
func (s *score) addShear(first, k int, shear float64) {
	const spread = 1.5
	z, slope := math.Asinh(shear)/spread, 1/math.Hypot(1, shear)/spread
	s.logs += z * z
	at, by := [3]int{first + lengthAt, first + lengthAt + k, first + driftAt + k}, [3]float64{slope * shear, -slope * shear, slope}
	for a, i := range at {
		s.gradient[i] += z * by[a]
		for b, j := range at[:a+1] {
			s.information.row(i)[j] += by[a] * by[b]
		}
	}
}

// A trial is a model and its loss on some targets.
type trial struct {
	Model
	loss float64
}

// descend improves m by Fisher scoring, with at most so many further evaluations.
func (f *fitter) descend(m Model, targets []target, evaluations int) trial {
	const enough = 0.3 // A gain in log likelihood that means nothing.
	s, reach := f.objective(m, targets), 1.5
	for range evaluations {
		if f.ctx.Err() != nil {
			break
		}
		next, expected := step(m, s, reach)
		if expected >= 0 && expected < enough {
			break
		}
		if scored := f.objective(next, targets); scored.loss() < s.loss() {
			m, s, reach = next, scored, min(1.5*reach, 1.5)
		} else {
			reach /= 3
		}
	}
	return trial{m, s.loss()}
}

// step minimises the quadratic model of the score with no parameter moving further than reach, and
// returns the gain that this model expects.
func step(m Model, s score, reach float64) (next Model, expected float64) {
	n := len(s.gradient)
	low, high := slices.Repeat([]float64{-reach}, n), slices.Repeat([]float64{reach}, n)
	low[n-1], high[n-1] = -2*reach, 2*reach // The nugget has far to go.
	m.parameters(func(i int, value *float64, p prior) {
		low[i], high[i] = max(low[i], math.Log(p.least / *value)), min(high[i], math.Log(p.most / *value))
	})
	// Projected Gauss-Seidel. slope is the model's gradient at the move so far.
	move, slope := make([]float64, n), slices.Clone(s.gradient)
	for range 200 {
		for i := range move {
			const damping = 1e-3
			to := min(max(move[i]-slope[i]/(s.information.row(i)[i]+damping), low[i]), high[i])
			if change := to - move[i]; change != 0 {
				for j := range slope {
					slope[j] += change * s.information.row(max(i, j))[min(i, j)]
				}
				move[i] = to
			}
		}
	}
	next = m.clone()
	for c := range next.Terms {
		for k, t := 1, &next.Terms[c]; k < kdtree.Axes; k++ {
			t.Drift[k] += move[c*perTerm+driftAt+k] * t.Length[k] / t.Length[0]
		}
	}
	next.parameters(func(i int, value *float64, _ prior) { *value *= math.Exp(move[i]) })
	return next, -(dot(move, s.gradient) + dot(move, slope)) / 2
}
