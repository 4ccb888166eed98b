package spectral

import (
	"fmt"
	"math"
	"math/cmplx"
)

// A Grid is what a nonlinear term is computed on.
type Grid struct {
	*Transform
	K      int       // The highest mode that is kept.
	Kx, Ky []float64 // The wave vector of each coefficient of a spectrum.
}

// A Term sets dst to the spectrum of N(u, t). It must not change u.
type Term func(dst, u Spectrum, t float64)

// A stepper advances a solution on one grid by the ETDRK4 scheme of Cox and Matthews.
type stepper struct {
	term    Term
	symbol  []complex128
	rings   []int
	h       float64 // The step that weights is for.
	weights []weights

	u, nu          Spectrum // The solution and its nonlinear term.
	next, nNext    Spectrum // The same after the step that was last tried.
	a, b           Spectrum // The stages.
	nA, nB, nThird Spectrum
}

// weights holds exp(z), exp(z/2) and the step times each combination of φ functions, for one mode.
type weights struct{ e, eHalf, q, f1, f2, f3 complex128 }

// newStepper starts from u at time t, on n points per axis with modes up to k.
func newStepper(p Problem, n, k int, u Spectrum, t float64) (*stepper, error) {
	s := &stepper{u: u.resized(k)}
	for _, scratch := range []*Spectrum{&s.nu, &s.next, &s.nNext, &s.a, &s.b, &s.nA, &s.nB, &s.nThird} {
		*scratch = NewSpectrum(u.Axes, k)
	}
	size := len(s.u.V)
	g := &Grid{NewTransform(u.Axes, n), k, make([]float64, size), make([]float64, size)}
	s.symbol, s.rings, s.weights = make([]complex128, size), make([]int, size), make([]weights, size)
	for i := range size {
		x, y := s.u.mode(i)
		g.Kx[i], g.Ky[i], s.rings[i] = p.wavenumber(x), p.wavenumber(y), s.u.ring(i)
		if s.symbol[i] = p.Linear(g.Kx[i], g.Ky[i]); cmplx.IsNaN(s.symbol[i]) || cmplx.IsInf(s.symbol[i]) {
			return nil, fmt.Errorf("the linear term is %v at the wave vector (%.4g, %.4g)", s.symbol[i], g.Kx[i], g.Ky[i])
		}
	}
	s.term = p.Nonlinear(g)
	s.term(s.nu, s.u, t)
	return s, nil
}

// try computes s.next, a step of h after t, and returns an estimate of the norm of its error.
func (s *stepper) try(t, h float64) float64 {
	if math.Abs(h-s.h) > 1e-10*h {
		s.h = h
		for i, l := range s.symbol {
			s.weights[i] = newWeights(l, h)
		}
	}
	n := len(s.weights)
	u, a, b, next := s.u.V[:n], s.a.V[:n], s.b.V[:n], s.next.V[:n]
	nu, nA, nB, nThird, nNext := s.nu.V[:n], s.nA.V[:n], s.nB.V[:n], s.nThird.V[:n], s.nNext.V[:n]
	for i := range n {
		w := &s.weights[i]
		b[i] = w.eHalf * u[i]
		a[i] = b[i] + w.q*nu[i]
	}
	s.term(s.nA, s.a, t+h/2)
	for i := range n {
		b[i] += s.weights[i].q * nA[i]
	}
	s.term(s.nB, s.b, t+h/2)
	for i := range n {
		w := &s.weights[i]
		a[i] = w.eHalf*a[i] + w.q*(nB[i]+nB[i]-nu[i])
	}
	s.term(s.nThird, s.a, t+h)
	for i := range n {
		w := &s.weights[i]
		next[i] = w.e*u[i] + w.f1*nu[i] + w.f2*(nA[i]+nB[i]) + w.f3*nThird[i]
	}
	s.next.keepReal()
	s.term(s.nNext, s.next, t+h)

	// Putting nNext in place of nThird gives a third-order scheme, and the gap to it costs nothing.
	// That gap is blind to a forcing that varies quickly in time, so add the error of Simpson's rule
	// for a harmonic term of this size and curvature.
	var gap, curvature, size float64
	for i := range n {
		f := squared(s.weights[i].f3)
		gap += f * squared(nNext[i]-nThird[i])
		curvature += f * squared(nu[i]-nA[i]-nB[i]+nNext[i])
		size += f * max(squared(nu[i]), squared(nB[i]), squared(nNext[i]))
	}
	if size == 0 {
		return math.Sqrt(gap)
	}
	return math.Sqrt(gap) + curvature/math.Sqrt(size)/30
}

// accept makes the step that was last tried the solution.
func (s *stepper) accept() { s.u, s.nu, s.next, s.nNext = s.next, s.nNext, s.u, s.nu }

func newWeights(symbol complex128, h float64) weights {
	e, p1, p2, p3 := phi(scaled(h, symbol))
	eHalf, q, _, _ := phi(scaled(h/2, symbol))
	return weights{e, eHalf, scaled(h/2, q), scaled(h, p1-3*p2+4*p3), scaled(2*h, p2-2*p3), scaled(h, 4*p3-p2)}
}

// phi returns exp(z) and φ₁ to φ₃, where φₖ(z) = Σ zʲ/(j+k)!.
func phi(z complex128) (e, p1, p2, p3 complex128) {
	if r := squared(z); r > 0.04 {
		inverse := scaled(1/r, cmplx.Conj(z))
		e = cmplx.Exp(z)
		p1 = (e - 1) * inverse
		p2 = (p1 - 1) * inverse
		return e, p1, p2, (p2 - 0.5) * inverse
	}
	for _, c := range [...]complex128{1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6} {
		p3 = p3*z + c // The formulas above cancel near 0, so sum the series.
	}
	p2 = 0.5 + z*p3
	p1 = 1 + z*p2
	return 1 + z*p1, p1, p2, p3
}
