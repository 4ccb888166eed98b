package reconstruct

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/region"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

// A contest is the methods' trial on one set of readings.
type contest struct {
	Auto
	within   *region.Region
	readings field.Readings // Once it has run, with their faults repaired.
	faults   field.Faults

	entries []*entry
	model   *entry // The first trained model, or nil.
	// gp screens the readings where no model does, and lends its error bars to methods that have none.
	// It is one of the entries, if there is such a one.
	gp *entry

	layout *layout
	plan   plan
}

func newContest(a Auto, r field.Readings, within *region.Region) *contest {
	c := &contest{Auto: a, within: within, readings: r}
	for _, m := range a.Methods {
		e := &entry{Method: m}
		if c.entries = append(c.entries, e); c.model == nil && e.trained() {
			c.model = e
		}
		if _, ok := m.Reconstructor.(classical.GaussianProcess); ok && c.gp == nil {
			c.gp = e
		}
	}
	if c.gp == nil {
		c.gp = &entry{Method: Method{"gp", classical.GaussianProcess{}}}
	}
	return c
}

func (c *contest) rng() *rand.Rand { return rand.New(rand.NewPCG(c.Seed, 0x686f6c64)) }

// run repairs the readings, and scores every method on the same folds.
func (c *contest) run(ctx context.Context, askModel bool) {
	raw := c.readings
	switch {
	case c.Trust:
	case askModel && c.model != nil && c.model.ready(ctx, c.readings):
		c.faults = c.model.fit.Faults
		c.readings, c.model.own = repair(c.readings, c.faults)
	default:
		c.readings, c.faults = screen(ctx, c.gp, c.readings, c.within, c.rng)
	}
	c.layout = newLayout(c.readings, c.within, c.rng())
	if slices.ContainsFunc(c.entries, (*entry).slow) {
		if c.scoreAll(ctx, slowFolds, 1); !c.retireSlow() {
			return
		}
	}
	c.scoreAll(ctx, usualFolds, usualFolds)
	if c.model != nil && c.model.own != nil && c.refineOffsets() {
		c.readings, _ = repair(raw, c.faults)
		for _, e := range append(c.standing(), c.gp) {
			if e.scored.fit = nil; e != c.model {
				*e = entry{Method: e.Method}
			}
		}
		c.scoreAll(ctx, usualFolds, usualFolds)
	}
}

// scoreAll deals the readings into some folds, and scores the methods on up to limit of them.
func (c *contest) scoreAll(ctx context.Context, folds, limit int) {
	c.plan = newPlan(c.readings, c.layout, folds, limit, enoughHeld, c.rng())
	for _, e := range c.standing() {
		c.score(ctx, e)
	}
	if !slices.Contains(c.entries, c.gp) && slices.ContainsFunc(c.standing(), func(e *entry) bool { return e.sd == nil }) {
		c.score(ctx, c.gp)
	}
}

// retireSlow takes the slow methods out if they got no weight from a small fold, and reports whether it
// did. The others can then have all folds.
func (c *contest) retireSlow() bool {
	b := c.blend()
	small := slices.ContainsFunc(b.channels, func(v verdict) bool { return v.groups < 100 })
	if !small || slices.ContainsFunc(b.weighted(), (*entry).slow) {
		return false
	}
	t := c.table(b)
	for m, e := range c.entries {
		if e.slow() && e.err == nil {
			e.retired = &t.Rows[m]
			e.retired.Note = fmt.Sprintf("is slow, so it was scored on one fold only, where the combination had %.4g", t.Combined.RMSE[0])
		}
	}
	return true
}

// standing returns the entries that are still in.
func (c *contest) standing() []*entry {
	return slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return e.err != nil || e.retired != nil })
}

// blend weighs the entries that are standing, if there are any.
func (c *contest) blend() *blend {
	b := &blend{axes: len(c.layout.grid), within: c.within, entries: c.standing()}
	for channel := 0; channel < c.readings.NumChannels() && len(b.entries) > 0; channel++ {
		b.channels = append(b.channels, c.judge(b.entries, channel))
	}
	return b
}

// score holds out the folds, and looks at what the method says of the gaps.
func (c *contest) score(ctx context.Context, e *entry) {
	if e.score(ctx, c.readings, c.plan.folds); e.err != nil || e.fit == nil || len(c.layout.gaps) == 0 {
		return
	}
	look := func(at func(...[]float64) ([]float64, error)) (values []float64) {
		if values, e.err = at(c.layout.gapPoints()...); e.err == nil {
			e.err = c.checkValues(values, len(c.layout.gaps))
		}
		return values
	}
	if c.model != nil && e.gapValues == nil {
		e.gapValues = look(e.fit.At)
	}
	if e.err == nil && e.sd != nil && e.gapSD == nil {
		e.gapSD = look(e.fit.SDAt)
	}
}

func (c *contest) checkValues(values []float64, points int) error {
	if len(values) != points*c.readings.NumChannels() {
		return fmt.Errorf("it has %d channel(s) and the readings %d; list all in their Channels", len(values)/points, c.readings.NumChannels())
	}
	if slices.ContainsFunc(values, notFinite) {
		return errors.New("it is NaN at some points of the grid")
	}
	return nil
}

// misled reports whether the faults come from a model that does not suit the readings: one that misses
// a good part of their spread, and twice as much as the Gaussian process does.
func (c *contest) misled() bool {
	if c.model == nil || c.model.own == nil {
		return false
	}
	if c.model.err != nil {
		return true
	}
	if c.gp.miss == nil || c.gp.err != nil {
		return false
	}
	for channel, spread := range spreads(c.readings) {
		rows := c.rowsOf(channel)
		if miss := rms(pick(c.model.miss, rows)); miss > spread/4 && miss > 2*rms(pick(c.gp.miss, rows)) {
			return true
		}
	}
	return false
}

// rowsOf returns where a channel's readings are among the held-out ones.
func (c *contest) rowsOf(channel int) (rows []int) {
	for row, i := range c.plan.held() {
		if c.readings.Points[i].Channel == channel {
			rows = append(rows, row)
		}
	}
	return rows
}

// guide returns the entry whose error bars stand for e's, or nil if there is none.
func (c *contest) guide(e *entry) *entry {
	for _, g := range []*entry{e, c.gp} {
		if g.err == nil && g.sd != nil {
			return g
		}
	}
	return nil
}
