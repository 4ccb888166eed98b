package reconstruct

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
)

// decide weighs the methods, again and again while one that gets weight then fails.
func (c *contest) decide(ctx context.Context) (*Result, error) {
	for {
		b := c.blend()
		if len(b.entries) == 0 {
			err := errors.New("reconstruct: no method is left")
			for _, e := range c.entries {
				if e.err != nil {
					err = fmt.Errorf("%w; %s: %w", err, e.Name, e.err)
				}
			}
			return nil, err
		}
		if !slices.ContainsFunc(b.weighted(), func(e *entry) bool { return !c.reaches(ctx, e) }) {
			return c.result(b), nil
		}
	}
}

// reaches reports whether a method fits all readings, and can be evaluated at the ends of their grid.
func (c *contest) reaches(ctx context.Context, e *entry) bool {
	if !e.ready(ctx, c.readings) {
		return false
	}
	var values []float64
	if values, e.err = e.fit.At(c.layout.grid.Point(0), c.layout.grid.Point(c.layout.grid.Len()-1)); e.err == nil {
		e.err = c.checkValues(values, 2)
	}
	return e.err == nil
}

func (c *contest) result(b *blend) *Result {
	weighted := b.weighted()
	channels := c.readings.Channels
	if channels == nil { // A trained model may know their names.
		if f, err := weighted[0].fit.On(corner(c.layout.grid)); err == nil {
			channels = f.Channels
		}
	}
	fit := field.NewReconstruction(b.axes, channels, b.mean)
	fit.Posterior, fit.Faults, fit.Noise = b.posterior(), c.faults, c.noise(b)
	for _, e := range c.entries {
		switch {
		case e == c.model && e.err != nil:
			fit.Warnings = append(fit.Warnings, fmt.Sprintf("the model was left out: %v", e.err))
		case e == c.model || slices.Contains(weighted, e):
			for _, warning := range e.fit.Warnings {
				fit.Warnings = append(fit.Warnings, e.Name+": "+warning)
			}
			if fit.Loss == nil {
				fit.Loss = e.fit.Loss
			}
		}
	}
	for channel, v := range b.channels {
		if v.groups < 3 {
			fit.Warnings = append(fit.Warnings, fmt.Sprintf("only %d sensor(s) or reading(s) of channel %d could be held out, "+
				"so its weights and error bars are little more than a guess", v.groups, channel))
		}
	}
	return &Result{fit, c.table(b)}
}

// corner returns the grid of g's first point.
func corner(g field.Grid) field.Grid {
	g = slices.Clone(g)
	for k := range g {
		g[k].Coords = g[k].Coords[:1]
	}
	return g
}

// noise returns the weighted mean of the methods' estimates, the Gaussian process standing in for those
// that make none. It is nil if a channel has no estimate.
func (c *contest) noise(b *blend) []float64 {
	noise := make([]float64, len(b.channels))
	for channel, v := range b.channels {
		var total float64
		for m, e := range b.entries {
			if v.weights[m] == 0 {
				continue
			}
			if len(e.fit.Noise) != len(noise) {
				e = c.gp
			}
			if e.fit != nil && len(e.fit.Noise) == len(noise) {
				noise[channel], total = noise[channel]+v.weights[m]*e.fit.Noise[channel], total+v.weights[m]
			}
		}
		if noise[channel] /= total; math.IsNaN(noise[channel]) {
			return nil
		}
	}
	return noise
}
