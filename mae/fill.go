package mae

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

const heldOut = 5 // A trial holds out one visible patch in so many.

// Fill returns a copy of f with an estimate in place of every NaN. The gaps may have any shape, but the
// encoder sees only the patches that have none.
//
// It checks itself: it hides some of the visible patches, and fills them by the network and by kriging, which is
// [classical.GaussianProcess] on the whole record. At each point it then weighs the two by the error that each can expect
// there. So it is kriging's on fields that change slowly, and on data that the network does not know.
//
// With Normalize the network reads f and −f, and the better counts, so the fill of a·f + b is a times that of f, plus b.
// Its windows overlap by half. For the network alone, one window at a time, [Model.Decode] what [Model.Encode] gives.
func (m *Model) Fill(f *field.Field) (*field.Field, error) { return m.fill(context.Background(), f) }

func (m *Model) fill(ctx context.Context, f *field.Field) (*field.Field, error) {
	v, err := m.view(f)
	if err != nil {
		return nil, err
	}
	filled := *f
	if filled.Values = slices.Clone(f.Values); !floats.HasNaN(f.Values) {
		return &filled, nil
	}
	whole, err := m.attempt(f)
	if err != nil {
		return nil, err
	}
	trials := m.trials(f, v)
	for c := range f.NumChannels() {
		estimate, err := whole.checked(ctx, channel{f, c}, trials)
		if err != nil {
			return nil, fmt.Errorf("mae: checking the fill against kriging: %w", err)
		}
		for point, value := range estimate {
			if i := point*f.NumChannels() + c; math.IsNaN(f.Values[i]) {
				filled.Values[i] = value
			}
		}
	}
	return &filled, nil
}

// An attempt is a field with gaps, and the network's predictions from it and from its negative.
type attempt struct {
	given, plain, negated *field.Field
}

func (m *Model) attempt(f *field.Field) (a attempt, err error) {
	a.given = f
	if a.plain, err = m.predict(f); err != nil || !m.net.Normalize {
		a.negated = a.plain
		return a, err
	}
	negative := *f
	negative.Values = floats.ScaleTo(make([]float64, len(f.Values)), -1, f.Values)
	if a.negated, err = m.predict(&negative); err == nil {
		floats.Scale(-1, a.negated.Values)
	}
	return a, err
}

// predict decodes windows that overlap by half, so that it has no seams.
func (m *Model) predict(f *field.Field) (*field.Field, error) {
	v, err := m.tile(f, true)
	if err != nil {
		return nil, err
	}
	z, err := m.encodeView(f, v, false)
	if err != nil {
		return nil, err
	}
	return m.Decode(z)
}

// trials returns attempts at f without some of its visible patches. A short field gets more of them.
func (m *Model) trials(f *field.Field, v view) (trials []attempt) {
	rng, row := rand.New(rand.NewPCG(0, 0)), v.window.patches()/v.window.counts()[0]
	turn := slices.Repeat([]int{-1}, v.net.patches()) // The trial that holds each patch out.
	for _, w := range v.windows {
		for rank, i := range rng.Perm(len(w.visible)) {
			turn[w.start/v.window.patch[0]*row+int(w.visible[i])] = rank % heldOut
		}
	}
	for trial := range min(max(8/len(v.windows), 2), heldOut) {
		hidden := make([]bool, len(turn))
		for p := range hidden {
			hidden[p] = turn[p] == trial
		}
		if a, err := m.attempt(v.without(f, hidden)); err == nil { // Or else it left a window nothing to see.
			trials = append(trials, a)
		}
	}
	return trials
}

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
	plain, negated []float64
	kriged         []float64 // In its own standard deviations.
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
			if sd[j] > 0 {
				m.kriged = append(m.kriged, (kriged[j]-truth[point])/sd[j])
			}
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
	estimate, miss := c.of(a.plain), min(rms(m.plain), rms(m.negated))
	negative := float64(1+cmp.Compare(rms(m.plain), rms(m.negated))) / 2
	floats.Scale(1-negative, estimate)
	if floats.AddScaled(estimate, negative, c.of(a.negated)); miss == 0 {
		return estimate, nil
	}
	sd, err := k.SD(k.grid)
	if err != nil {
		return nil, err
	}
	kriged, err := k.On(k.grid)
	if err != nil {
		return nil, err
	}
	// Inverse variances would suit independent errors. Those of the two are alike, so the better gets more.
	for i, scale := 0, rms(m.kriged)/miss; i < len(estimate); i++ {
		estimate[i] += (kriged.Values[i] - estimate[i]) / (1 + math.Pow(scale*sd.Values[i], 4))
	}
	return estimate, nil
}

func rms(x []float64) float64 { return floats.Norm(x, 2) / math.Sqrt(float64(max(len(x), 1))) }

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
