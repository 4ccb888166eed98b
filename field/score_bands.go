package field

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
)

// ScoreBands splits the RMSE of [Score] by spatial wavenumber. Band 0 is below the first edge, band 1
// from there to below the second, and so on; the last has the rest. Their squares add up to the RMSE's.
//
// A wavenumber counts waves across the grid, whose points are taken to be evenly spaced. With several
// space axes it is the length of the wave vector. An error that differs at the two ends of an axis, or
// is cut off by NaN in the truth, spreads into the higher bands.
func ScoreBands(estimate, truth *Field, edges ...float64) ([]float64, error) {
	whole, err := Score(estimate, truth)
	if err != nil {
		return nil, err
	}
	if len(truth.Grid) < 2 {
		return nil, errors.New("field: the grid has no space axis, so there are no wavenumbers; use Score")
	}
	for i, edge := range edges {
		if !(edge > 0) || i > 0 && edge <= edges[i-1] {
			return nil, fmt.Errorf("field: the edges of the bands are %v, want increasing wavenumbers above 0, such as 4 and 12", edges)
		}
	}
	bands := make([]float64, len(edges)+1)
	if whole.Max == 0 {
		return bands, nil
	}
	space, channels := truth.Grid[1:], truth.NumChannels()
	band, transform := bandOfModes(space.Shape(), edges), newTransform(space.Shape())
	frame := make([]complex128, space.Len())
	for start := 0; start < len(truth.Values); start += len(frame) * channels {
		for c := range channels {
			for j := range frame {
				frame[j] = 0
				if i := start + j*channels + c; !math.IsNaN(truth.Values[i]) {
					frame[j] = complex((estimate.Values[i]-truth.Values[i])/whole.Max, 0) // So that no square overflows.
				}
			}
			transform(frame)
			for j, z := range frame {
				bands[band[j]] += real(z)*real(z) + imag(z)*imag(z)
			}
		}
	}
	for k, power := range bands {
		bands[k] = whole.Max * math.Sqrt(power/float64(len(frame))/float64(whole.Count))
	}
	return bands, nil
}

// bandOfModes returns the band of each Fourier coefficient of an array of this shape.
func bandOfModes(shape []int, edges []float64) []int {
	squares := []int{0}
	for _, n := range shape {
		var longer []int
		for _, square := range squares {
			for i := range n {
				k := min(i, n-i)
				longer = append(longer, square+k*k)
			}
		}
		squares = longer
	}
	band := make([]int, len(squares))
	for j, square := range squares {
		for band[j] < len(edges) && math.Sqrt(float64(square)) >= edges[band[j]] {
			band[j]++
		}
	}
	return band
}

// newTransform returns a function that replaces an array of this shape by its unscaled Fourier coefficients.
func newTransform(shape []int) func([]complex128) {
	ffts, buffer := make([]*fourier.CmplxFFT, len(shape)), make([]complex128, slices.Max(shape))
	for k, n := range shape {
		ffts[k] = fourier.NewCmplxFFT(n)
	}
	return func(values []complex128) {
		stride := len(values)
		for k, n := range shape {
			stride /= n
			line := buffer[:n]
			for l := range len(values) / n {
				first := l/stride*stride*n + l%stride
				for i := range line {
					line[i] = values[first+i*stride]
				}
				for i, z := range ffts[k].Coefficients(line, line) {
					values[first+i*stride] = z
				}
			}
		}
	}
}
