package reconstruct

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/units"
)

// rms returns the root mean square, without overflow. That of nothing is NaN.
func rms(values []float64) float64 { return floats.Norm(values, 2) / math.Sqrt(float64(len(values))) }

// quantile returns the value that a new one would stay at or below with probability p, or else the largest.
func quantile(values []float64, p float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	rank := min(max(p*float64(len(sorted)+1)-1, 0), float64(len(sorted)-1))
	below := sorted[int(rank)]
	return below + (rank-math.Floor(rank))*(sorted[int(math.Ceil(rank))]-below)
}

func sizes(values []float64) []float64 {
	abs := make([]float64, len(values))
	for i, v := range values {
		abs[i] = math.Abs(v)
	}
	return abs
}

// spreads returns the standard deviation of each channel's readings. It is never quite 0.
func spreads(r field.Readings) []float64 {
	tallies := make([]units.Tally, r.NumChannels())
	for _, p := range r.Points {
		tallies[p.Channel].Add(p.Value)
	}
	all := slices.Repeat([]float64{1}, len(tallies))
	for c := range all {
		if u, err := units.Of(tallies[c : c+1]); err == nil {
			all[c] = u[0].Scale
		}
	}
	return all
}
