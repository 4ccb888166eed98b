package equations

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/goursat-lab/goursat/field"
)

// PDEBench has 1024 cells on the periodic domain [0, 1). These are the outermost centres.
const (
	firstCell = 0.5 / 1024
	lastCell  = 1 - firstCell
)

// profileProbes is enough samples for a fingerprint to meet the rarer kinds of initial condition.
const profileProbes = 32

// A PDEBenchCut says which part of a solution on the periodic domain [0, 1) is kept:
//
//	t = i Interval                    for 0 ≤ i < Frames
//	x = 1/2048 + j Extent / Points    for 0 ≤ j < Points
//
// The first x is the centre of the first of PDEBench's 1024 cells. The default is every second
// frame of PDEBench and every second cell of its first quarter; 256 points are every cell of it.
// The equation is always solved on the whole domain, so a cut with Extent below 1 is not periodic,
// and waves come in through its edges.
type PDEBenchCut struct {
	Frames   int     // 1 to 16,384. The first is the initial condition.
	Interval float64 // The time between frames, 0.0001 to 1.
	Points   int     // 1 to 16,384. It does not affect accuracy.
	Extent   float64 // The share of the domain that is kept, 0.001 to 1.
}

func defaultCut() PDEBenchCut {
	return PDEBenchCut{Frames: 100, Interval: 0.02, Points: 128, Extent: 0.25}
}

func (c PDEBenchCut) validate() error {
	return errors.Join(
		inRange("Frames", c.Frames, 1, 1<<14),
		inRange("Interval", c.Interval, 1e-4, 1),
		inRange("Points", c.Points, 1, 1<<14),
		inRange("Extent", c.Extent, 1e-3, 1),
	)
}

func (c PDEBenchCut) grid() field.Grid {
	t, x := make([]float64, c.Frames), make([]float64, c.Points)
	for i := range t {
		t[i] = float64(i) * c.Interval
	}
	for j := range x {
		x[j] = firstCell + float64(j)*c.Extent/float64(c.Points)
	}
	return field.Grid{{Name: "t", Coords: t}, {Name: "x", Coords: x}}
}

// boundary is unknown for a part of the domain.
func (c PDEBenchCut) boundary() field.Boundary {
	if c.Extent == 1 {
		return field.Periodic
	}
	return field.UnknownBoundary
}

func (c PDEBenchCut) shrunk() PDEBenchCut {
	c.Frames, c.Points = 3, 4
	return c
}

// A profile is one of PDEBench's initial conditions.
type profile struct {
	offset float64
	waves  []wave
	folded bool    // The absolute value is taken.
	sign   float64 // ±1, applied after folding.
	window float64 // The left edge of a window outside which the profile is 0; 0 for none.
}

type wave struct{ amplitude, wavenumber, phase float64 }

// drawProfile follows the distribution of PDEBench's init_multi, as its scripts call it. That
// differs from the formula in its paper.
func drawProfile(rng *rand.Rand) profile {
	var drawn [4]int // How often each of the indices 1 to 4 comes up in two draws.
	drawn[rng.IntN(4)]++
	drawn[rng.IntN(4)]++
	var p profile
	for j, times := range drawn {
		// An index drawn twice doubles its wavenumber, and one not drawn adds a constant.
		w := wave{rng.Float64(), 2 * math.Pi * float64((j+1)*times) / (lastCell - firstCell), 2 * math.Pi * rng.Float64()}
		if times == 0 {
			p.offset += w.amplitude * math.Sin(w.phase)
		} else {
			p.waves = append(p.waves, w)
		}
	}
	p.folded = rng.Float64() < 0.1
	p.sign = float64(2*rng.IntN(2) - 1)
	// PDEBench uses one random number both to choose a window and to place it.
	if u := rng.Float64(); u < 0.1 {
		p.window = 0.1 + 0.35*u
	}
	return p
}

// at returns the profile at any x, with period 1.
func (p profile) at(x float64) float64 {
	// The waves repeat from the first cell to the last, so those two are equal. Holding that value
	// in the gap between them keeps the profile continuous.
	x = min(max(x-math.Floor(x), firstCell), lastCell)
	u := p.offset
	for _, w := range p.waves {
		u += w.amplitude * math.Sin(w.wavenumber*x+w.phase)
	}
	if p.folded {
		u = math.Abs(u)
	}
	if p.window > 0 {
		const width, edge = 0.45, 0.01
		u *= (math.Tanh((x-p.window)/edge) - math.Tanh((x-p.window-width)/edge)) / 2
	}
	return p.sign * u
}
