package equations

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

// maxError is NaN if either side has one.
func maxError(a, b []float64) (e float64) {
	for i := range a {
		e = max(e, math.Abs(a[i]-b[i]))
	}
	return e
}

func solveBurgers(s coleHopf, initial func(float64) float64, cut PDEBenchCut) []float64 {
	u := make([]float32, cut.Frames*cut.Points)
	s.solve(initial, cut.grid()[1].Coords, u)
	return widen(u)
}

// hardProfiles have a front, kinks, and steep edges on a large constant.
var hardProfiles = []profile{
	{offset: 0.5, sign: 1, waves: []wave{{1, 2 * math.Pi / (lastCell - firstCell), 1}, {0.9, 4 * math.Pi / (lastCell - firstCell), 2}}},
	{offset: 0.1, sign: -1, folded: true, waves: []wave{{1, 16 * math.Pi / (lastCell - firstCell), 0.3}}},
	{offset: 3, sign: 1, window: 0.1, waves: []wave{{1, 4 * math.Pi / (lastCell - firstCell), -1.5}}},
}

// The expected moments follow from PDEBench's recipe by hand.
func TestProfileDistribution(t *testing.T) {
	const n = 20_000
	var offsets, squares []float64
	var folded, negative, windowed float64
	wavenumbers := map[int]float64{}
	for i := range n {
		p := drawProfile(source(1, i))
		offsets = append(offsets, p.offset)
		for _, w := range p.waves {
			wavenumbers[int(math.Round(w.wavenumber/(2*math.Pi)))]++
		}
		if p.folded {
			folded++
		}
		if p.sign < 0 {
			negative++
		}
		if p.window == 0 {
			squares = append(squares, math.Pow(p.at(float64(i)/n), 2))
		} else if windowed++; p.window < 0.1 || p.window >= 0.135 {
			t.Fatalf("a window starts at %g, want 0.1 to 0.135", p.window)
		}
		if a, b := p.at(-1e-12), p.at(1e-12); math.Abs(a-b) > 1e-7 {
			t.Fatalf("profile %d jumps from %g to %g at x = 0", i, a, b)
		}
	}
	check := func(name string, got, want, tolerance float64) {
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("%s is %.4f, want %.4f", name, got, want)
		}
	}
	check("deviation of the offset", stat.StdDev(offsets, nil), math.Sqrt(2.25/6), 0.01)
	check("mean square", stat.Mean(squares, nil), 4.0/6, 0.02)
	check("share folded", folded/n, 0.1, 0.01)
	check("share negated", negative/n, 0.5, 0.01)
	check("share windowed", windowed/n, 0.1, 0.01)
	for k, sixteenths := range []float64{0, 6, 7, 6, 7, 0, 1, 0, 1} {
		check("share with a wavenumber", wavenumbers[k]/n, sixteenths/16, 0.01)
	}
}

func TestAdvectionShiftsRight(t *testing.T) {
	const points = 50 // One cell a frame.
	eq := PDEBenchAdvection{0.4, PDEBenchCut{Frames: 60, Interval: 0.05, Points: points, Extent: 1}}
	for i := range 30 {
		u := sample(t, eq, 1, i).Values
		for frame := range eq.Frames {
			cut := points - frame%points
			if e := maxError(u[frame*points:][:points], slices.Concat(u[cut:points], u[:cut])); !(e < 1e-6) {
				t.Fatalf("sample %d, frame %d is %g from the shifted first frame", i, frame, e)
			}
		}
	}
}

// The default cuts are every second frame, and cells 0 to 255, of PDEBench's whole grid.
func TestCutsAreSubsets(t *testing.T) {
	whole := PDEBenchCut{Frames: 201, Interval: 0.01, Points: 1024, Extent: 1}
	for _, stride := range []int{1, 2} {
		advection, burgers := DefaultPDEBenchAdvection(), DefaultPDEBenchBurgers()
		advection.Points, burgers.Points = 256/stride, 256/stride
		for _, pair := range [][2]Equation{{advection, PDEBenchAdvection{0.4, whole}}, {burgers, PDEBenchBurgers{0.01, whole}}} {
			all := sample(t, pair[1], 1, 0).Values
			var want []float64
			for frame := 0; frame < 200; frame += 2 {
				for cell := 0; cell < 256; cell += stride {
					want = append(want, all[frame*1024+cell])
				}
			}
			if e := maxError(want, sample(t, pair[0], 1, 0).Values); !(e < 1e-5) {
				t.Errorf("%+v is %g from the whole solution", pair[0], e)
			}
		}
	}
}

