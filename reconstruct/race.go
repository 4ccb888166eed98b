package reconstruct

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/npde"
)

// gain is the share of the others' error that a costly method has to save.
const gain = 0.1

// race scores a costly method fold by fold, and retires it once it is plain that the others do not need it.
func (v *validation) race(ctx context.Context, t *trial) error {
	verdicts := v.judge(ctx)
	ctx = progress.WithoutWarnings(ctx)
	if fit, ok := t.Reconstructor.(npde.Fit); ok && verdicts != nil {
		if v.rehearse(ctx, t, fit, verdicts); t.err != nil || t.retired {
			return fatal(ctx, t.err)
		}
	}
	t.residuals, t.sd = []float64{}, nil
	for _, fold := range v.Held {
		if t.err = v.scoreFold(ctx, t, fold); t.err != nil {
			return fatal(ctx, t.err)
		}
		if t.retired = verdicts != nil && !slices.ContainsFunc(verdicts, t.helps); t.retired {
			break
		}
	}
	return nil
}

// rehearse trains on a part of the record for a 64th of the steps, then a 16th, then a quarter. A training's gains
// dwindle, so it retires the method once as great a gain again would still leave it behind the others.
func (v *validation) rehearse(ctx context.Context, t *trial, fit npde.Fit, verdicts []verdict) {
	const (
		leastSteps = 10   // Fewer say nothing.
		unreached  = 1e-3 // Of the spread: an error that no training comes near.
	)
	part, held, slots := v.excerpt()
	var before *trial
	for _, divisor := range []int{64, 16, 4} {
		short := fit
		if short.Steps /= divisor; short.Steps < leastSteps {
			continue
		}
		var misses []float64
		if misses, _, t.err = holdOut(ctx, short, nil, part, held); t.err != nil {
			return
		}
		now := &trial{residuals: slices.Repeat([]float64{math.NaN()}, len(v.Held[0]))}
		for k, slot := range slots {
			now.residuals[slot] = v.units[part.Points[held[k]].Channel].measure(misses[k])
		}
		t.retired = !slices.ContainsFunc(verdicts, func(others verdict) bool {
			own, theirs := others.beside(now)
			if before == nil {
				return len(own) == 0 || rms(theirs) > unreached
			}
			earlier, _ := others.beside(before)
			return now.helps(others) || len(own) > 0 && rms(own)*rms(own) < (1-gain)*rms(theirs)*rms(earlier)
		})
		if before = now; t.retired {
			t.residuals, t.steps = now.residuals, short.Steps
			return
		}
	}
}

// excerpt returns the readings of a stretch of time, which bounds the cost of a step of training. held are those
// of them that are in the first fold, and slots their places in that.
func (v *validation) excerpt() (part field.Readings, held, slots []int) {
	const frames, readings = 64, 500 // The least on each side of a held-out reading.
	part, fold := v.readings, v.Held[0]
	times := make([]float64, len(part.Points))
	for i, p := range part.Points {
		times[i] = p.At[0]
	}
	middle := times[fold[len(fold)/2]]
	from, to := middle, middle
	widen := func(count int) {
		i, _ := slices.BinarySearch(times, middle)
		first := max(min(i-count, len(times)-1-2*count), 0)
		from, to = min(from, times[first]), max(to, times[min(first+2*count, len(times)-1)])
	}
	slices.Sort(times)
	widen(readings)
	times = slices.Compact(times)
	widen(frames)

	places := make(map[int]int)
	part.Points = nil
	for i, p := range v.readings.Points {
		if p.At[0] >= from && p.At[0] <= to {
			places[i], part.Points = len(part.Points), append(part.Points, p)
		}
	}
	for slot, i := range fold {
		if place, ok := places[i]; ok {
			held, slots = append(held, place), append(slots, slot)
		}
	}
	if part.Grid != nil {
		part.Grid = slices.Clone(part.Grid)
		part.Grid[0].Coords = slices.DeleteFunc(times, func(t float64) bool { return t < from || t > to })
	}
	return part, held, slots
}

// helps reports whether a blend of t with the others saves enough of their error, on the readings that t has had.
func (t *trial) helps(others verdict) bool {
	own, theirs := others.beside(t)
	if len(own) == 0 {
		return false
	}
	apart := floats.SubTo(make([]float64, len(own)), own, theirs)
	share := min(max(-floats.Dot(apart, theirs)/(floats.Dot(apart, apart)+tiny*tiny), 0), 1)
	return rms(floats.AddScaledTo(apart, theirs, share, apart)) < (1-gain)*rms(theirs)
}

func (t *trial) whyRetired(readings int) string {
	if t.steps > 0 {
		return fmt.Sprintf("after %d steps of training, which left it too far behind on %d readings", t.steps, readings)
	}
	return fmt.Sprintf("after %d readings, since it added too little", readings)
}
