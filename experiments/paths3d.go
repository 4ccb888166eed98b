package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/ml/nn"
	"github.com/goursat-lab/goursat/internal/ml/solver"
	"github.com/goursat-lab/goursat/internal/ml/train"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

// PathIndependence3D is [PathIndependence] in three variables, after appendix B.2 of the Neural PDE
// paper. A Neural PDE of seven networks and three Neural ODEs learn a function on [0, π]³, integrating
// along x, y and then z. Both are then solved in all six orders.
type PathIndependence3D struct {
	Target       func(x, y, z float64) float64
	State        int // The size of the integrated state, which starts from a learned value and is read out linearly.
	Points       int // Per axis. The solver takes one step per interval.
	Width        int // Of the two hidden layers of the Neural PDE's networks. The ODEs' are wider, for as many weights.
	Solver       npde.Solver
	Steps        int
	LearningRate float64 // 0 means 0.02, or 0.7/√Steps if that is less: a long training diverges at 0.02.
	Seed         uint64
}

// DefaultPathIndependence3D returns the experiment on sin x cos y cos z.
func DefaultPathIndependence3D(b Budget) PathIndependence3D {
	return PathIndependence3D{
		Target: func(x, y, z float64) float64 { return math.Sin(x) * math.Cos(y) * math.Cos(z) },
		State:  4, Points: b.Choose(3, 11, 33), Width: b.Choose(4, 16, 64), Solver: npde.Heun,
		Steps: b.Choose(3, 800, 5000), Seed: 1,
	}
}

// Paths3D is the outcome of [PathIndependence3D]. Its fields are on an (x, y, z) grid.
type Paths3D struct {
	Truth                  *field.Field
	PDE, ODE               []Path3D // All six orders, with that of training first.
	PDEWeights, ODEWeights int
}

// A Path3D is one trained model, solved in one order.
type Path3D struct {
	Order string // Such as "xzy".
	Field *field.Field
	RMSE  float64
	Gap   float64 // The root mean square of the difference from the order of training.
}

// String returns the errors as a table.
func (p *Paths3D) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "%-5s %10s %10s %10s %10s\n", "order", "PDE RMSE", "PDE gap", "ODEs RMSE", "ODEs gap")
	for i, pde := range p.PDE {
		fmt.Fprintf(&s, "%-5s %10.4f %10.4f %10.4f %10.4f\n", pde.Order, pde.RMSE, pde.Gap, p.ODE[i].RMSE, p.ODE[i].Gap)
	}
	fmt.Fprintf(&s, "The Neural PDE has %d weights, and the Neural ODEs %d.\n", p.PDEWeights, p.ODEWeights)
	return s.String()
}

// Validate reports every field that is out of range.
func (c PathIndependence3D) Validate() error {
	errs := checkPathTraining(c.State, c.Points, 65, c.Width, c.Steps, c.Solver, c.LearningRate)
	if c.Target == nil {
		errs = append(errs, errors.New("experiments: Target is nil; start from DefaultPathIndependence3D"))
	}
	return errors.Join(errs...)
}

// Run trains both models, or loads them, and solves each in every order.
func (c PathIndependence3D) Run(ctx context.Context) (*Paths3D, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	grid := field.Grid{field.Span("x", 0, math.Pi, c.Points), field.Span("y", 0, math.Pi, c.Points), field.Span("z", 0, math.Pi, c.Points)}
	truth, err := field.FromFunc(grid, func(p []float64) float64 { return c.Target(p[0], p[1], p[2]) })
	if err != nil {
		return nil, err
	}
	if truth.Validate() != nil || floats.HasNaN(truth.Values) {
		return nil, errors.New("experiments: Target must be finite everywhere on [0, π]³")
	}
	truth.Channels = []field.Channel{{Name: "f"}}
	paths := &Paths3D{Truth: truth}
	if paths.PDE, paths.PDEWeights, err = c.train(ctx, "Neural PDE", truth, c.solvePDE); err != nil {
		return nil, err
	}
	if paths.ODE, paths.ODEWeights, err = c.train(ctx, "Neural ODEs", truth, c.solveODEs); err != nil {
		return nil, err
	}
	return paths, nil
}

// An orderSolver integrates from corner [1, State] along the axes in order. The result's points are in that order too.
type orderSolver func(s nn.Scope, axis solver.Axis, corner *Node, order []int) *Node

