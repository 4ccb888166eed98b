package gp

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
)

const mostInnovations = 20_000

// Innovations returns, for up to 20,000 of the data, what the neighbours do not foretell of each column of values, in
// standard deviations. Least squares on those is generalised least squares under m. A column has a value for each datum.
func (m Model) Innovations(ctx context.Context, data []Datum, columns [][]float64) [][]float64 {
	f := newFitter(ctx, data, m.Terms[0].Ring)
	targets, all := f.targets(m, mostInnovations), make([][]float64, len(columns))
	for j, weights := range f.innovations(m, targets) {
		for k, column := range columns {
			e := weights[len(weights)-1] * column[targets[j].index]
			for n, i := range targets[j].neighbors {
				e += weights[n] * column[i]
			}
			all[k] = append(all[k], e)
		}
	}
	return all
}

// innovations returns for each target the weights of its neighbours, and then its own, in its standardised error.
func (f *fitter) innovations(m Model, targets []target) [][]float64 {
	all := make([][]float64, len(targets))
	parallel.For((len(targets)+chunk-1)/chunk, func() func(int) {
		l := newLocal(m)
		return func(job int) {
			for j := job * chunk; j < min((job+1)*chunk, len(targets)); j++ {
				l.loadTarget(f.data, targets[j])
				weights, variance := l.last(nil)
				all[j] = append(weights, -1)
				floats.Scale(-1/math.Sqrt(variance), all[j])
			}
		}
	})
	return all
}

// Unsmoothed returns m with its nugget taken for detail that fades halfway to the next reading, so that its mean passes
// through the data.
func (m Model) Unsmoothed(data []Datum) Model { return m.withDetail(data, 0.5, 1-1e-6) }

// withDetail returns m with a share of its nugget taken for detail that fades over so many spacings of the data.
func (m Model) withDetail(data []Datum, spacings, share float64) Model {
	detail := m.main()
	detail.Order = 0
	spacing := math.Sqrt(medianRadius2(newIndex(detail.metric(), data), data, 2, false))
	for k := range detail.Length {
		detail.Length[k] *= max(spacing, 1e-9) * spacings
	}
	return m.everywhere(func(m Model) Model {
		detail.Variance, m.Nugget = share*m.Nugget, (1-share)*m.Nugget
		return m.with(detail)
	})
}
