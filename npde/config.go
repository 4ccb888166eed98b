package npde

import (
	"errors"
	"fmt"
	"math"

	"github.com/goursat-lab/goursat/internal/solver"
	"github.com/goursat-lab/goursat/internal/train"
	"github.com/goursat-lab/goursat/shooting"
)

// A Solver is a rule for the nested ODE solves, with an inner quadrature of the same order.
type Solver string

// The solvers.
const (
	Euler Solver = "euler" // First order.
	Heun  Solver = "heun"  // Second order, at twice Euler's cost.
	RK4   Solver = "rk4"   // Fourth order, at four times Euler's cost.
)

// An Order says along which axis the solver integrates first.
type Order string

// The orders. They agree up to the solver's error.
const (
	SpaceFirst Order = "space-first" // Along x at the first time, then that line along t.
	TimeFirst  Order = "time-first"  // Along t at the first position, then that line along x.
)

// An Optimizer is a rule for updating weights.
type Optimizer string

// The optimizers.
const (
	Adam Optimizer = "adam"
	Muon Optimizer = "muon" // Orthogonalised momentum for the layers' matrices, and Adam for the rest.
)

// MLP gives the hidden layers of a multilayer perceptron.
type MLP struct {
	Width, Depth int
}

// Config describes a Neural PDE and how it learns. Start from [DefaultConfig] or [DefaultFit].
type Config struct {
	Latent   int   // Size of the state h, and of each window's code.
	Dynamics MLP   // Each of F_t, F_x, F_tx and so on, with tanh.
	Decoder  MLP   // From h to the field, with ReLU.
	Hooks    Hooks `json:"-"`

	// Cells is the number of solver steps across space, whatever the data's resolution. Of several space
	// axes, one with a quarter as many points as the longest gets half as many. In time there is one per frame.
	Cells    int
	Solver   Solver
	Order    Order
	Shooting shooting.Config

	// The loss is the mean misfit of standardised values, plus Shooting.Continuity × the mean squared
	// gap between windows, plus CodePenalty × the mean square of the first window's code.
	CodePenalty float64
	CodeNoise   float64 // Standard deviation of noise added to the codes at each step, against overfitting.

	Steps        int
	LearningRate float64 // The peak: it warms up, then falls along a cosine to zero.
	Optimizer    Optimizer
	Share        float64 // Of the positions (Train) or readings (Fit) that a step decodes, above 0 and at most 1.
	Seed         uint64  // Of the first weights, the batches and the noise.

	Batch int // Trajectories per step; a [Fit] has one.
	// Encoder computes the training codes with a small network, from the whole field. Otherwise they
	// are free parameters, as in the paper, and each moves only when its trajectory is in a batch.
	// It applies to [Train] alone.
	Encoder bool
	// Recompute takes the same gradient without keeping the solver's activations: it computes each step
	// again on the way back, and [Train] decodes a frame at a time. Memory then holds the solution and
	// one step, at the price of a second solve.
	Recompute bool `json:",omitempty"`
}

// DefaultConfig returns the paper's network, with a training of a few minutes on two cores.
func DefaultConfig() Config {
	return Config{
		Latent: 32, Dynamics: MLP{64, 2}, Decoder: MLP{64, 2},
		Cells: 16, Solver: Heun, Order: SpaceFirst, Shooting: shooting.Config{Window: 9, Overlap: 2},
		Steps: 2000, LearningRate: 3e-3, Optimizer: Muon, Share: 0.25, Seed: 1,
		Batch: 8, Encoder: true,
	}
}

// PaperConfig returns the paper's recipe for its 1,800 trajectories of 128 positions: free codes, Adam
// for 1,000 epochs, a solver step per position and every point decoded. It needs a GPU. Reconstruct with
// [Model.Descent] to follow the paper to the end.
func PaperConfig() Config {
	c := DefaultConfig()
	c.Cells, c.Shooting, c.Share, c.Encoder = 127, shooting.DefaultConfig(), 1, false
	c.Steps, c.Batch, c.LearningRate, c.Optimizer = 30_000, 60, 0.01, Adam
	return c
}

// Validate reports every field that is out of range.
func (c Config) Validate() error {
	errs := []error{c.Shooting.Validate()}
	check := func(ok bool, name string, value any, want string) {
		if !ok {
			errs = append(errs, fmt.Errorf("npde: %s is %#v, want %s", name, value, want))
		}
	}
	within := func(name string, value, most int) {
		check(value >= 1 && value <= most, name, value, fmt.Sprint("1 to ", most))
	}
	weight := func(name string, value float64) {
		check(value >= 0 && !math.IsInf(value, 0), name, value, "a finite number, 0 or more")
	}
	within("Latent", c.Latent, 512)
	within("Dynamics.Width", c.Dynamics.Width, 4096)
	within("Dynamics.Depth", c.Dynamics.Depth, 16)
	within("Decoder.Width", c.Decoder.Width, 4096)
	within("Decoder.Depth", c.Decoder.Depth, 16)
	within("Cells", c.Cells, 1024)
	within("Steps", c.Steps, 1e8)
	within("Batch", c.Batch, 1e5)
	weight("CodePenalty", c.CodePenalty)
	weight("CodeNoise", c.CodeNoise)
	_, known := solver.Methods[string(c.Solver)]
	check(known, "Solver", c.Solver, "npde.Euler, npde.Heun or npde.RK4")
	check(c.Order == SpaceFirst || c.Order == TimeFirst, "Order", c.Order, "npde.SpaceFirst or npde.TimeFirst")
	check(c.Optimizer == Adam || c.Optimizer == Muon, "Optimizer", c.Optimizer, "npde.Adam or npde.Muon")
	check(c.LearningRate > 0 && !math.IsInf(c.LearningRate, 0), "LearningRate", c.LearningRate, "a finite number above 0, such as 0.003")
	check(c.Share > 0 && c.Share <= 1, "Share", c.Share, "above 0 and at most 1")
	return errors.Join(errs...)
}

func (c Config) training() train.Config {
	return train.Config{Steps: c.Steps, Rate: c.LearningRate, TableRate: 2, Clip: 0.3, Muon: c.Optimizer == Muon, Seed: c.Seed}
}
