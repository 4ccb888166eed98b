package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/runs"
)

// A Measure is one of the numbers that a [Benchmark] takes. Errors are pooled over the points of all trajectories,
// and over the channels in their own units, so give channels of like size.
type Measure string

// The measures. A normalised RMSE is over the root mean square of the truth at the same points, so that
// an answer of zero scores 1. The bands are those of [field.ScoreBands], with edges at 4 and 12 waves.
const (
	RMSE               Measure = "RMSE"
	NRMSE              Measure = "nRMSE"
	MaxError           Measure = "max"
	UnobservedRMSE     Measure = "unobserved RMSE"
	UnobservedNRMSE    Measure = "unobserved nRMSE"
	UnobservedMaxError Measure = "unobserved max"
	OutageRMSE         Measure = "outage RMSE" // Within a block of missing time.
	LowBand            Measure = "low band"
	MidBand            Measure = "mid band"
	HighBand           Measure = "high band"
	TrainingSeconds    Measure = "training seconds"
	InferenceSeconds   Measure = "inference seconds" // For one trajectory.
)

var (
	allMeasures = []Measure{RMSE, NRMSE, MaxError, UnobservedRMSE, UnobservedNRMSE, UnobservedMaxError, OutageRMSE,
		LowBand, MidBand, HighBand, TrainingSeconds, InferenceSeconds}
	bandEdges = []float64{4, 12}
)

// A pooling is how a metric combines trajectories.
type pooling int

const (
	plainMean pooling = iota // The sum over the weight.
	rootMean                 // The root of that.
	largest
)

// A term is one trajectory's part in a metric. With no weight and no sum, it has none.
type term struct {
	name        string
	sum, weight float64
	pooling     pooling
}

func (t term) plus(u term) term {
	if u.pooling == largest {
		return term{u.name, max(t.sum, u.sum), t.weight + u.weight, largest}
	}
	return term{u.name, t.sum + u.sum, t.weight + u.weight, u.pooling}
}

func (t term) value() float64 {
	switch {
	case t.weight == 0:
		return math.NaN()
	case t.pooling == largest:
		return t.sum
	case t.pooling == rootMean:
		return math.Sqrt(t.sum / t.weight)
	}
	return t.sum / t.weight
}

// pool returns the metrics in order of first appearance.
func pool(terms []term) (metrics []runs.Metric) {
	var sums []term
	for _, t := range terms {
		k := slices.IndexFunc(sums, func(s term) bool { return s.name == t.name })
		if k < 0 {
			k, sums = len(sums), append(sums, term{})
		}
		sums[k] = sums[k].plus(t)
	}
	for _, s := range sums {
		metrics = append(metrics, runs.Metric{Name: s.name, Value: s.value()})
	}
	return metrics
}

// A tally holds the errors at some points of one trajectory.
type tally struct {
	Count         int
	Misses, Truth float64 // Sums of squares.
	Max           float64
}

// tallyOf covers the points where the truth is not NaN, of which there may be none.
func tallyOf(estimate, truth *field.Field) (t tally, err error) {
	for _, v := range truth.Values {
		if !math.IsNaN(v) {
			t.Count, t.Truth = t.Count+1, t.Truth+v*v
		}
	}
	if t.Count == 0 {
		return t, nil
	}
	e, err := field.Score(estimate, truth)
	t.Misses, t.Max = e.RMSE*e.RMSE*float64(e.Count), e.Max
	return t, err
}

func (t tally) rmse(name string) term { return term{name, t.Misses, float64(t.Count), rootMean} }

// A trial holds the measures of one attempt.
type trial struct {
	All, Unobserved tally
	Outage          tally     `json:",omitzero"`
	Bands           []float64 `json:",omitempty"`
	Seconds         float64
}

func (a attempt) measure(truth *field.Field, d Damage) (*trial, error) {
	t := &trial{Seconds: a.seconds}
	var err error
	if t.All, err = tallyOf(a.estimate, truth); err != nil {
		return nil, err
	}
	if t.All.Max > math.MaxFloat32 {
		return nil, fmt.Errorf("the estimate is off by %.3g, so the method has diverged", t.All.Max)
	}
	if t.Unobserved, err = tallyOf(a.estimate, a.hidden); err != nil {
		return nil, err
	}
	lost := *truth
	lost.Values = slices.Clone(truth.Values)
	times := truth.Grid[0].Coords
	for i := range lost.Values {
		if !d.loses(times[i/(len(lost.Values)/len(times)):]) {
			lost.Values[i] = math.NaN()
		}
	}
	if t.Outage, err = tallyOf(a.estimate, &lost); err == nil && len(truth.Grid) > 1 {
		t.Bands, err = field.ScoreBands(a.estimate, truth, bandEdges...)
	}
	return t, err
}

// term returns the trial's part in any measure but the training time.
func (t *trial) term(m Measure) term {
	name, of := string(m), t.All
	switch m {
	case UnobservedRMSE, UnobservedNRMSE, UnobservedMaxError:
		of = t.Unobserved
	case OutageRMSE:
		of = t.Outage
	}
	switch m {
	case RMSE, UnobservedRMSE, OutageRMSE:
		return of.rmse(name)
	case NRMSE, UnobservedNRMSE:
		return term{name, of.Misses, of.Truth, rootMean}
	case MaxError, UnobservedMaxError:
		return term{name, of.Max, float64(of.Count), largest}
	case InferenceSeconds:
		return term{name, t.Seconds, 1, plainMean}
	}
	if k := slices.Index([]Measure{LowBand, MidBand, HighBand}, m); k >= 0 && k < len(t.Bands) {
		return term{name, t.Bands[k] * t.Bands[k] * float64(of.Count), float64(of.Count), rootMean}
	}
	return term{name: name}
}
