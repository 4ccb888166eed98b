package neural

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/ml/nn"
	"github.com/goursat-lab/goursat/internal/ml/train"
	"github.com/goursat-lab/goursat/internal/numeric/units"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/sys/guard"
	"github.com/goursat-lab/goursat/internal/sys/progress"
	"github.com/goursat-lab/goursat/pde"
	"github.com/goursat-lab/goursat/training"
)

// PINN is the physics-informed neural network of Raissi, Perdikaris and Karniadakis (2019): a tanh network
// from (t, x) to the fields, fitted to one set of readings and to an equation at random points. It has no training
// set, and no initial or boundary condition. Its result is defined everywhere, on any grid.
//
// These differ from the source:
//   - It is shallower than 8 layers, and takes about a thousand steps of Muon (Jordan et al., 2024)
//     in place of L-BFGS. Each step draws new points and a batch of the readings.
//   - Values are standardised, and the equation's residual is scaled by the size of its coefficients,
//     so that one weight serves any units.
//   - The first layer starts with larger weights, which lets it learn short waves sooner.
//
// Each fit is kept in the run store, so repeating one costs nothing.
type PINN struct {
	// Equation must be set, from [pde.Parse] or [EquationOf], with one for each channel. All its terms
	// and numbers are known, and its derivatives are of at most the second order.
	Equation pde.System
	Width    int     // Of each hidden layer.
	Depth    int     // The number of hidden layers.
	Physics  float64 // The weight of the mean squared residual, against the readings' mean squared error.
	// Settings.Batch counts the readings in a step, and the points at which it takes the residual.
	training.Settings
}

// DefaultPINN returns a network that fits in about half a second on one core. It has no equation yet.
func DefaultPINN() PINN {
	return PINN{Width: 32, Depth: 3, Physics: 0.03, Settings: defaultSettings(1200, 256, 1e-2)}
}

// Validate reports every setting that is out of range. An equation that is missing, or that a PINN cannot take, is left to Reconstruct.
func (c PINN) Validate() error {
	return invalid("PINN", c.Equation.Validate(), guard.Within("Width", c.Width, 1, 1024), guard.Within("Depth", c.Depth, 1, 32),
		guard.Within("Physics", c.Physics, 0, 1e4), c.Settings.Validate())
}

// Key identifies what Reconstruct computes: it changes with the settings and the code. It is empty if
// the settings are not valid.
func (c PINN) Key() string {
	if c.Validate() != nil {
		return ""
	}
	trial := c
	if checkEquation(c.Equation) != nil {
		trial.Equation = convection(1, 1, 1)
	}
	var r field.Readings
	for i, e := range trial.Equation.Equations {
		r.Channels = append(r.Channels, e.Field)
		r.Points = append(r.Points, []field.Reading{{At: []float64{0, 1}, Channel: i, Value: 1}, {At: []float64{2, 4}, Channel: i, Value: 4}, {At: []float64{1, 2}, Channel: i}}...)
	}
	f, err := trial.pose(r)
	if err != nil {
		return ""
	}
	spec, err := f.spec()
	if err != nil {
		return ""
	}
	spec.Config = pinnLayout.Of(c)
	key, _ := spec.Key() // Valid settings are finite.
	return key
}

// Reconstruct fits the network over the box around the readings and their grid. It is safe for concurrent use.
func (c PINN) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	fit, err := c.reconstruct(ctx, r)
	if err != nil {
		return nil, explain("fitting a PINN", err)
	}
	return fit, nil
}

func (c PINN) reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	if err := checkEquation(c.Equation); err != nil {
		return nil, err
	}
	r, err := r.Clean()
	if err != nil {
		return nil, err
	}
	f, err := c.pose(r)
	if err != nil {
		return nil, err
	}
	if ctx, err = backend.WithLight(ctx); err != nil {
		return nil, err
	}
	job := f.job()
	if err := job.CheckMemory(ctx); err != nil {
		return nil, err
	}
	spec, err := f.spec()
	if err != nil {
		return nil, err
	}
	weights, err := job.Stored(ctx, spec, train.Feed{Batch: f.batch})
	if err != nil {
		return nil, err
	}
	fit := field.NewReconstruction(2, r.Channels, f.evaluator(newEngine(weights)))
	fit.Loss = train.History(weights)
	if len(c.Equation.Walls)+len(c.Equation.Periods) > 0 {
		w := field.Warning{Kind: field.DoubtfulInput, Text: "the PINN does not use the equation's walls or periods; add readings there, or use the physics method"}
		fit.Warnings = append(fit.Warnings, w)
		progress.Warn(ctx, w)
	}
	return fit, nil
}

