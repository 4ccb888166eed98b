package spectral

import "math/cmplx"

// A Spectrum holds the Fourier coefficients of a real function, up to mode K on each axis. Those
// with a negative last mode are left out, since they are conjugates of the others.
type Spectrum struct {
	Axes, K int
	// V has mode x of one axis at V[x], and mode (x, y) of two at V[y*(2K+1)+x+K].
	V []complex128
}

// NewSpectrum returns the zero function.
func NewSpectrum(axes, k int) Spectrum {
	s := Spectrum{Axes: axes, K: k}
	s.V = make([]complex128, (k+1)*s.width())
	return s
}

// width returns the number of coefficients that share their last mode.
func (s Spectrum) width() int {
	if s.Axes == 1 {
		return 1
	}
	return 2*s.K + 1
}

// mode returns the mode of V[i]. With one axis, y is 0.
func (s Spectrum) mode(i int) (x, y int) {
	if s.Axes == 1 {
		return i, 0
	}
	return i%s.width() - s.K, i / s.width()
}

// ring returns how far mode i is from the constant, on the axis where that is farther.
func (s Spectrum) ring(i int) int {
	x, y := s.mode(i)
	return max(x, -x, y)
}

// AddWave adds Re(a exp(i k·x)), where k is the wave vector of mode (x, y), unless that is beyond K.
func (s Spectrum) AddWave(x, y int, a complex128) {
	half := scaled(0.5, a)
	s.add(x, y, half)
	s.add(-x, -y, cmplx.Conj(half))
}

func (s Spectrum) add(x, y int, c complex128) {
	switch {
	case max(x, -x, y, -y) > s.K:
	case s.Axes == 1 && x >= 0:
		s.V[x] += c
	case s.Axes == 2 && y >= 0:
		s.V[y*s.width()+x+s.K] += c
	}
}

// resized returns a copy that is cut off, or padded with zeros, to mode k.
func (s Spectrum) resized(k int) Spectrum {
	to := NewSpectrum(s.Axes, k)
	shared := min(s.width(), to.width())
	for row := range min(s.K, k) + 1 {
		copy(to.V[row*to.width()+(to.width()-shared)/2:][:shared], s.V[row*s.width()+(s.width()-shared)/2:])
	}
	return to
}

// keepReal restores the symmetry of the modes that are stored with both signs. Rounding breaks it,
// and an unstable equation would grow the imaginary part, which no nonlinear term sees.
func (s Spectrum) keepReal() {
	row := s.V[:s.width()]
	centre := len(row) / 2
	row[centre] = complex(real(row[centre]), 0)
	for x := 1; x <= centre; x++ {
		row[centre-x] = cmplx.Conj(row[centre+x])
	}
}

func scaled(f float64, c complex128) complex128 { return complex(f*real(c), f*imag(c)) }

func squared(c complex128) float64 { return real(c)*real(c) + imag(c)*imag(c) }
