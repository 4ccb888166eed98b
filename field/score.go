package field

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Errors measures how far an estimate is from the truth, in the field's units.
type Errors struct {
	RMSE     float64 // The root of the mean squared error.
	Relative float64 // RMSE over the root mean square of the truth; +Inf if only the truth is all zero.
	Max      float64 // The largest absolute error.
	Count    int     // The number of values compared.
}

// Score compares an estimate with the truth wherever the truth is not NaN.
func Score(estimate, truth *Field) (Errors, error) {
	if err := errors.Join(estimate.Validate(), truth.Validate()); err != nil {
		return Errors{}, err
	}
	if err := estimate.Grid.matches(truth.Grid); err != nil {
		return Errors{}, fmt.Errorf("field: the estimate and the truth are on different grids (%w); evaluate the estimate on the truth's", err)
	}
	if estimate.NumChannels() != truth.NumChannels() {
		return Errors{}, fmt.Errorf("field: the estimate has %d channel(s) and the truth %d, want the same", estimate.NumChannels(), truth.NumChannels())
	}
	var e Errors
	var gap, norm float64 // Euclidean norms; sums of squares could overflow or vanish.
	for i, want := range truth.Values {
		if math.IsNaN(want) {
			continue
		}
		d := math.Abs(estimate.Values[i] - want)
		if math.IsNaN(d) {
			return Errors{}, fmt.Errorf("field: the estimate is NaN at %v, where the truth is known; fill it, or set the truth to NaN there",
				truth.Grid.Point(i/truth.NumChannels()))
		}
		gap, norm = math.Hypot(gap, d), math.Hypot(norm, want)
		e.Max = max(e.Max, d)
		e.Count++
	}
	if e.Count == 0 {
		return Errors{}, errors.New("field: nothing to score: every value of the truth is NaN")
	}
	e.RMSE = gap / math.Sqrt(float64(e.Count))
	if gap > 0 {
		e.Relative = gap / norm
	}
	return e, nil
}

// Without returns a copy of f that is NaN at the grid point nearest each reading. Score against it
// to measure the error on unobserved points alone.
func (f *Field) Without(r Readings) (*Field, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	if r.NumChannels() != f.NumChannels() {
		return nil, fmt.Errorf("field: the readings have %d channel(s) and the field %d, want the same", r.NumChannels(), f.NumChannels())
	}
	seen, err := r.On(f.Grid)
	if err != nil {
		return nil, err
	}
	rest := *f
	rest.Values = slices.Clone(f.Values)
	for i, v := range seen.Values {
		if !math.IsNaN(v) {
			rest.Values[i] = math.NaN()
		}
	}
	return &rest, nil
}
