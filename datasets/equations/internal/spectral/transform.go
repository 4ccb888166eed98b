package spectral

import (
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Transform converts between a spectrum and values at N evenly spaced points on each axis, the
// last axis fastest. It is not safe for concurrent use.
type Transform struct {
	Axes, N int

	last    *fourier.FFT
	first   *fourier.CmplxFFT // Nil with one axis.
	line    []complex128      // The N/2+1 modes of the last axis, at one point of the first.
	columns []complex128      // Shape [N/2+1, N]: by mode of the last axis, along the first.
}

// NewTransform returns a transform for n ≥ 2 points on each of one or two axes.
func NewTransform(axes, n int) *Transform {
	t := &Transform{Axes: axes, N: n, last: fourier.NewFFT(n), line: make([]complex128, n/2+1)}
	if axes == 2 {
		t.first, t.columns = fourier.NewCmplxFFT(n), make([]complex128, len(t.line)*n)
	}
	return t
}

// NewValues returns room for a value at every point.
func (t *Transform) NewValues() []float64 {
	if t.Axes == 1 {
		return make([]float64, t.N)
	}
	return make([]float64, t.N*t.N)
}

// Forward sets s, whose K is below N/2, to the spectrum of u.
func (t *Transform) Forward(s Spectrum, u []float64) {
	n, k, norm := t.N, s.K, 1/float64(len(u))
	if t.Axes == 1 {
		for m, c := range t.last.Coefficients(t.line, u)[:k+1] {
			s.V[m] = scaled(norm, c)
		}
		return
	}
	for x := range n {
		for y, c := range t.last.Coefficients(t.line, u[x*n:][:n])[:k+1] {
			t.columns[y*n+x] = scaled(norm, c)
		}
	}
	for y := range k + 1 {
		column, row := t.columns[y*n:][:n], s.V[y*s.width():][:s.width()]
		t.first.Coefficients(column, column)
		copy(row, column[n-k:])
		copy(row[k:], column)
	}
}

// Inverse sets u to the values of s at the points. They are exact for any K: a mode that the
// points cannot tell from a lower one is added to it.
func (t *Transform) Inverse(u []float64, s Spectrum) {
	n := t.N
	clear(t.line)
	if t.Axes == 1 {
		fold(t.line, s, n)
		t.last.Sequence(u, t.line)
		return
	}
	used := min(s.K+1, len(t.line))
	clear(t.columns[:used*n])
	fold(t.columns, s, n)
	for y := range used {
		column := t.columns[y*n:][:n]
		t.first.Sequence(column, column)
	}
	for x := range n {
		for y := range t.line[:used] {
			t.line[y] = t.columns[y*n+x]
		}
		t.last.Sequence(u[x*n:][:n], t.line)
	}
}

// fold adds the modes of s modulo n to zeros, of shape [n/2+1] or [n/2+1, n].
func fold(zeros []complex128, s Spectrum, n int) {
	if s.Axes == 1 && 2*s.K < n {
		copy(zeros, s.V)
		return
	}
	width, height := s.width(), len(zeros)/(n/2+1)
	first := (height - width/2%height) % height // Where a row's lowest mode goes.
	for m := range s.K + 1 {
		row := s.V[m*width:][:width]
		if to := m % n; to <= n/2 {
			column, j := zeros[to*height:][:height], first
			for _, c := range row {
				column[j] += c
				if j++; j == height {
					j = 0
				}
			}
		}
		if to := (n - m%n) % n; m > 0 && to <= n/2 {
			for j := range row {
				zeros[to*height+(first+j)%height] += cmplx.Conj(row[width-1-j])
			}
		}
	}
}