// A periodic row of heat kernels gives an exact sawtooth wave, whose fronts are sharp for small nu.
func TestBurgersSawtooth(t *testing.T) {
	for _, nu := range []float64{0.001 / math.Pi, 0.01 / math.Pi, 0.1} {
		exact := func(t, x float64) float64 {
			const drift, age = -0.7, 1.5
			x, t = math.Remainder(x-drift*t, 1), t+age
			var phi, moment float64
			for m := -8.0; m <= 8; m++ {
				g := math.Exp(-(x - m) * (x - m) / (4 * nu * t))
				phi, moment = phi+g, moment+g*(x-m)/t
			}
			return drift + moment/phi
		}
		cut := PDEBenchCut{Frames: 30, Interval: 0.07, Points: 333, Extent: 1}
		got := solveBurgers(newColeHopf(nu, cut.Interval), func(x float64) float64 { return exact(0, x) }, cut)
		want, grid := make([]float64, len(got)), cut.grid()
		for i := range want {
			p := grid.Point(i)
			want[i] = exact(p[0], p[1])
		}
		if e := maxError(got, want); !(e < 1e-5) {
			t.Errorf("nu = %g: the error is %g", nu, e)
		}
	}
}

// finiteDifferences solves Burgers' equation on n points with central differences
// and Heun's method, to second order, and returns the cut's last frame. n/cut.Points must be whole.
func finiteDifferences(nu float64, initial func(float64) float64, n int, cut PDEBenchCut) []float64 {
	h, end := 1/float64(n), float64(cut.Frames-1)*cut.Interval
	steps := math.Ceil(end / (0.2 * h * h / nu))
	u, v, w := make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range u {
		u[j] = initial(firstCell + float64(j)*h)
	}
	euler := func(to, u []float64) {
		for j := range u {
			l, r := u[(j+n-1)%n], u[(j+1)%n]
			to[j] = u[j] + end/steps*(nu*(l-2*u[j]+r)/(h*h)-(r*r-l*l)/(4*h))
		}
	}
	for range int(steps) {
		euler(v, u)
		euler(w, v)
		floats.Add(u, w)
		floats.Scale(0.5, u)
	}
	frame := make([]float64, cut.Points)
	for j := range frame {
		frame[j] = u[j*n/cut.Points]
	}
	return frame
}

func TestFiniteDifferencesConvergeToBurgers(t *testing.T) {
	const nu = 0.01 / math.Pi
	eq := PDEBenchBurgers{0.01, PDEBenchCut{Frames: 11, Interval: 0.02, Points: 256, Extent: 1}}
	for i := range 3 {
		u := sample(t, eq, 1, i).Values
		last, initial := u[len(u)-eq.Points:], drawProfile(source(1, i)).at
		coarse := maxError(last, finiteDifferences(nu, initial, 512, eq.PDEBenchCut))
		fine := maxError(last, finiteDifferences(nu, initial, 1024, eq.PDEBenchCut))
		if order := math.Log2(coarse / fine); !(math.Abs(order-2) < 0.2 && fine < 0.01) {
			t.Errorf("sample %d: differences %.1e and %.1e, order %.2f, want 2", i, coarse, fine, order)
		}
	}
}

func TestBurgersRefinement(t *testing.T) {
	cut := PDEBenchCut{Frames: 50, Interval: 0.02, Points: 256, Extent: 1}
	for _, tc := range []struct{ nu, tolerance float64 }{{0.001, 1e-3}, {0.01, 1e-4}, {10, 1e-5}} {
		s := newColeHopf(tc.nu/math.Pi, cut.Interval)
		finer := s
		finer.dt, finer.steps, finer.nodes, finer.fine = s.dt/2, 2*s.steps, 3*s.nodes, 8*s.fine
		for i, p := range hardProfiles {
			e := maxError(solveBurgers(s, p.at, cut), solveBurgers(finer, p.at, cut))
			if t.Logf("Nu = %g, profile %d: refining changes u by %.1e", tc.nu, i, e); !(e < tc.tolerance) {
				t.Errorf("want under %g", tc.tolerance)
			}
		}
	}
}

// The mean is conserved, energy falls, and u stays within its initial range.
func TestBurgersInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const points = 1024
		eq := PDEBenchBurgers{
			rapid.Float64Range(0.01, 1).Draw(t, "nu"),
			PDEBenchCut{Frames: 6, Interval: rapid.Float64Range(1e-4, 0.4).Draw(t, "interval"), Points: points, Extent: 1},
		}
		u := sample(t, eq, rapid.Uint64().Draw(t, "seed"), 0).Values
		for i := 1; i < eq.Frames; i++ {
			before, now := u[(i-1)*points:][:points], u[i*points:][:points]
			if change := stat.Mean(now, nil) - stat.Mean(before, nil); !(math.Abs(change) < 5e-5) {
				t.Errorf("frame %d: the mean moved by %g", i, change)
			}
			if gain := (floats.Dot(now, now) - floats.Dot(before, before)) / points; !(gain < 1e-5) {
				t.Errorf("frame %d: the energy rose by %g", i, gain)
			}
			if !(slices.Max(now) < slices.Max(before)+1e-3 && slices.Min(now) > slices.Min(before)-1e-3) {
				t.Errorf("frame %d leaves the range of the one before", i)
			}
		}
	})
}
