package reconstruct

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
)

// repair drops the spikes and subtracts the offsets. It returns the old number of each reading that
// stays, or nil if nothing changes. Faults that would leave no reading are not believed.
func repair(r field.Readings, faults field.Faults) (repaired field.Readings, kept []int) {
	if len(faults.Spikes)+len(faults.Sensors) == 0 {
		return r, nil
	}
	key := func(p field.Reading) string { return fmt.Sprint(p.At, p.Channel, p.Value) }
	spikes := map[string]bool{}
	for _, p := range faults.Spikes {
		spikes[key(p)] = true
	}
	for i, p := range r.Points {
		if !spikes[key(p)] {
			kept = append(kept, i)
		}
	}
	if kept == nil {
		return r, nil
	}
	repaired = named(r)
	for i, p := range repaired.Points {
		for _, b := range faults.Sensors {
			if b.Sensor == p.Sensor && b.Channel == p.Channel {
				repaired.Points[i].Value -= b.Offset
			}
		}
	}
	repaired.Points = pick(repaired.Points, kept)
	return repaired, kept
}

// named returns a copy of r in which each sensor's readings bear its name, so that it stays a sensor
// when some of them are dropped.
func named(r field.Readings) field.Readings {
	sensors := r.Sensors()
	r.Points = slices.Clone(r.Points)
	for _, s := range sensors {
		for _, i := range s.Readings {
			r.Points[i].Sensor = s.Name
		}
	}
	return r
}

// refineOffsets corrects the biased sensors' offsets by what the combination still misses them by, if that
// is steady. A model's estimate is only as accurate as the model, and another method may be far more so.
// It reports whether any changed.
func (c *contest) refineOffsets() (changed bool) {
	if len(c.faults.Sensors) == 0 || len(c.standing()) == 0 {
		return false
	}
	b := c.blend()
	c.faults.Sensors = slices.Clone(c.faults.Sensors)
	for k, bias := range c.faults.Sensors {
		var misses []float64
		for row, p := range pick(c.readings.Points, c.plan.held()) {
			if p.Sensor == bias.Sensor && p.Channel == bias.Channel {
				var miss float64
				for m, w := range b.channels[p.Channel].weights {
					miss += w * b.entries[m].miss[row]
				}
				misses = append(misses, miss)
			}
		}
		if misses == nil {
			continue
		}
		median := quantile(misses, 0.5)
		if floats.AddConst(-median, misses); math.Abs(median) > quantile(sizes(misses), 0.5) {
			c.faults.Sensors[k].Offset, changed = bias.Offset-median, true
		}
	}
	return changed
}
