package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
	"github.com/goursat-lab/goursat/internal/ml/solver"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

// PathIndependence is section 3.2 of the Neural PDE paper. A Neural PDE and a pair of Neural ODEs
// learn a function on [−π, π]², integrating along x and then y. Both are then solved along y and then x.
//
// The two models have the same state, steps and optimiser, and about the same number of weights.
type PathIndependence struct {
	Target func(x, y float64) float64
	// State is the size of the integrated state. With 1 the state is the function itself, as in the
	// paper. A larger one starts from a learned value, and is read out by a linear layer.
	State        int
	Points       int // Per axis. The solver takes one step per interval.
	Width        int // Of the two hidden layers of the Neural PDE's three networks. The ODEs' two are wider.
	Solver       npde.Solver
	Steps        int
	LearningRate float64 // 0 means 0.02, or 0.7/√Steps if that is less: a long training diverges at 0.02.
	Seed         uint64
}

// DefaultPathIndependence returns the paper's experiment, on sin x cos y.
func DefaultPathIndependence(b Budget) PathIndependence {
	return PathIndependence{
		Target: func(x, y float64) float64 { return math.Sin(x) * math.Cos(y) },
		State:  1, Points: b.Choose(9, 25, 65), Width: b.Choose(8, 32, 64), Solver: npde.Heun,
		Steps: b.Choose(10, 1200, 5000), Seed: 1,
	}
}

// Paths is the outcome of [PathIndependence]. Its fields are on an (x, y) grid.
type Paths struct {
	Truth    *field.Field
	Gradient *field.Field // Of the truth, in two channels.
	PDE, ODE PathModel
}

// A PathModel is one trained model, solved along both paths.
type PathModel struct {
	XY, YX           *field.Field // Along x then y, as in training; and along y then x.
	ErrorXY, ErrorYX *field.Field // Those less the truth.
	RMSEXY, RMSEYX   float64
	Gap              float64      // The root mean square of XY − YX.
	Gradient         *field.Field // The derivatives that the model's networks give, in two channels.
	Weights          int
	Loss             []float64 // At each step.
}

// String returns the errors as a table.
func (p *Paths) String() string {
	s := fmt.Sprintf("%-12s %8s %14s %14s %10s\n", "model", "weights", "RMSE x then y", "RMSE y then x", "gap")
	for i, m := range []PathModel{p.PDE, p.ODE} {
		s += fmt.Sprintf("%-12s %8d %14.4f %14.4f %10.4f\n", [...]string{"Neural PDE", "Neural ODEs"}[i], m.Weights, m.RMSEXY, m.RMSEYX, m.Gap)
	}
	return s
}

// Figure draws the truth and each model on both paths, with their errors below: the paper's Figure 3.
func (p *Paths) Figure() *figure.Figure {
	fields, errs := []figure.Panel{{Title: "Truth", Field: p.Truth}}, []figure.Panel{{}}
	for i, m := range []PathModel{p.PDE, p.ODE} {
		name := [...]string{"PDE", "ODEs"}[i]
		fields = append(fields, figure.Panel{Title: name + ", x then y", Field: m.XY}, figure.Panel{Title: name + ", y then x", Field: m.YX})
		errs = append(errs, figure.Panel{Title: "Error", Field: m.ErrorXY}, figure.Panel{Title: "Error", Field: m.ErrorYX})
	}
	return figure.Stack(figure.Fields(fields...), figure.Differences(errs...))
}

// Gradients draws the true gradient beside those that the models' networks give.
func (p *Paths) Gradients() *figure.Figure {
	return figure.Vectors(figure.Panel{Title: "True gradient", Field: p.Gradient},
		figure.Panel{Title: "Neural PDE", Field: p.PDE.Gradient}, figure.Panel{Title: "Neural ODEs: (F₁, F₂)", Field: p.ODE.Gradient})
}

// Validate reports every field that is out of range.
func (c PathIndependence) Validate() error {
	errs := checkPathTraining(c.State, c.Points, 257, c.Width, c.Steps, c.Solver, c.LearningRate)
	if c.Target == nil {
		errs = append(errs, errors.New("experiments: Target is nil; start from DefaultPathIndependence"))
	}
	return errors.Join(errs...)
}

func checkPathTraining(state, points, mostPoints, width, steps int, method npde.Solver, rate float64) (errs []error) {
	within := func(name string, value, least, most int) {
		if value < least || value > most {
			errs = append(errs, fmt.Errorf("experiments: %s is %d, want %d to %d", name, value, least, most))
		}
	}
	within("State", state, 1, 256)
	within("Points", points, 2, mostPoints)
	within("Width", width, 1, 1024)
	within("Steps", steps, 1, 1e8)
	if _, ok := solver.Methods[string(method)]; !ok {
		errs = append(errs, fmt.Errorf("experiments: Solver is %q, want npde.Euler, npde.Heun or npde.RK4", method))
	}
	if !(rate >= 0) || math.IsInf(rate, 0) {
		errs = append(errs, fmt.Errorf("experiments: LearningRate is %g, want a finite number above 0, or 0 for one that suits Steps", rate))
	}
	return errs
}

// Run trains both models, or loads them, and solves each along both paths.
func (c PathIndependence) Run(ctx context.Context) (*Paths, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	grid := field.Grid{field.Span("x", -math.Pi, math.Pi, c.Points), field.Span("y", -math.Pi, math.Pi, c.Points)}
	target := func(p []float64) float64 { return c.Target(p[0], p[1]) }
	truth, err := field.FromFunc(grid, target)
	if err != nil {
		return nil, err
	}
	if truth.Validate() != nil || floats.HasNaN(truth.Values) {
		return nil, errors.New("experiments: Target must be finite everywhere on [−π, π]²")
	}
	truth.Channels = []field.Channel{{Name: "f"}}
	paths := &Paths{Truth: truth, Gradient: &field.Field{Grid: grid, Channels: gradientChannels()}}
	for i := range grid.Len() {
		paths.Gradient.Values = append(paths.Gradient.Values, fd.Gradient(nil, target, grid.Point(i), &fd.Settings{Formula: fd.Central})...)
	}
	if paths.PDE, err = c.train(ctx, "Neural PDE", truth, c.solvePDE); err != nil {
		return nil, err
	}
	if paths.ODE, err = c.train(ctx, "Neural ODEs", truth, c.solveODEs); err != nil {
		return nil, err
	}
	return paths, nil
}

func gradientChannels() []field.Channel {
	return []field.Channel{{Name: "∂f/∂x"}, {Name: "∂f/∂y"}}
}

func reproducePaths(ctx context.Context, b Budget) ([]Result, error) {
	type trial struct {
		state int
		odes  bool
	}
	table, err := runs.Sweep(ctx, trial{}, repeatSeeds(b), func(ctx context.Context, t trial, seed uint64) ([]runs.Metric, error) {
		c := DefaultPathIndependence(b)
		c.State, c.Seed = t.state, seed
		paths, err := c.Run(ctx)
		if err != nil {
			return nil, err
		}
		m := paths.PDE
		if t.odes {
			m = paths.ODE
		}
		return []runs.Metric{{Name: "RMSE x then y", Value: m.RMSEXY}, {Name: "RMSE y then x", Value: m.RMSEYX}, {Name: "gap", Value: m.Gap}}, nil
	},
		runs.Vary("state", func(t *trial, size int) { t.state = size }, 1, 4),
		runs.Vary("model", func(t *trial, odes bool) { t.odes = odes }, false, true).Labeled("Neural PDE", "Neural ODEs"))
	return titled("sin x cos y", table), err
}
