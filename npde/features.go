package npde

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/goursat-lab/goursat/internal/nn"
)

// features returns how many principal components describe a window: the encoder's input.
func (n network) features() int { return max(96, n.Latent) }

// windowFeatures returns the leading principal components of every window, per trajectory and with
// shape [windows, features]. Component k is scaled by (λ_k λ_max)^−¼, halfway to whitening, which lifts
// the fine ones without drowning the coarse.
func (s *samples) windowFeatures(ctx context.Context) ([][]float32, error) {
	const mostWindows = 4096 // Are enough to find the components.
	var rows []float64
	var size int
	for i := 0; i < len(s.values); i += 1 + len(s.values)*s.windows/mostWindows {
		pooled, err := s.pool(i)
		if err != nil {
			return nil, err
		}
		rows, size = append(rows, pooled.RawMatrix().Data...), pooled.RawMatrix().Cols
	}
	// Standardised data is near enough to centred.
	var moments mat.SymDense
	moments.SymOuterK(float64(size)/float64(len(rows)), mat.NewDense(len(rows)/size, size, rows).T())
	var eigen mat.EigenSym
	if !eigen.Factorize(&moments, true) {
		return nil, errors.New("the principal components of the windows did not converge; check the data for extreme outliers")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	variances, basis := eigen.RawValues(), mat.NewDense(size, s.features(), nil) // Ascending.
	for k := range min(size, s.features()) {
		if variance, most := variances[size-1-k], variances[size-1]; variance > 1e-10*most {
			column := mat.Col(nil, size-1-k, &vectors)
			floats.Scale(math.Pow(variance*most, -0.25), column)
			basis.SetCol(k, column)
		}
	}

	features := make([][]float32, len(s.values))
	for i := range features {
		pooled, err := s.pool(i)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		var projected mat.Dense
		projected.Mul(pooled, basis)
		features[i] = nn.Convert[float32](projected.RawMatrix().Data)
	}
	return features, nil
}

// pool returns a trajectory's windows [windows, size], averaged into at most 9 × 64 bins with their
// gaps filled, so that the principal components cost the same at any resolution.
func (s *samples) pool(trajectory int) (*mat.Dense, error) {
	windows, err := s.plan.Cut(nn.Convert[float64](s.values[trajectory]))
	if err != nil {
		return nil, err
	}
	positions := len(s.grid[1].Coords)
	times, places := min(s.frames, 9), min(positions, max(64/s.channels, 4))
	pooled := mat.NewDense(len(windows), s.channels*times*places, nil)
	for b, window := range windows {
		bins, counts := pooled.RawRowView(b), make([]float64, s.channels*times*places)
		for i := range s.frames {
			for j := range positions {
				for c, v := range window[(i*positions+j)*s.channels:][:s.channels] {
					if bin := (c*times+i*times/s.frames)*places + j*places/positions; !math.IsNaN(v) {
						bins[bin] += v
						counts[bin]++
					}
				}
			}
		}
		floats.Div(bins, counts) // 0/0 marks an empty bin.
		for c := range s.channels {
			fillGaps(bins[c*times*places:][:times*places], places)
		}
	}
	return pooled, nil
}

// fillGaps grows the known values of a [rows, columns] array into its NaNs, a ring at a time. If
// nothing is known it leaves the mean of standardised data, 0.
func fillGaps(values []float64, columns int) {
	for floats.HasNaN(values) {
		before, grew := append([]float64(nil), values...), false
		for i, v := range before {
			if !math.IsNaN(v) {
				continue
			}
			known := make([]float64, 0, 4)
			for _, j := range [4]int{i - columns, i + columns, i - min(1, i%columns), i + min(1, columns-1-i%columns)} {
				if j >= 0 && j < len(before) && !math.IsNaN(before[j]) {
					known = append(known, before[j])
				}
			}
			if len(known) > 0 {
				values[i], grew = stat.Mean(known, nil), true
			}
		}
		if !grew {
			clear(values)
		}
	}
}
