package staggered

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A poisson inverts the five-point Laplacian on n × n cells of width 1, with no gradient at the
// walls. Cosines are its eigenvectors.
type poisson struct {
	n           int
	fft         *fourier.QuarterWaveFFT
	eigenvalues []float64 // Along one axis.
}

func newPoisson(n int) *poisson {
	p := &poisson{n, fourier.NewQuarterWaveFFT(n), make([]float64, n)}
	for m := range n {
		p.eigenvalues[m] = 2*math.Cos(math.Pi*float64(m)/float64(n)) - 2
	}
	return p
}

// solve replaces f by the solution of ∇²p = f - mean(f) whose mean is zero.
func (p *poisson) solve(f []float64) {
	// In gonum's naming, CosSequence is the DCT-II and CosCoefficients the DCT-III. The pair
	// multiplies by 4n.
	p.alongBothAxes(f, p.fft.CosSequence)
	gain := float64(16 * p.n * p.n)
	for i := 1; i < len(f); i++ {
		f[i] /= gain * (p.eigenvalues[i/p.n] + p.eigenvalues[i%p.n])
	}
	f[0] = 0
	p.alongBothAxes(f, p.fft.CosCoefficients)
}

func (p *poisson) alongBothAxes(f []float64, transform func(dst, src []float64) []float64) {
	n := p.n
	for range 2 {
		for i := range n {
			transform(f[i*n:][:n], f[i*n:][:n])
		}
		for i := range n {
			for j := range i {
				f[i*n+j], f[j*n+i] = f[j*n+i], f[i*n+j]
			}
		}
	}
}
