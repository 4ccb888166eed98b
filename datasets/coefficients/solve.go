package coefficients

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A system holds the mean of each term in each window: shape [terms+1, windows], with u_t last.
// An equation is a vector of coefficients for those terms, and is obeyed if their sum vanishes.
type system struct{ means *mat.Dense }

func (s system) term(j int) []float64 { return s.means.RawRowView(j) }

func (s system) size(j int) float64 { return floats.Norm(s.term(j), 2) }

// rate returns the index of u_t, which is also the number of other terms.
func (s system) rate() int { return s.means.RawMatrix().Rows - 1 }

// only returns the equation whose one term is j.
func (s system) only(j int) []float64 {
	equation := make([]float64, s.rate()+1)
	equation[j] = 1
	return equation
}

// residuals returns the sum of the equation's terms in each window.
func (s system) residuals(equation []float64) []float64 {
	var sum mat.VecDense
	sum.MulVec(s.means.T(), mat.NewVecDense(len(equation), equation))
	return sum.RawVector().Data
}

// residual returns the size of what the equation leaves, relative to u_t.
func (s system) residual(equation []float64) float64 {
	return floats.Norm(s.residuals(equation), 2) / s.size(s.rate())
}

// A solution is a least-squares fit.
type solution struct {
	equation []float64
	// Each of these is the change in the equation from leaving out one window: shape [terms+1, windows].
	changes *mat.Dense
	misses  []float64 // The residual of each window in the fit that leaves it out.
}

// solve adds to the equation whatever amounts of the free terms make its residual least.
func (s system) solve(equation []float64, free []int) solution {
	residuals := s.residuals(equation)
	n := len(residuals)
	fit := solution{equation: slices.Clone(equation), changes: mat.NewDense(len(equation), n, nil), misses: residuals}
	free = slices.DeleteFunc(slices.Clone(free), func(j int) bool { return s.size(j) == 0 })
	if len(free) == 0 {
		return fit
	}
	scaled := mat.NewDense(len(free), n, nil)
	for k, j := range free {
		floats.ScaleTo(scaled.RawRowView(k), 1/s.size(j), s.term(j))
	}
	// A trace of ridge keeps terms that are exactly alike from making the matrix singular.
	var gram mat.SymDense
	gram.SymOuterK(1, scaled)
	for k := range free {
		gram.SetSym(k, k, 1+1e-11)
	}
	var cholesky mat.Cholesky
	var inverse mat.Dense // The pseudo-inverse, of shape [free, windows].
	if !cholesky.Factorize(&gram) || cholesky.SolveTo(&inverse, scaled) != nil {
		return fit
	}
	for k, j := range free {
		fit.equation[j] -= floats.Dot(inverse.RawRowView(k), residuals) / s.size(j)
	}
	fit.misses = s.residuals(fit.equation)
	for i := range fit.misses {
		fit.misses[i] /= max(1-mat.Dot(scaled.ColView(i), inverse.ColView(i)), 1e-6)
	}
	for k, j := range free {
		floats.MulTo(fit.changes.RawRowView(j), inverse.RawRowView(k), fit.misses)
		floats.Scale(1/s.size(j), fit.changes.RawRowView(j))
	}
	return fit
}

func (s system) allTerms() []int {
	all := make([]int, s.rate())
	for j := range all {
		all[j] = j
	}
	return all
}

// predictionError is the relative residual of the windows, each under the fit to all the others.
func (s system) predictionError() float64 {
	if s.size(s.rate()) == 0 {
		return math.Inf(1)
	}
	return floats.Norm(s.solve(s.only(s.rate()), s.allTerms()).misses, 2) / s.size(s.rate())
}

// noise estimates the size of what noise in the data adds to an equation's residuals. Dropping
// every second point of any axis changes them by that much, and by more if the axis is coarse.
func (s system) noise(equation []float64, thinned []system) float64 {
	return slices.Min(s.distances(equation, thinned))
}

// distances returns how far an equation's residuals in each of the other systems are from these.
func (s system) distances(equation []float64, others []system) (all []float64) {
	residuals := s.residuals(equation)
	for _, other := range others {
		all = append(all, floats.Distance(residuals, other.residuals(equation), 2))
	}
	return all
}

// separate returns the terms that the data determines. For each of the others it gives the simpler
// terms that it cannot be told from; there are none if it does not show above the noise.
func (s system) separate(thinned []system) (free []int, alike map[int][]int) {
	alike = map[int][]int{}
	for _, j := range s.allTerms() {
		if s.size(j) <= 2*s.noise(s.only(j), thinned) {
			alike[j] = nil
			continue
		}
		// What is left of the term once the simpler ones have imitated it.
		rest := s.solve(s.only(j), free).equation
		if floats.Norm(s.residuals(rest), 2) > max(2*s.noise(rest, thinned), 1e-3*s.size(j)) {
			free = append(free, j)
			continue
		}
		alike[j] = slices.DeleteFunc(slices.Clone(free), func(k int) bool { return math.Abs(rest[k])*s.size(k) < 0.1*s.size(j) })
	}
	return free, alike
}
