package npde

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// units map one channel's values to the standardised ones that the network sees.
type units struct {
	Mean, Scale float64
}

// unitsOf standardises values, which must not be empty. Constant ones get a scale near zero, so that
// the constant is what comes back.
func unitsOf(values []float64) units {
	var size float64
	for _, v := range values {
		size = max(size, math.Abs(v))
	}
	if size == 0 {
		return units{0, 1e-9}
	}
	scaled := make([]float64, len(values)) // Squares of the raw values may overflow.
	for i, v := range values {
		scaled[i] = v / size
	}
	mean, sd := stat.PopMeanStdDev(scaled, nil)
	return units{mean * size, max(sd, 1e-12) * size}
}

func (u units) standardise(v float64) float32 { return float32((v - u.Mean) / u.Scale) }

func (u units) restore(v float32) float64 { return u.Mean + u.Scale*float64(v) }
