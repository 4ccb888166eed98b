package mae

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

const heldOut = 5 // A trial holds out one visible patch in so many.

// Fill returns a copy of f with an estimate in place of every NaN. The gaps may have any shape, but the
// encoder sees only the patches that have none.
//
// It checks itself: it hides some of the visible patches, and fills them by the network and by kriging, which
// is [classical.GaussianProcess] on the whole record. The result weighs the two by how they did, so it is kriging's on
// fields that change slowly, and on data that the network does not know. With Normalize the network reads f and −f, and the better counts, so the
// fill of a·f + b is a times that of f, plus b. Its windows overlap by half. For the network alone, one window at a time,
// [Model.Decode] what [Model.Encode] gives.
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
		estimate, err := whole.checked(ctx, channel{f, c}, v, trials)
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

// A probe is what one trial held out of one window.
type probe struct {
	truth, plain, negated, kriged []float64
}

// checked returns the estimate of one channel, by point.
func (a attempt) checked(ctx context.Context, c channel, v view, trials []attempt) ([]float64, error) {
	k, err := krige(ctx, c)
	if err != nil {
		return nil, err
	}
	probes, err := c.probes(v, trials, k)
	if err != nil {
		return nil, err
	}
	all := join(probes)
	sign := 0.5 // The weight of the negative. A blend of the two gains less than its bad luck costs.
	if share := shareOf(all.negated, all.plain, all.truth); share != 0.5 {
		sign = math.Round(share)
	}
	estimate, share := blend(c.of(a.plain), c.of(a.negated), sign), krigingShare(probes, sign)
	if share == 0 {
		return estimate, nil
	}
	kriged, err := k.On(k.grid)
	if err != nil {
		return nil, err
	}
	return blend(estimate, kriged.Values, share), nil
}

func join(probes []probe) (all probe) {
	for _, p := range probes {
		all = probe{append(all.truth, p.truth...), append(all.plain, p.plain...), append(all.negated, p.negated...), append(all.kriged, p.kriged...)}
	}
	return all
}

// krigingShare returns the weight that kriging has earned. A few patches at a front can decide a sum of squares, so the
// better of the two gets a standard error more than the best blend gives it.
func krigingShare(probes []probe, sign float64) float64 {
	const most = 20 // Groups of probes, of which the jackknife leaves out one at a time.
	of := func(probes []probe) float64 {
		p := join(probes)
		return shareOf(p.kriged, blend(p.plain, p.negated, sign), p.truth)
	}
	share, n := of(probes), min(len(probes), most)
	jackknife := make([]float64, n)
	for i := range jackknife {
		jackknife[i] = of(slices.Concat(probes[:i*len(probes)/n], probes[(i+1)*len(probes)/n:]))
	}
	if n > 1 {
		share += math.Copysign(stat.PopStdDev(jackknife, nil)*math.Sqrt(float64(n-1)), share-0.5)
	}
	return min(max(share, 0), 1)
}

func (c channel) probes(v view, trials []attempt, k kriging) (probes []probe, _ error) {
	truth, size := c.of(c.Field), c.Grid[1:].Len()
	for _, t := range trials {
		given, plain, negated := c.of(t.given), c.of(t.plain), c.of(t.negated)
		held := func(i int) bool { return math.IsNaN(given[i]) && !math.IsNaN(truth[i]) }
		kriged, err := k.without(held)
		if err != nil {
			return nil, err
		}
		for _, w := range v.windows {
			var p probe
			from, to := v.frames(w.start, v.window.shape[0])
			for i := from * size; i < to*size; i++ {
				if held(i) {
					p = probe{append(p.truth, truth[i]), append(p.plain, plain[i]), append(p.negated, negated[i]), append(p.kriged, kriged[i])}
				}
			}
			if p.truth != nil {
				probes = append(probes, p)
			}
		}
	}
	return probes, nil
}

// shareOf returns the weight of one estimate, from 0 to 1, in the blend with another that is nearest the truth.
func shareOf(one, other, truth []float64) float64 {
	apart, scale := make([]float64, len(one)), floats.Distance(one, other, 2)
	if scale == 0 {
		return 0.5
	}
	floats.Scale(1/scale, floats.SubTo(apart, one, other))
	return min(max(floats.Dot(apart, floats.SubTo(make([]float64, len(truth)), truth, other))/scale, 0), 1)
}

// blend returns (1 − share) × a + share × b.
func blend(a, b []float64, share float64) []float64 {
	out := floats.ScaleTo(make([]float64, len(a)), 1-share, a)
	floats.AddScaled(out, share, b)
	return out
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

// without returns by point what the other readings foretell of those that are held out.
func (k kriging) without(held func(point int) bool) ([]float64, error) {
	var readings []int
	for i, point := range k.known {
		if held(point) {
			readings = append(readings, i)
		}
	}
	values, _, err := k.Posterior.HoldOut(readings)
	byPoint := make([]float64, k.grid.Len())
	for j, v := range values {
		byPoint[k.known[readings[j]]] = v
	}
	return byPoint, err
}
