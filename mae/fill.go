package mae

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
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