// A pinnFit is a PINN's problem in the network's terms: coordinates from −1 to 1, and standardised values.
type pinnFit struct {
	PINN
	centre, half [2]float64    // Of the box.
	units        []units.Units // By channel.
	at, values   []float32     // The readings, [n, 2] and [n].
	channels     []float32     // [n, channels]: 1 for that of each reading.
	residuals    []pde.Expr    // By equation.
	numbers      []float32     // Of the residuals.
}

func (c PINN) pose(r field.Readings) (*pinnFit, error) {
	if err := checkAxes("PINN", len(r.Points[0].At)); err != nil {
		return nil, err
	}
	n := r.NumChannels()
	if n != len(c.Equation.Equations) {
		return nil, guard.Unsupported("PINN needs an equation for each of the readings' %d channel(s), and has %d", n, len(c.Equation.Equations))
	}
	system, err := c.Equation.For(field.Grid{{Name: "t"}, {Name: "x"}}, r.Channels)
	if err != nil {
		return nil, err
	}
	f := &pinnFit{PINN: c}
	for k := range 2 {
		low, high := math.Inf(1), math.Inf(-1)
		if r.Grid != nil {
			low, high = r.Grid[k].Bounds()
		}
		for _, p := range r.Points {
			low, high = min(low, p.At[k]), max(high, p.At[k])
		}
		if f.centre[k], f.half[k] = low/2+high/2, high/2-low/2; f.half[k] == 0 {
			return nil, errors.New("the readings have one time or one position; set their Grid to the region that you want")
		}
	}
	tally := make([]units.Tally, n)
	for _, p := range r.Points {
		tally[p.Channel].Add(p.Value)
	}
	if f.units, err = units.Of(tally); err != nil {
		return nil, err
	}
	f.channels = make([]float32, n*len(r.Points))
	for i, p := range r.Points {
		f.at, f.values = f.appendScaled(f.at, p.At), append(f.values, f.units[p.Channel].Standardise(p.Value))
		f.channels[i*n+p.Channel] = 1
	}
	f.residuals = f.residualsOf(system)
	f.numbers = numbersOf(f.residuals...)
	return f, nil
}

func (f *pinnFit) appendScaled(to []float32, point []float64) []float32 {
	return append(to, float32((point[0]-f.centre[0])/f.half[0]), float32((point[1]-f.centre[1])/f.half[1]))
}

// A jet is a layer's values [points, width] with their derivatives in the coordinates. Nil stands for zero.
type jet struct {
	u, t, x, tt, tx, xx *Node
}

// derivative returns that of some orders in time and in space, which add up to 2 at most.
func (j jet) derivative(t, x int) *Node {
	return [3][3]*Node{{j.u, j.x, j.xx}, {j.t, j.tx}, {j.tt}}[t][x]
}

// firstGain scales the first weights of the first layer.
const firstGain = 3

// network returns the fields and their derivatives [points, fields] at the points [points, 2]. The derivatives go forward
// through the layers with the values, so no gradient is differentiated again.
func (c PINN) network(s nn.Scope, at *Node) jet {
	h := jet{u: MulScalar(at, firstGain), t: Const(at.Graph(), [][]float32{{firstGain, 0}}), x: Const(at.Graph(), [][]float32{{0, firstGain}})}
	for i := 0; ; i++ {
		s, in, out, gain, shift := s.In(fmt.Sprint("layer", i)), h.u.Shape().Dim(1), c.Width, 1.0, 0.0
		switch i {
		case 0:
			shift = firstGain / 2.0
		case c.Depth:
			out, gain = len(c.Equation.Equations), 0.1
		}
		w := s.Variable("weight", nn.Matrix, 0, gain/math.Sqrt(float64(in)), in, out)
		z := jet{u: Add(nn.Product(h.u, w), s.Variable("bias", nn.Plain, 0, shift, 1, out)), t: nn.Product(h.t, w), x: nn.Product(h.x, w)}
		if h.xx != nil {
			z.tt, z.tx, z.xx = nn.Product(h.tt, w), nn.Product(h.tx, w), nn.Product(h.xx, w)
		}
		if i == c.Depth {
			return z
		}
		h.u = Tanh(z.u)
		slope := OneMinus(Mul(h.u, h.u))
		second := func(ab, a, b *Node) *Node { return Mul(slope, nn.Accumulate(ab, Mul(h.u, MulScalar(Mul(a, b), -2)))) }
		h.t, h.x = Mul(slope, z.t), Mul(slope, z.x)
		h.tt, h.tx, h.xx = second(z.tt, z.t, z.t), second(z.tx, z.t, z.x), second(z.xx, z.x, z.x)
	}
}

