package equations

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/datasets/equations/internal/spectral"
	"github.com/goursat-lab/goursat/field"
)

// Custom is an equation of your own, u_t = L u + N(u), on the periodic domain [0, Length) or its
// square, without the end points. The solver chooses its grid and step as it does for [KdVBurgers].
//
// In each function, c holds the sample's coefficients in the order of Coefficients, and y and ky
// are 0 if there is one axis. The functions are called concurrently, and must depend on their
// arguments alone. Editing one makes [Generate] solve again.
type Custom struct {
	Name         string  // For the samples' labels.
	Axes         int     // Of space: 1 or 2.
	Length       float64 // 1e-9 to 1e9.
	Coefficients []NamedRange

	// Linear returns the factor by which L multiplies exp(i (kx x + ky y)). Each ∂/∂x gives a factor
	// i kx, so u_xx is -kx². It is integrated exactly, and should hold the highest derivative.
	Linear func(kx, ky float64, c []float64) complex128 `json:"-"`
	// Nonlinear returns the rest of u_t at a point, forcing included. Nil means none.
	Nonlinear func(p Point, c []float64) float64 `json:"-"`
	// Initial draws an initial condition, which must be smooth and periodic. Nil means the random
	// sines of [KdVBurgers], or with two axes those of [Heat2D].
	Initial func(rng *rand.Rand) func(x, y float64) float64 `json:"-"`

	Tolerance float64 // The relative error that the solver aims for, 1e-10 to 0.1.
	Sampling
}

// A NamedRange is a coefficient of a [Custom] equation, drawn uniformly from Min to Max.
type NamedRange struct {
	Name     string
	Min, Max float64
}

// A Point is the state of a solution at one time and place.
type Point struct {
	T, X, Y   float64
	U, Ux, Uy float64
	Laplacian float64 // u_xx + u_yy.
}

// DefaultCustom returns the domain and the sampling of [DefaultKdVBurgers], with no terms yet.
func DefaultCustom() Custom {
	return Custom{Name: "custom", Axes: 1, Length: length1D, Tolerance: 1e-4, Sampling: paperSampling1D}
}

// Validate reports every setting that is out of range.
func (e Custom) Validate() error {
	errs := []error{
		inRange("Axes", e.Axes, 1, 2), inRange("Length", e.Length, 1e-9, 1e9),
		validateTolerance(e.Tolerance), e.validate(e.Axes, 1e12),
	}
	for i, c := range e.Coefficients {
		errs = append(errs, Range{c.Min, c.Max}.validate(fmt.Sprintf("coefficient %q", c.Name), -1e30, 1e30))
		if c.Name == "" || slices.ContainsFunc(e.Coefficients[:i], func(d NamedRange) bool { return strings.EqualFold(c.Name, d.Name) }) {
			errs = append(errs, fmt.Errorf("equations: Coefficients[%d] is named %q, want a name of its own", i, c.Name))
		}
	}
	if e.Linear == nil {
		errs = append(errs, errors.New("equations: Linear is nil; give the linear term, such as complex(-kx*kx, 0) for u_xx"))
	}
	return errors.Join(errs...)
}

func (e Custom) miniature() Equation {
	e.Sampling, e.Tolerance = e.shrunk(), 0.02
	return e
}

func (e Custom) recipe() recipe {
	e.Coefficients = slices.Clone(e.Coefficients)
	r := recipe{name: e.Name, boundary: field.Periodic, grid: e.periodicGrid(e.Axes, 0, e.Length), probes: 1}
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		initial := e.drawInitial(rng)
		drawn, c := e.drawCoefficients(rng)
		return drawn, func(ctx context.Context, u []float32) error {
			if err := e.checkReal(c); err != nil {
				return err
			}
			return solvePeriodic(r.grid, "check Linear, Nonlinear and Initial, or add diffusion, lower End or raise Tolerance", spectral.Problem{
				Length:    e.Length,
				Linear:    func(kx, ky float64) complex128 { return e.Linear(kx, ky, c) },
				Nonlinear: func(g *spectral.Grid) spectral.Term { return e.term(g, c) },
				Initial:   initial(),
				Tolerance: e.Tolerance,
				MinPoints: 128 / (e.Axes * e.Axes), // So that a narrow forcing does not fall between points.
			})(ctx, u)
		}
	}
	return r
}

