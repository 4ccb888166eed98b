package npde

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/progress"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/units"
)

// observations are readings on a lattice, with one entry per site.
type observations struct {
	sites   []site    // Sorted by window.
	values  []float32 // Standardised.
	channel []float32 // One-hot, [sites, channels].
}

// observe places clean readings on the lattice.
func (n network) observe(r field.Readings, u []units.Units) (observations, error) {
	var o observations
	if axes := len(r.Points[0].At); axes != 2 {
		return o, fmt.Errorf("the readings have %d coordinates, want 2: time, then space", axes)
	}
	if r.NumChannels() != n.channels {
		return o, fmt.Errorf("the readings have %d channel(s) and the model %d; list all of the model's in Readings.Channels", r.NumChannels(), n.channels)
	}
	for i, p := range r.Points {
		if err := n.check(p.At); err != nil {
			return o, fmt.Errorf("%w; convert the readings to the model's coordinates, or leave such ones out", err)
		}
		o.sites = n.appendSites(o.sites, i, p.At)
	}
	slices.SortStableFunc(o.sites, func(a, b site) int { return cmp.Compare(a.window, b.window) })
	o.channel = make([]float32, len(o.sites)*n.channels)
	for i, s := range o.sites {
		p := r.Points[s.point]
		o.values = append(o.values, u[p.Channel].Standardise(p.Value))
		o.channel[i*n.channels+p.Channel] = 1
	}
	return o, nil
}

// hash identifies the readings as the model sees them, and so the code that placed them too.
func (o observations) hash() string {
	places := make([]float64, 0, 6*len(o.sites))
	for _, s := range o.sites {
		places = append(places, float64(s.window), float64(s.t.index), s.t.weight, float64(s.x.index), s.x.weight, s.share)
	}
	return store.HashValues(places, nn.Convert[float64](o.values), nn.Convert[float64](o.channel))
}

// rms returns the root mean square of a value per site, counting each reading once.
func (o observations) rms(values []float64) float64 {
	var sum, count float64
	for i, s := range o.sites {
		sum, count = sum+s.share*values[i]*values[i], count+s.share
	}
	return math.Sqrt(sum / count)
}

// poorFit is the standardised error at the readings above which a result carries a warning.
const poorFit = 0.4

// warn adds a warning to a result, and shows it.
func warn(ctx context.Context, fit *field.Reconstruction, format string, args ...any) {
	fit.Warnings = append(fit.Warnings, fmt.Sprintf(format, args...))
	progress.Note(ctx, "warning: "+format, args...)
}