func (c PathIndependence3D) solvePDE(s nn.Scope, axis solver.Axis, corner *Node, order []int) *Node {
	p := solver.Problem{Axes: []solver.Axis{axis, axis, axis}, Method: solver.Methods[string(c.Solver)]}
	p.Derivative = func(along solver.Set, coords, h *Node) *Node {
		return derivative(s.In(fmt.Sprint("derivative", along)), coords, h, c.Width)
	}
	return p.Solve(corner, order...)
}

// solveODEs follows the paper's equations 52 to 54.
func (c PathIndependence3D) solveODEs(s nn.Scope, axis solver.Axis, h *Node, order []int) *Node {
	weights := func(axes, width int) int { return width*(axes+2*c.State+width+2) + c.State }
	width := c.Width
	for 3*weights(1, width) < 7*weights(3, c.Width) {
		width++
	}
	for _, along := range order {
		h = Reshape(Stack(solver.Methods[string(c.Solver)].March(axis, h, odeRate(s, axis, along, width)), 1), -1, c.State)
	}
	return h
}

// solve returns the function [x × y × z].
func (c PathIndependence3D) solve(s nn.Scope, with orderSolver, order []int) *Node {
	axis := solver.Axis{field.Span("", -math.Pi/2, math.Pi/2, c.Points).Coords} // Centred, for the networks' sake.
	h := Reshape(with(s, axis, s.Variable("start", nn.Plain, 0, 0.3, 1, c.State), order), -1, c.State)
	f := nn.Product(h, s.Variable("readout", nn.Plain, 0, 1/math.Sqrt(float64(c.State)), c.State, 1))
	f = Reshape(f, c.Points, c.Points, c.Points)
	return Reshape(TransposeAllAxes(f, slices.Index(order, 0), slices.Index(order, 1), slices.Index(order, 2)), -1)
}

// train returns a model's solution in each order, and its number of weights.
func (c PathIndependence3D) train(ctx context.Context, name string, truth *field.Field, with orderSolver) (paths []Path3D, count int, err error) {
	orders := [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}
	job := pathJob(name, train.Config{Steps: c.Steps, Rate: c.LearningRate, Seed: c.Seed}, truth, func(s nn.Scope) *Node {
		return c.solve(s, with, orders[0])
	})
	job.Remedy = "Points, Width or State"
	if err := job.CheckMemory(ctx); err != nil {
		return nil, 0, fmt.Errorf("experiments: %w", err)
	}
	weights, err := trainPath(ctx, job, c.State, c.Points, c.Width, c.Solver)
	if err != nil {
		return nil, 0, err
	}
	b, err := backend.Light()
	if err != nil {
		return nil, 0, err
	}
	program, err := nn.Build(b, func(s nn.Scope, _ []*Node) (solutions []*Node) {
		for _, order := range orders {
			solutions = append(solutions, c.solve(s, with, order))
		}
		return solutions
	})
	if err != nil {
		return nil, 0, err
	}
	defer program.Close()
	solutions, err := program.Run(nn.NewState(weights))
	if err != nil {
		return nil, 0, err
	}
	rms := func(a, b []float64) float64 { return floats.Distance(a, b, 2) / math.Sqrt(float64(len(a))) }
	for i, order := range orders {
		values := nn.Convert[float64](solutions[i])
		paths = append(paths, Path3D{
			Order: truth.Grid[order[0]].Name + truth.Grid[order[1]].Name + truth.Grid[order[2]].Name,
			Field: &field.Field{Grid: truth.Grid, Channels: truth.Channels, Values: values},
			RMSE:  rms(values, truth.Values), Gap: rms(values, nn.Convert[float64](solutions[0])),
		})
	}
	return paths, countWeights(program), nil
}

func reproducePaths3D(ctx context.Context, b Budget) ([]Result, error) {
	table, err := runs.Sweep(ctx, false, repeatSeeds(b), func(ctx context.Context, odes bool, seed uint64) ([]runs.Metric, error) {
		c := DefaultPathIndependence3D(b)
		c.Seed = seed
		result, err := c.Run(ctx)
		if err != nil {
			return nil, err
		}
		paths := result.PDE
		if odes {
			paths = result.ODE
		}
		var metrics []runs.Metric
		for _, p := range paths {
			metrics = append(metrics, runs.Metric{Name: "RMSE " + p.Order, Value: p.RMSE})
		}
		return metrics, nil
	}, runs.Vary("model", func(t *bool, odes bool) { *t = odes }, false, true).Labeled("Neural PDE", "Neural ODEs"))
	return titled("sin x cos y cos z", table), err
}