func (e Custom) drawCoefficients(rng *rand.Rand) (drawn coefficients, values []float64) {
	for _, c := range e.Coefficients {
		v := Range{c.Min, c.Max}.draw(rng)
		drawn, values = append(drawn, coefficient{c.Name, v}), append(values, v)
	}
	return drawn, values
}

// drawInitial leaves the costly part, the transform, to the function that it returns.
func (e Custom) drawInitial(rng *rand.Rand) func() spectral.Spectrum {
	if e.Initial == nil {
		s := drawSines(rng, e.Axes, e.Axes+1)
		return func() spectral.Spectrum { return s.spectrum(e.Axes) }
	}
	initial := e.Initial(rng)
	return func() spectral.Spectrum {
		t := spectral.NewTransform(e.Axes, spectral.MaxPoints(e.Axes))
		values, u := t.NewValues(), spectral.NewSpectrum(e.Axes, t.N/2-1)
		for i := range values {
			values[i] = initial(e.place(t, i))
		}
		t.Forward(u, values)
		return u
	}
}

// place returns the coordinates of point i of a transform.
func (e Custom) place(t *spectral.Transform, i int) (x, y float64) {
	dx := e.Length / float64(t.N)
	if e.Axes == 1 {
		return float64(i) * dx, 0
	}
	return float64(i/t.N) * dx, float64(i%t.N) * dx
}

// checkReal catches a linear term that would make u complex, which is a factor i left out.
func (e Custom) checkReal(c []float64) error {
	kx := 6 * math.Pi / e.Length
	ky := float64(e.Axes-1) * kx * 2 / 3
	if a, b := e.Linear(kx, ky, c), e.Linear(-kx, -ky, c); cmplx.Abs(a-cmplx.Conj(b)) > 1e-9*cmplx.Abs(a) {
		return fmt.Errorf("the function Linear gives %.4g at k and %.4g at -k, want conjugates; odd derivatives go in the imaginary part, and even ones in the real part", a, b)
	}
	return nil
}

func (e Custom) term(g *spectral.Grid, c []float64) spectral.Term {
	if e.Nonlinear == nil {
		return func(dst, _ spectral.Spectrum, _ float64) { clear(dst.V) }
	}
	values, ux, uy, laplacian := g.NewValues(), g.NewValues(), g.NewValues(), g.NewValues()
	return func(dst, u spectral.Spectrum, t float64) {
		derive := func(to []float64, symbol func(kx, ky float64) complex128) {
			for i, v := range u.V {
				dst.V[i] = v * symbol(g.Kx[i], g.Ky[i])
			}
			g.Inverse(to, dst)
		}
		g.Inverse(values, u)
		derive(ux, transport(-1, 0))
		derive(laplacian, diffusion(1))
		if e.Axes == 2 {
			derive(uy, transport(0, -1))
		}
		for i, v := range values {
			x, y := e.place(g.Transform, i)
			values[i] = e.Nonlinear(Point{t, x, y, v, ux[i], uy[i], laplacian[i]}, c)
		}
		g.Forward(dst, values)
	}
}

// probe returns the values of the functions at seeded arguments, over the whole time span and many
// scales. That shows edits which a short solution would not reach.
func (e Custom) probe() (values []float64) {
	rng := source(0, 0)
	anySize := func() float64 { return rng.NormFloat64() * math.Pow(10, Range{-2, 2}.draw(rng)) }
	second := float64(e.Axes - 1)
	for i := range 1024 {
		_, c := e.drawCoefficients(rng)
		p := Point{e.End * rng.Float64(), e.Length * rng.Float64(), second * e.Length * rng.Float64(), anySize(), anySize(), second * anySize(), anySize()}
		// One function that fails must not hide the others. If it fails in a solution, that says so.
		_ = catchPanic(func() {
			l := e.Linear(2*math.Pi*math.Round(anySize())/e.Length, second*2*math.Pi*math.Round(anySize())/e.Length, c)
			values = append(values, real(l), imag(l))
		})
		if e.Nonlinear != nil {
			_ = catchPanic(func() { values = append(values, e.Nonlinear(p, c)) })
		}
		if e.Initial != nil && i < 64 {
			_ = catchPanic(func() {
				initial := e.Initial(source(0, i))
				for range 16 {
					values = append(values, initial(e.Length*rng.Float64(), second*e.Length*rng.Float64()))
				}
			})
		}
	}
	return values
}
