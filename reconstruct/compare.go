package reconstruct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/memory"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/reconstruct/internal/limit"
	"github.com/goursat-lab/goursat/reconstruct/internal/region"
)

// Compare runs each method on the readings, and scores it against the truth, which may be nil. The results lie
// on the truth's grid, or else the readings'. A [Method] keeps its name, and the others get theirs from [Registry].
func Compare(ctx context.Context, readings field.Readings, truth *field.Field, methods ...field.Reconstructor) (*field.Comparison, error) {
	job := Job{Readings: readings, Truth: truth}
	if truth != nil {
		job.Grid = truth.Grid
	}
	return job.Run(ctx, methods...)
}

// A Job is [Compare] with all its settings.
type Job struct {
	Readings field.Readings
	// Array, if not nil, holds the readings in place of Readings.Points. With over a million, a method that is
	// [field.Traits].Local takes a run of frames at a time, unless there is a Truth. The comparison then lists no points.
	Array *field.Field
	Grid  field.Grid   // Of the results. Nil means the readings'.
	Truth *field.Field // For scoring only. It may be nil, or on a grid of its own.
	// Region, if not nil, says where the field exists, as in [Auto]. Nothing is estimated or scored elsewhere.
	Region *field.Field
	SkipSD bool // Leaves out the standard deviations, which may take longer than the field.
	// SkipField leaves out each result's Field and SD, unless there is a Truth. [Job.On] then gives them in parts.
	SkipField bool
}

// Run returns a result for each method, in their order.
func (j Job) Run(ctx context.Context, methods ...field.Reconstructor) (*field.Comparison, error) {
	if j.Array != nil {
		if err := j.Array.Validate(); err != nil {
			return nil, fmt.Errorf("reconstruct: Array: %w", err)
		}
		if j.Readings.Grid == nil {
			j.Readings.Grid, j.Readings.Channels = j.Array.Grid, j.Array.Channels
		}
	}
	if j.Grid == nil {
		j.Grid = j.Readings.Grid
	}
	if j.Grid == nil || len(methods) == 0 {
		return nil, errors.New("reconstruct: a comparison needs a method, and a grid: the truth's, the readings' or its own")
	}
	within, err := region.Of(j.Region, len(j.Grid))
	if err != nil {
		return nil, fmt.Errorf("reconstruct: Region: %w", err)
	}
	if i := slices.IndexFunc(methods, isNil); i >= 0 {
		return nil, fmt.Errorf("reconstruct: method %d is nil; check the error of the call that made it", i)
	}
	if err := j.prepare(methods); err != nil {
		return nil, err
	}
	c := &field.Comparison{Readings: j.Readings}
	if j.Truth != nil {
		if err := j.Truth.Validate(); err != nil {
			return nil, err
		}
		if len(j.Truth.Grid) != len(j.Grid) {
			return nil, fmt.Errorf("reconstruct: the truth has %d axes, want %d like the result", len(j.Truth.Grid), len(j.Grid))
		}
		if c.Truth = within.Clip(j.Truth); c.Truth.Known() == 0 {
			return nil, errors.New("reconstruct: the truth has values only where the result stays missing; fill those too, without a Region (--mask none)")
		}
	}
	for _, method := range methods {
		result, err := j.result(ctx, method, within, c.Truth)
		if err != nil && len(methods) > 1 {
			err = fmt.Errorf("%s: %w", result.Name, err)
		}
		if err != nil {
			return nil, err
		}
		c.Results = append(c.Results, result)
	}
	return c, nil
}

