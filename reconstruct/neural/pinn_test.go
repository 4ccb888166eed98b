package neural

import (
	"errors"
	"math"
	"testing"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

func smallPINN(steps int) PINN {
	c := DefaultPINN()
	c.Equation, c.Width, c.Depth, c.Batch, c.Physics, c.Steps = Equation{Speed: 1}, 16, 2, 64, 0.3, steps
	return c
}

func TestPINNDerivativesMatchFiniteDifferences(t *testing.T) {
	const h = 0.01
	f := func(s nn.Scope, in []*graph.Node) []*graph.Node {
		u := PINN{Width: 8, Depth: 3}.network(s, in[0])
		return []*graph.Node{u.u, u.t, u.x, u.xx}
	}
	for _, p := range [][2]float32{{0, 0}, {-0.4, 0.3}, {0.6, -0.1}} {
		points := tensors.FromValue([][]float32{{p[0], p[1]}, {p[0] - h, p[1]}, {p[0] + h, p[1]}, {p[0], p[1] - h}, {p[0], p[1] + h}})
		out := must(newEngine(drawn(f, points))(f, points))
		u := nn.Convert[float64](out[0])
		for i, want := range []float64{(u[2] - u[1]) / (2 * h), (u[4] - u[3]) / (2 * h), (u[4] - 2*u[0] + u[3]) / (h * h)} {
			if got := float64(out[1+i][0]); math.Abs(got-want) > 0.02*math.Abs(want)+1e-3 {
				t.Errorf("at %v, %s is %g, and its finite difference %g", p, []string{"u_t", "u_x", "u_xx"}[i], got, want)
			}
		}
	}
}

// Readings on the edges alone leave the inside to the equation, so a wrong one must do much worse.
func TestPINNRecoversExactSolutions(t *testing.T) {
	g := field.Grid{field.Span("t", 10, 12, 21), field.Span("x", -3, 5, 21)}
	for _, tc := range []struct {
		name         string
		right, wrong Equation
		u            func(t, x float64) float64
	}{
		{"advection", Equation{Speed: 2}, Equation{Speed: 1}, func(t, x float64) float64 { return 50 + 9*math.Sin(x-2*t) }},
		{"heat", Equation{Viscosity: 1}, Equation{Viscosity: 0.3}, func(t, x float64) float64 { return math.Exp(-t) * math.Sin(x) * 1e3 }},
		{"a viscous shock", Equation{Nonlinear: 0.5, Viscosity: 0.7}, Equation{Nonlinear: 0.25, Viscosity: 0.7},
			func(t, x float64) float64 { return 4 - 2*math.Tanh((x+1-2*t)/1.4) }},
	} {
		truth := must(field.FromFunc(g, func(p []float64) float64 { return tc.u(p[0]-10, p[1]) }))
		edges := func(uint64) field.Mask { return startAndEnds{} }
		score := func(e Equation) float64 {
			c := smallPINN(800)
			c.Equation = e
			return rmse(private(t), c, field.Fields{truth}, edges)
		}
		right, wrong, linear := score(tc.right), score(tc.wrong), rmse(t.Context(), classical.Linear{}, field.Fields{truth}, edges)
		t.Logf("%s: RMSE %.3g, wrong %.3g, linear %.3g", tc.name, right, wrong, linear)
		if !(right < min(wrong, linear)/5) {
			t.Errorf("%s: the RMSE is %.3g, want under a fifth of %.3g with a wrong equation and of linear interpolation's %.3g", tc.name, right, wrong, linear)
		}
	}
}

// startAndEnds observes the first frame and both ends of the others.
type startAndEnds struct{}

func (startAndEnds) Pick(g field.Grid) (points []int, _ error) {
	n := len(g[1].Coords)
	for i := range g.Len() {
		if i < n || i%n == 0 || i%n == n-1 {
			points = append(points, i)
		}
	}
	return points, nil
}

func TestPINNKey(t *testing.T) {
	c := smallPINN(5)
	other := c
	other.Equation.Speed++
	if key := c.Key(); key == "" || key != smallPINN(5).Key() || key == other.Key() || key == smallPINN(6).Key() || DefaultPINN().Key() == "" {
		t.Errorf("the key %q does not follow the settings", key)
	}
}

func TestEquationOf(t *testing.T) {
	label := func(e equations.Equation) field.Label {
		return must(must(equations.Generate(private(t), e, 1, 1)).At(0)).Label
	}
	file := func(equation, name string, value float64) field.Label {
		return field.Label{Equation: equation, Coefficients: []field.Coefficient{{Name: name, Value: value}}}
	}
	for _, tc := range []struct {
		label field.Label
		want  Equation
	}{
		{label(equations.DefaultPDEBenchAdvection()), Equation{Speed: 0.4}},
		{label(equations.DefaultPDEBenchBurgers()), Equation{Nonlinear: 1, Viscosity: 0.01 / math.Pi}},
		{file("pdebench-advection", "beta", 2), Equation{Speed: 2}},
		{file("pdebench-burgers", "Nu", 0.1), Equation{Nonlinear: 1, Viscosity: 0.1 / math.Pi}},
		{field.Label{}, Equation{}},
		{file("heat", "nu", 1), Equation{}},
		{file("advection", "speed", 1), Equation{}},
	} {
		got, err := EquationOf(tc.label)
		gap := math.Abs(got.Speed-tc.want.Speed) + math.Abs(got.Nonlinear-tc.want.Nonlinear) + math.Abs(got.Viscosity-tc.want.Viscosity)
		if gap > 1e-7 || errors.Is(err, errors.ErrUnsupported) != (tc.want == Equation{}) {
			t.Errorf("the label %v gives %+v and the error %v, want %+v", tc.label, got, err, tc.want)
		}
	}
}
