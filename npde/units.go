package npde

import (
	"cmp"
	"fmt"
	"math"

	"github.com/goursat-lab/goursat/field"
)

// units map one channel's values to the standardised ones that the network sees.
type units struct {
	Mean, Scale float64
}

// A tally accumulates a channel's units by Welford's method, without overflow in any user's units.
type tally struct {
	count, mean, sd float64
}

func (t *tally) add(v float64) {
	t.count++
	before := v - t.mean
	t.mean += before / t.count
	kept := math.Sqrt((t.count - 1) / t.count)
	t.sd = kept * math.Hypot(t.sd, before/math.Sqrt(t.count))
}

// unitsOf returns each channel's units. Constant values get a scale near zero, so that the constant is
// what comes back.
func unitsOf(channels []tally) ([]units, error) {
	all := make([]units, len(channels))
	for c, t := range channels {
		if t.count == 0 {
			return nil, fmt.Errorf("%w of channel %d; leave that channel out", field.ErrNoReadings, c)
		}
		all[c] = units{t.mean, cmp.Or(max(t.sd, 1e-12*math.Abs(t.mean)), 1e-12)}
	}
	return all, nil
}

func (u units) standardise(v float64) float32 { return float32((v - u.Mean) / u.Scale) }

func (u units) restore(v float32) float64 { return u.Mean + u.Scale*float64(v) }
