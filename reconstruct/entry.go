package reconstruct

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
)

// An entry is one method's part in a contest.
type entry struct {
	Method
	err     error                 // Why it dropped out.
	retired *Row                  // Its result, if it lost an early round.
	fit     *field.Reconstruction // To all readings; nil until it is needed.
	own     []int                 // The fit's number for each reading, if it saw some that were dropped since.

	// Of each held-out reading: the prediction less the value, and the method's standard deviation of
	// that, which is nil if it has none.
	miss, sd []float64
	fitted   []float64 // A trained model's misses of the same readings when it does see them.
	scored   struct {  // What those two came from.
		fit   *field.Reconstruction
		folds [][]int
	}

	// The fit's values and standard deviations at the layout's gaps, [gaps, channels]. Either may be nil.
	gapValues, gapSD []float64
}

// slow reports whether a method learns from scratch, and so is worth fitting only where it must be.
func (e *entry) slow() bool {
	switch e.Reconstructor.(type) {
	case npde.Fit, *npde.Fit:
		return true
	}
	return false
}

// trained reports whether a method is a trained model, or wraps one.
func (e *entry) trained() bool {
	_, ok := e.Reconstructor.(interface{ Config() npde.Config })
	return ok
}

func (e *entry) reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	fit, err := e.Reconstruct(ctx, r)
	if err == nil && fit == nil {
		err = errors.New("it returned neither a reconstruction nor an error")
	}
	return fit, err
}

// ready fits all readings unless that is done, and reports whether the method is still in.
func (e *entry) ready(ctx context.Context, r field.Readings) bool {
	if e.fit == nil && e.err == nil {
		e.fit, e.err = e.reconstruct(ctx, r)
	}
	return e.err == nil
}

// score predicts the readings of each fold from all others.
func (e *entry) score(ctx context.Context, r field.Readings, folds [][]int) {
	if e.fit != nil && e.fit == e.scored.fit && slices.EqualFunc(folds, e.scored.folds, slices.Equal) {
		return
	}
	e.miss, e.sd, e.fitted = nil, nil, nil
	defer func() { e.scored.fit, e.scored.folds = e.fit, slices.Clone(folds) }()
	if e.err != nil || !e.slow() && !e.ready(ctx, r) {
		return
	}
	for _, fold := range folds {
		miss, sd, err := e.predict(ctx, r, fold)
		if e.err = err; err != nil {
			return
		}
		e.miss, e.sd = append(e.miss, miss...), append(e.sd, sd...)
	}
	if len(e.sd) != len(e.miss) || e.fit == nil || e.fit.Posterior.SD == nil {
		e.sd = nil
	}
	if held := pick(r.Points, slices.Concat(folds...)); e.trained() && len(held) > 0 {
		e.fitted, e.err = atReadings(e.fit.At, held, r.NumChannels())
		for k := range e.fitted {
			e.fitted[k] -= held[k].Value
		}
	}
}

// predict returns the misses at the held readings and, if the method has them, their standard deviations.
func (e *entry) predict(ctx context.Context, r field.Readings, held []int) (miss, sd []float64, err error) {
	var values []float64
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case e.fit == nil || e.fit.Posterior.HoldOut == nil:
		values, sd, err = e.refit(ctx, r, held)
	case e.own != nil:
		values, sd, err = e.fit.Posterior.HoldOut(pick(e.own, held))
	default:
		values, sd, err = e.fit.Posterior.HoldOut(held)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(values) != len(held) || slices.ContainsFunc(values, notFinite) {
		return nil, nil, fmt.Errorf("it did not predict a finite number for each of %d held-out readings", len(held))
	}
	miss = make([]float64, len(held))
	for k, i := range held {
		miss[k] = values[k] - r.Points[i].Value
	}
	if len(sd) != len(held) || slices.ContainsFunc(sd, notFinite) {
		sd = nil
	}
	return miss, sd, nil
}

// refit does the work of a method's HoldOut with a new fit.
func (e *entry) refit(ctx context.Context, r field.Readings, held []int) (values, sd []float64, err error) {
	rest, points := without(r, held), pick(r.Points, held)
	if rest.Grid == nil { // Or the method's domain would shrink with the readings.
		rest.Grid = boxAround(r.Points)
	}
	fit, err := e.reconstruct(ctx, rest)
	if err != nil {
		return nil, nil, err
	}
	if values, err = atReadings(fit.At, points, r.NumChannels()); err != nil || fit.Posterior.SD == nil {
		return values, nil, err
	}
	if sd, err = atReadings(fit.SDAt, points, r.NumChannels()); err != nil {
		return nil, nil, err
	}
	for k, p := range points {
		sd[k] = math.Hypot(sd[k], noiseOf(fit, p))
	}
	return values, sd, nil
}

// atReadings evaluates a fit at each reading's point, in its channel.
func atReadings(evaluate func(...[]float64) ([]float64, error), points []field.Reading, channels int) ([]float64, error) {
	at := make([][]float64, len(points))
	for k, p := range points {
		at[k] = p.At
	}
	all, err := evaluate(at...)
	if err != nil {
		return nil, err
	}
	if len(all) != len(points)*channels {
		return nil, fmt.Errorf("it has %d channel(s) and the readings %d; list all in their Channels", len(all)/len(points), channels)
	}
	some := make([]float64, len(points))
	for k, p := range points {
		some[k] = all[k*channels+p.Channel]
	}
	return some, nil
}

// noiseOf returns the noise that a fit takes a reading to have.
func noiseOf(fit *field.Reconstruction, p field.Reading) float64 {
	if p.Noise == 0 && p.Channel < len(fit.Noise) {
		return fit.Noise[p.Channel]
	}
	return p.Noise
}

// without returns a copy of r that lacks some readings.
func without(r field.Readings, readings []int) field.Readings {
	r.Points = pick(r.Points, others(len(r.Points), readings))
	return r
}

// others returns the numbers below n that are not among some.
func others(n int, some []int) []int {
	out, rest := make([]bool, n), make([]int, 0, n)
	for _, i := range some {
		out[i] = true
	}
	for i := range n {
		if !out[i] {
			rest = append(rest, i)
		}
	}
	return rest
}

func pick[T any](all []T, indices []int) []T {
	some := make([]T, len(indices))
	for k, i := range indices {
		some[k] = all[i]
	}
	return some
}

func notFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }
