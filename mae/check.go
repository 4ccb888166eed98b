package mae

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

// A channel is one of a field's.
type channel struct {
	*field.Field
	index int
}

// of returns the same channel of another field, by point.
func (c channel) of(f *field.Field) []float64 {
	values := make([]float64, c.Grid.Len())
	for point := range values {
		values[point] = f.Values[point*c.NumChannels()+c.index]
	}
	return values
}

// misses are the errors at the points that the trials held out.
type misses struct {
	plain, negated, kriged []float64
	sd                     []float64 // What kriging expected of its own.
}

func (c channel) misses(trials []attempt, k kriging) (m misses, _ error) {
	truth := c.of(c.Field)
	for _, t := range trials {
		given, plain, negated := c.of(t.given), c.of(t.plain), c.of(t.negated)
		var held []int
		for reading, point := range k.known {
			if math.IsNaN(given[point]) {
				held = append(held, reading)
			}
		}
		kriged, sd, err := k.Posterior.HoldOut(held)
		if err != nil {
			return m, err
		}
		for j, reading := range held {
			point := k.known[reading]
			m.plain, m.negated = append(m.plain, plain[point]-truth[point]), append(m.negated, negated[point]-truth[point])
			m.kriged, m.sd = append(m.kriged, kriged[j]-truth[point]), append(m.sd, sd[j])
		}
	}
	return m, nil
}

// checked returns the estimate of one channel, by point.
func (a attempt) checked(ctx context.Context, c channel, trials []attempt) ([]float64, error) {
	k, err := krige(ctx, c)
	if err != nil {
		return nil, err
	}
	m, err := c.misses(trials, k)
	if err != nil {
		return nil, err
	}
	// A blend of the two signs gains less than its bad luck costs, unless nothing tells them apart.
	negative := float64(1+cmp.Compare(floats.Norm(m.plain, 2), floats.Norm(m.negated, 2))) / 2
	estimate, network := blend(c.of(a.plain), c.of(a.negated), negative), blend(m.plain, m.negated, negative)
	if floats.Norm(network, 2) == 0 {
		return estimate, nil
	}
	if floats.Norm(m.kriged, 2) < floats.Norm(network, 2)/10 { // The network then harms as often as it helps.
		kriged, err := k.On(k.grid)
		if err != nil {
			return nil, err
		}
		return kriged.Values, nil
	}
	sd, err := k.SD(k.grid) // It goes first, since it leaves the patches solved for the mean.
	if err != nil {
		return nil, err
	}
	kriged, err := k.On(k.grid)
	if err != nil {
		return nil, err
	}
	return weigh(estimate, kriged.Values, sd.Values, m.scale(network)), nil
}

// blend returns (1 − share) × a + share × b.
func blend(a, b []float64, share float64) []float64 {
	out := floats.ScaleTo(make([]float64, len(a)), 1-share, a)
	floats.AddScaled(out, share, b)
	return out
}

// weigh blends by inverse variances, where scale × sd is kriging's error over the network's.
func weigh(network, kriged, sd []float64, scale float64) []float64 {
	out := make([]float64, len(network))
	for i, v := range network {
		out[i] = v + (kriged[i]-v)/(1+scale*sd[i]*scale*sd[i])
	}
	return out
}

// scale returns the one for weigh. That which the sizes of the misses give would suit independent errors, so it may move
// by up to 4 times, to where the blend misses least.
func (m misses) scale(network []float64) (best float64) {
	var z float64
	for i, miss := range m.kriged {
		if m.sd[i] > 0 {
			z = math.Hypot(z, miss/m.sd[i])
		}
	}
	least := math.Inf(1)
	for _, scale := range floats.LogSpan(make([]float64, 9), 0.25, 4) {
		scale *= z / floats.Norm(network, 2)
		if miss := floats.Norm(weigh(network, m.kriged, m.sd, scale), 2); miss < least {
			best, least = scale, miss
		}
	}
	return best
}

// A kriging is the Gaussian process of one channel. Like the network, it counts points and ignores their coordinates.
type kriging struct {
	*field.Reconstruction
	grid  field.Grid
	known []int // The point of each reading.
}

func krige(ctx context.Context, c channel) (k kriging, err error) {
	for _, n := range c.Grid.Shape() {
		k.grid = append(k.grid, field.Span("", 0, float64(n-1), n))
	}
	f := &field.Field{Grid: k.grid, Values: c.of(c.Field), Channels: []field.Channel{{Limits: field.Unlimited}}}
	for point, value := range f.Values {
		if !math.IsNaN(value) {
			k.known = append(k.known, point)
		}
	}
	readings, err := f.Readings()
	if err == nil {
		k.Reconstruction, err = classical.GaussianProcess{}.Reconstruct(progress.WithoutWarnings(ctx), readings)
	}
	return k, err
}