// prepare refuses at once what cannot fit in memory, and lists the array's readings unless it goes in pieces.
func (j *Job) prepare(methods []field.Reconstructor) error {
	// The Gaussian process's bytes for a reading stand for those of any method that does not say. Saving copies a result.
	const usualMemory, copies = 800, 3
	count, bytes, perReading, local, remedy := len(j.Readings.Points), 0.0, field.ReadingBytes(len(j.Grid)), true, ""
	for _, m := range methods {
		traits := field.TraitsOf(m)
		perReading, local = perReading+cmp.Or(traits.Memory, usualMemory), local && traits.Local
	}
	if j.Array != nil {
		count, bytes = j.Array.Known(), 8*float64(len(j.Array.Values))
	}
	atOnce, inPieces := count, j.Array != nil && local && j.Truth == nil && count > mostAtOnce
	if inPieces {
		atOnce = newPiecewise(j.Array, pieceReadings).largest()
	} else if count > mostAtOnce {
		remedy = "; linear, cubic and nearest fill an array in pieces if only the field is wanted (--method linear --out FILE)"
	}
	points := j.Grid.Len()
	if j.SkipField = j.SkipField && j.Truth == nil; j.SkipField && len(j.Grid) > 0 {
		points = j.Grid[1:].Len()
	}
	bytes += perReading*float64(atOnce) + 8*float64(copies-1+len(methods))*float64(points)*float64(j.Readings.NumChannels())
	if err := memory.Reserve(bytes); err != nil {
		return fmt.Errorf("reconstruct: %d readings onto a grid of shape %v: %w; take fewer frames at a time, or a coarser grid%s", count, j.Grid.Shape(), err, remedy)
	}
	if local && count > mostAtOnce/2 {
		memory.CollectEarly()
	}
	if j.Array == nil || inPieces {
		return nil
	}
	all, err := j.Array.Readings()
	j.Readings.Points, j.Array = all.Points, nil
	return err
}

func (j Job) result(ctx context.Context, method field.Reconstructor, within *region.Region, truth *field.Field) (r field.Result, err error) {
	r.Name = titleOf(method)
	if j.Array != nil {
		r.Fit, err = newPiecewise(j.Array, pieceReadings).reconstruct(ctx, j.Readings, method)
	} else {
		r.Fit, err = limit.Within(ctx, j.Readings, inRegion(method, j.Region).Reconstruct)
	}
	if err != nil || j.SkipField {
		return r, err
	}
	on := func(g field.Grid) (e field.Estimate, err error) {
		e.Name = r.Name
		if !j.SkipSD && r.Fit.Posterior.SD != nil { // First, since a Gaussian process gets its mean on the way.
			if e.SD, err = EvaluateSD(ctx, r.Fit, g); err != nil {
				return e, err
			}
			e.SD = within.Clip(e.SD)
		}
		if e.Field, err = Evaluate(ctx, r.Fit, g); err == nil {
			e.Field = within.Clip(e.Field)
		}
		return e, err
	}
	if r.Estimate, err = on(j.Grid); err != nil || truth == nil {
		return r, err
	}
	if r.AtTruth = r.Estimate; !j.Grid.Equal(truth.Grid) {
		if r.AtTruth, err = on(truth.Grid); err != nil {
			return r, err
		}
	}
	r.Scores, err = field.ScoreFit(r.AtTruth.Field, r.AtTruth.SD, truth, j.Readings)
	return r, err
}

// On returns a fit's On or SD for any frames of a large grid, with NaN outside the job's region.
func (j Job) On(ctx context.Context, evaluate func(field.Grid) (*field.Field, error)) func(field.Grid) (*field.Field, error) {
	axes := max(len(j.Grid), len(j.Readings.Grid))
	within, regionErr := region.Of(j.Region, axes)
	quiet := progress.With(ctx, func(progress.Update) {})
	return func(g field.Grid) (*field.Field, error) {
		f, err := byFrames(quiet, "", evaluate, g)
		if err = cmp.Or(regionErr, err); err != nil {
			return nil, err
		}
		return within.Clip(f), nil
	}
}

// Samples returns fields that are each as plausible as the truth, on the job's grid and in its region.
func (j Job) Samples(fit *field.Reconstruction, count int, seed uint64) (field.Fields, error) {
	if j.Grid == nil {
		j.Grid = j.Readings.Grid
	}
	within, regionErr := region.Of(j.Region, len(j.Grid))
	samples, err := fit.Samples(j.Grid, count, seed)
	if err = cmp.Or(err, regionErr); err != nil {
		return nil, err
	}
	for i, sample := range samples {
		samples[i] = within.Clip(sample)
	}
	return samples, nil
}

// Clip returns a field with NaN outside the job's region, if that is valid.
func (j Job) Clip(f *field.Field) *field.Field {
	if f.Validate() != nil {
		return f
	}
	within, _ := region.Of(j.Region, len(f.Grid))
	return within.Clip(f)
}

// inRegion tells a method that holds out readings where the gaps are, unless it has been told.
func inRegion(method field.Reconstructor, where *field.Field) field.Reconstructor {
	switch m := method.(type) {
	case Method:
		return inRegion(m.Reconstructor, where)
	case Auto:
		m.Region = cmp.Or(m.Region, where)
		return m
	case Calibrated:
		m.Split.Region = cmp.Or(m.Split.Region, where)
		return m
	}
	return method
}
