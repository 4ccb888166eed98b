package experiments

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/goursat-lab/goursat/field"
)

// Damage spoils readings as real sensors do. Its sizes are in the field's units, and its zero value does nothing.
type Damage struct {
	Noise     float64 // The standard deviation of noise on every reading. The method is not told it.
	Spikes    float64 // The share of the readings that are wild, from 0 to 1.
	SpikeSize float64 // Each of those is off by a half to one and a half times this, up or down.
	Bias      float64 // Added to all readings of one sensor, where there are fixed sensors.
	// All readings from the time OutageFrom to before OutageTo are lost.
	OutageFrom, OutageTo float64
}

func (d Damage) validate() error {
	if !(d.Noise >= 0 && d.Spikes >= 0 && d.Spikes <= 1) || math.IsNaN(d.SpikeSize+d.Bias) || math.IsInf(d.Noise+d.SpikeSize+d.Bias, 0) {
		return fmt.Errorf("experiments: Damage is %+v, want finite sizes, a Noise of 0 or more, and Spikes from 0 to 1", d)
	}
	if !(d.OutageFrom <= d.OutageTo) {
		return fmt.Errorf("experiments: the outage is from %g to %g, want it to end after it begins", d.OutageFrom, d.OutageTo)
	}
	return nil
}

// loses reports whether a point lies in the outage.
func (d Damage) loses(at []float64) bool {
	return len(at) > 0 && d.OutageFrom <= at[0] && at[0] < d.OutageTo
}

// Apply returns a damaged copy of the readings, and the name of the biased sensor if there is one.
func (d Damage) Apply(r field.Readings, seed uint64) (damaged field.Readings, biased string) {
	rng := rand.New(rand.NewPCG(seed, 0xda))
	r.Points = slices.Clone(r.Points)
	for i := range r.Points {
		r.Points[i].Value += d.Noise * rng.NormFloat64()
		if size := math.Copysign(0.5+rng.Float64(), rng.NormFloat64()); rng.Float64() < d.Spikes {
			r.Points[i].Value += size * d.SpikeSize
		}
	}
	r.Points = slices.DeleteFunc(r.Points, func(p field.Reading) bool { return d.loses(p.At) })
	if d.Bias == 0 {
		return r, ""
	}
	if sensors := r.Sensors(); len(sensors) > 0 {
		s := sensors[rng.IntN(len(sensors))]
		for _, i := range s.Readings {
			r.Points[i].Value += d.Bias
		}
		biased = s.Name
	}
	return r, biased
}
