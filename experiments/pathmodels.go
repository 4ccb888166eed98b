package experiments

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/ml/nn"
	"github.com/goursat-lab/goursat/internal/ml/solver"
	"github.com/goursat-lab/goursat/internal/ml/train"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/npde"
)

// A pathSolver integrates from corner [1, State] along the axis first, then along the other. It returns
// the state, and a function for its derivative along the other axis, both [first, other, 1, State].
type pathSolver func(s nn.Scope, axis solver.Axis, corner *Node, first int) (h *Node, slope func() *Node)

// derivative is a network from coords [rows, k] and h [rows, State] to [rows, State].
func derivative(s nn.Scope, coords, h *Node, width int) *Node {
	return s.Dense("out", s.Hidden(Concatenate([]*Node{coords, h}, 1), width, 2, Tanh), h.Shape().Dim(1), 0.1)
}

func (c PathIndependence) solvePDE(s nn.Scope, axis solver.Axis, corner *Node, first int) (*Node, func() *Node) {
	p := solver.Problem{Axes: []solver.Axis{axis, axis}, Method: solver.Methods[string(c.Solver)]}
	p.Derivative = func(along solver.Set, coords, h *Node) *Node {
		return derivative(s.In(fmt.Sprint("derivative", along)), coords, h, c.Width)
	}
	h := p.Solve(corner, first, 1-first)
	return h, func() *Node { return p.Slope(h, first, 1-first) }
}

// odeRate is one axis's Neural ODE, which sees its own coordinate and the state.
func odeRate(s nn.Scope, axis solver.Axis, along, width int) func(solver.Place, *Node) *Node {
	return func(at solver.Place, h *Node) *Node {
		coord := BroadcastToDims(Scalar(h.Graph(), h.DType(), axis.At(at, 0)), h.Shape().Dim(0), 1)
		return derivative(s.In(fmt.Sprint("derivative", along)), coord, h, width)
	}
}

// solveODEs follows the paper's equations 2 and 3.
func (c PathIndependence) solveODEs(s nn.Scope, axis solver.Axis, corner *Node, first int) (*Node, func() *Node) {
	width := int(math.Ceil(float64(c.Width) * math.Sqrt(1.5))) // Two networks against three.
	rate := func(along int) func(solver.Place, *Node) *Node { return odeRate(s, axis, along, width) }
	method := solver.Methods[string(c.Solver)]
	lines := method.March(axis, Concatenate(method.March(axis, corner, rate(first)), 0), rate(1-first))
	return InsertAxes(Stack(lines, 1), 2), func() *Node {
		slopes := make([]*Node, len(lines))
		for i, line := range lines {
			slopes[i] = rate(1-first)(solver.Place{Index: i}, line)
		}
		return InsertAxes(Stack(slopes, 1), 2)
	}
}

// solve returns the function along one path, and a function for its derivative along the path's
// second axis, both [x × y, 1].
func (c PathIndependence) solve(s nn.Scope, truth *field.Field, with pathSolver, first int) (*Node, func() *Node) {
	corner := s.Variable("corner", nn.Fixed, truth.Values[0], 0, 1, 1)
	if c.State > 1 {
		corner = s.Variable("start", nn.Plain, 0, 0.3, 1, c.State)
	}
	read := func(h *Node) *Node {
		if first == 1 {
			h = Transpose(h, 0, 1)
		}
		if h = Reshape(h, -1, c.State); c.State == 1 {
			return h
		}
		return nn.Product(h, s.Variable("readout", nn.Plain, 0, 1/math.Sqrt(float64(c.State)), c.State, 1))
	}
	h, slope := with(s, solver.Axis{truth.Grid[0].Coords}, corner, first)
	return read(h), func() *Node { return read(slope()) }
}

func (c PathIndependence) train(ctx context.Context, name string, truth *field.Field, with pathSolver) (PathModel, error) {
	job := pathJob(name, train.Config{Steps: c.Steps, Rate: c.LearningRate, Seed: c.Seed}, truth, func(s nn.Scope) *Node {
		f, _ := c.solve(s, truth, with, 0)
		return Reshape(f, -1)
	})
	weights, err := trainPath(ctx, job, c.State, c.Points, c.Width, c.Solver)
	if err != nil {
		return PathModel{}, err
	}
	return c.evaluate(truth, with, weights)
}

// pathJob fits what solve returns to the truth's values.
func pathJob(name string, c train.Config, truth *field.Field, solve func(nn.Scope) *Node) train.Job {
	c.Clip, c.Muon, c.Rate = 0.1, true, cmp.Or(c.Rate, min(0.02, 0.7/math.Sqrt(float64(c.Steps))))
	return train.Job{Name: name, Config: c, Forms: []train.Form{{
		Loss: func(s nn.Scope, _ []*Node) *Node {
			f := solve(s)
			return nn.MeanSquare(Sub(f, Const(f.Graph(), nn.Convert[float32](truth.Values))))
		},
	}}}
}

// trainPath returns the job's weights. The sizes only describe its run.
func trainPath(ctx context.Context, job train.Job, state, points, width int, method npde.Solver) (map[string]store.Tensor, error) {
	code, err := job.Fingerprint()
	if err != nil {
		return nil, err
	}
	spec := store.Spec{Kind: "path-independence", Version: 1, Code: code, Config: struct {
		Model                string
		State, Points, Width int
		Solver               npde.Solver
		Training             train.Config
	}{job.Name, state, points, width, method, job.Config}}
	weights, err := job.Stored(ctx, spec, train.Feed{})
	if err != nil {
		return nil, fmt.Errorf("experiments: training the %s: %w", job.Name, err)
	}
	return weights, nil
}

func (c PathIndependence) evaluate(truth *field.Field, with pathSolver, weights map[string]store.Tensor) (PathModel, error) {
	b, err := backend.Light()
	if err != nil {
		return PathModel{}, err
	}
	program, err := nn.Build(b, func(s nn.Scope, _ []*Node) []*Node {
		xy, alongY := c.solve(s, truth, with, 0)
		yx, alongX := c.solve(s, truth, with, 1)
		return []*Node{xy, yx, Concatenate([]*Node{alongX(), alongY()}, 1)}
	})
	if err != nil {
		return PathModel{}, err
	}
	defer program.Close()
	out, err := program.Run(nn.NewState(weights))
	if err != nil {
		return PathModel{}, err
	}
	like := func(values []float64) *field.Field {
		return &field.Field{Grid: truth.Grid, Channels: truth.Channels, Values: values}
	}
	minus := func(a, b *field.Field) *field.Field {
		return like(floats.SubTo(slices.Clone(a.Values), a.Values, b.Values))
	}
	rms := func(f *field.Field) float64 { return floats.Norm(f.Values, 2) / float64(c.Points) }
	m := PathModel{
		XY: like(nn.Convert[float64](out[0])), YX: like(nn.Convert[float64](out[1])), Loss: train.History(weights),
		Gradient: &field.Field{Grid: truth.Grid, Channels: gradientChannels(), Values: nn.Convert[float64](out[2])},
	}
	m.ErrorXY, m.ErrorYX = minus(m.XY, truth), minus(m.YX, truth)
	m.RMSEXY, m.RMSEYX, m.Gap = rms(m.ErrorXY), rms(m.ErrorYX), rms(minus(m.XY, m.YX))
	m.Weights = countWeights(program)
	return m, nil
}

func countWeights(p *nn.Program) (count int) {
	for _, v := range p.Variables() {
		if v.Role != nn.Fixed {
			count += v.Node.Shape().Size()
		}
	}
	return count
}
