package reconstruct

import (
	"fmt"
	"slices"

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