func (f *pinnFit) job() train.Job {
	loss := func(s nn.Scope, in []*Node) *Node {
		physics := formula{at: in[3], fields: f.network(s, in[3]), numbers: in[4]}
		var residuals *Node
		for _, e := range f.residuals {
			residuals = nn.Accumulate(residuals, nn.MeanSquare(physics.of(e)))
		}
		read := ReduceAndKeep(Mul(f.network(s, in[0]).u, in[2]), ReduceSum, 1)
		return Add(nn.MeanSquare(Sub(read, in[1])), MulScalar(residuals, f.Physics/float64(len(f.residuals))))
	}
	readings := min(f.Batch, len(f.values))
	return train.Job{
		Config: train.ConfigOf(f.Settings),
		Name:   "fitting a PINN", Remedy: "Batch or Width",
		Forms: []train.Form{{Inputs: []shapes.Shape{
			nn.Floats(readings, 2), nn.Floats(readings, 1), nn.Floats(readings, len(f.units)), nn.Floats(f.Batch, 2), nn.Floats(len(f.numbers)),
		}, Loss: loss}},
	}
}

// batch draws one reading from each of Batch runs of them, so a step has them all if they are that few.
func (f *pinnFit) batch(_ int, rng *rand.Rand) ([]*tensors.Tensor, error) {
	n := min(f.Batch, len(f.values))
	at, values, points := make([]float32, 2*n), make([]float32, n), make([]float32, 2*f.Batch)
	var channels []float32
	for i := range n {
		k := (i*len(f.values) + rng.IntN(len(f.values))) / n
		at[2*i], at[2*i+1], values[i] = f.at[2*k], f.at[2*k+1], f.values[k]
		channels = append(channels, f.channels[k*len(f.units):][:len(f.units)]...)
	}
	for i := range f.Batch {
		points[2*i], points[2*i+1] = float32(2*(float64(i)+rng.Float64())/float64(f.Batch)-1), 2*rng.Float32()-1
	}
	return []*tensors.Tensor{
		tensors.FromFlatDataAndDimensions(at, n, 2), tensors.FromFlatDataAndDimensions(values, n, 1), tensors.FromFlatDataAndDimensions(channels, n, len(f.units)),
		tensors.FromFlatDataAndDimensions(points, f.Batch, 2), tensors.FromFlatDataAndDimensions(f.numbers, len(f.numbers)),
	}, nil
}

func (f *pinnFit) spec() (store.Spec, error) {
	code, err := jobCode(f.job(), train.Feed{Batch: f.batch})
	readings := store.HashValues(nn.Convert[float64](f.at), nn.Convert[float64](f.values), nn.Convert[float64](f.channels), nn.Convert[float64](f.numbers))
	return store.Spec{Kind: "neural-pinn", Version: version, Config: pinnLayout.Of(f.PINN), Inputs: []string{readings}, Code: code}, err
}

func (f *pinnFit) evaluator(run engine) func(points []float64) ([]float64, error) {
	const rows = 1024 // Every run has this many, so that one program serves.
	value := func(s nn.Scope, in []*Node) []*Node { return []*Node{f.network(s, in[0]).u} }
	return func(points []float64) (values []float64, err error) {
		for chunk := range slices.Chunk(points, 2*rows) {
			at := make([]float32, 0, 2*rows)
			for point := range slices.Chunk(chunk, 2) {
				at = f.appendScaled(at, point)
			}
			out, err := run(value, tensors.FromFlatDataAndDimensions(at[:2*rows], rows, 2))
			if err != nil {
				return nil, err
			}
			for i, v := range out[0][:len(chunk)/2*len(f.units)] {
				values = append(values, f.units[i%len(f.units)].Restore(v))
			}
		}
		return values, nil
	}
}

// Traits declares that each fit trains a network.
func (PINN) Traits() field.Traits { return field.Traits{Costly: true} }
