package reconstruct

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// z90 is the number of standard deviations that holds 90% of Gaussian errors.
const z90 = 1.645

// errorBars make one channel's error a sum of independent parts: each guide's own error times a
// factor, or a constant where there is no guide.
type errorBars struct {
	factors  map[*entry]float64
	constant float64

	// The sum is multiplied by scale and the local roughness, but by no less than least.
	scale, least float64
	local        *roughness // May be nil.
	// floor is the least that the sum of the parts is taken to be.
	floor float64
}

// factor returns what multiplies the parts at a point, where they sum to sd.
func (b errorBars) factor(point []float64, sd float64) float64 {
	factor := max(b.scale*b.local.at(point), b.least)
	if 0 < sd && sd < b.floor {
		factor *= b.floor / sd
	}
	return factor
}

// calibrate shapes the bars by the weighted methods' own, and scales them so that they hold 90% of the
// combination's misses. The misses include the readings' noise, and the bars do not.
func (c *contest) calibrate(entries []*entry, weights []float64, channel int, rows []int, miss []float64, unit float64) errorBars {
	bars := errorBars{factors: map[*entry]float64{}, scale: 1}
	var guides []*entry
	for m, e := range entries {
		if weights[m] == 0 {
			continue
		}
		g := c.guide(e)
		if len(rows) == 0 { // There is only the method's own word.
			for _, g := range []*entry{e, c.gp} {
				if g.err == nil && g.fit != nil && g.fit.Posterior.SD != nil {
					return errorBars{factors: map[*entry]float64{g: 1}, scale: 1}
				}
			}
			return errorBars{constant: unit, scale: 1}
		}
		if g == nil {
			continue
		}
		if !slices.Contains(guides, g) {
			guides = append(guides, g)
		}
		floor := tiny * unit
		bars.factors[g] += weights[m] * max(quantile(sizes(pick(e.miss, rows)), 0.9), floor) / max(quantile(pick(g.sd, rows), 0.9), floor)
	}
	if guides == nil {
		bars.constant = quantile(sizes(miss), 0.9) / z90
		return bars
	}
	// In the channel's unit, the variance of each miss that is the field's, and that which is noise.
	own, noise := make([]float64, len(rows)), make([]float64, len(rows))
	var total, inGaps float64
	for _, g := range guides {
		total = math.Hypot(total, bars.factors[g])
	}
	held := c.plan.held()
	for _, g := range guides {
		if bars.factors[g] /= total; g.gapSD != nil {
			inGaps += math.Pow(bars.factors[g]*quantile(c.ofChannel(g.gapSD, channel), 0.5)/unit, 2)
		}
		for k, row := range rows {
			sd := bars.factors[g] * g.sd[row] / unit
			n := min(bars.factors[g]*c.noiseFor(g, c.readings.Points[held[row]], unit)/unit, sd)
			own[k], noise[k] = own[k]+sd*sd-n*n, noise[k]+n*n
		}
	}
	sd := make([]float64, len(rows))
	for k := range sd {
		sd[k] = unit * math.Sqrt(own[k]+noise[k]+tiny*tiny)
	}
	// A track's own error is smooth along it and passes for the field, so methods are too sure beside a track.
	// No held-out track lies that near to test them, and the bars stay as wide as those that were tested.
	if c.plan.tracks {
		bars.floor = unit * math.Sqrt(quantile(own, 0.1))
	}
	sensors := len(c.plan.sensors) > 0
	if sensors && slices.ContainsFunc(guides, (*entry).trained) {
		miss = capped(miss, sd)
	}
	bars.local, miss = c.fitRoughness(pick(held, rows), miss, sd)
	bars.scale = scaleToCover(miss, unit, own, noise, inGaps)
	// Both numbers were chosen on generated advection and Burgers fields.
	if slices.ContainsFunc(guides, func(g *entry) bool { return c.flattered(g, channel, rows) }) {
		bars.least = 0.3
	} else if sensors { // Across the real gaps, which are narrower, errors fall a little faster than the bars do.
		bars.scale *= 0.8
	}
	return bars
}

// capped limits the misses to a few times what is usual for their bars. Without one sensor a model may
// misplace a front at all of its readings, which may be more than a tenth of them.
func capped(miss, sd []float64) []float64 {
	z := floats.DivTo(make([]float64, len(miss)), miss, sd)
	most := 2.5 * quantile(sizes(z), 0.75)
	for k := range z {
		z[k] = min(max(z[k], -most), most) * sd[k]
	}
	return z
}

// flattered reports whether a method finds held-out sensors hardly harder than the gaps, though they are
// further from the rest. A wave may pass each sensor at the same phases, and then their small misses are no
// reason to narrow its bars by much.
func (c *contest) flattered(g *entry, channel int, rows []int) bool {
	return len(c.plan.sensors) > 0 && g.gapSD != nil && quantile(c.ofChannel(g.gapSD, channel), 0.5) > 0.6*quantile(pick(g.sd, rows), 0.5)
}

// scaleToCover returns the factor on the field's standard deviation with which 90% of the misses are
// covered. Bars that are too wide shrink together with the noise. For bars that are too narrow the noise
// is blamed as far as chance allows, and the field, whose variance is no less than least, for the rest.
func scaleToCover(miss []float64, unit float64, own, noise []float64, least float64) float64 {
	needed := make([]float64, len(miss))
	for k := range miss {
		needed[k] = math.Abs(miss[k]/unit) / z90 / math.Sqrt(own[k]+noise[k]+tiny*tiny)
	}
	both := quantile(needed, 0.9)
	chance := 1 + 2/math.Sqrt(float64(len(miss)))
	if both <= chance {
		return both
	}
	for k := range miss {
		z := miss[k] / unit / z90
		needed[k] = math.Sqrt(max(z*z-chance*chance*noise[k], 0) / max(own[k], least, 1e-3*noise[k], tiny*tiny))
	}
	return max(quantile(needed, 0.9), both)
}
