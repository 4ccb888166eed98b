package mae

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/internal/train"
)

// Config describes a masked autoencoder and how it learns. Start from a preset such as [Default1D].
type Config struct {
	Architecture
	Training
	Hooks Hooks `json:"-"`
}

// Architecture holds the settings that stay fixed when a model's training is continued.
type Architecture struct {
	Window int   // Frames that the model sees at once.
	Patch  []int // Frames, then points along each space axis, that make one token.

	Encoder, Decoder Transformer
	// CrossAttention makes each decoded patch attend to the encoder's tokens alone, so that a step may
	// decode only some. Otherwise mask tokens join those tokens and all attend to all, as in the paper.
	CrossAttention bool

	Positions Positions
	Strategy  Strategy // How a table of positions serves several resolutions. Rotary ignores it.

	Standardize bool // Scale each channel to mean 0 and variance 1 over the training set.
	// Whiten is the most by which a patch's weak components, such as its slope in time, are amplified
	// toward the variance of its mean before they are embedded. 0 turns that off.
	Whiten float64
	// PatchNorm puts a layer norm before and after the patch embedding, as in the paper. The first
	// erases each patch's mean and nearly all of its amplitude.
	PatchNorm bool
}

// A Transformer is a stack of pre-norm blocks.
type Transformer struct {
	Width, Depth    int
	Heads, HeadSize int
	Hidden          int  // The width of the feed-forward layer.
	FinalNorm       bool // A layer norm follows the last block.
}

// Positions is how a token learns where it is.
type Positions string

// The kinds of position.
const (
	Learned Positions = "learned" // A table that starts as noise, as in the paper.
	Fourier Positions = "fourier" // A table that starts as sines and cosines of the position.
	// Rotary turns queries, keys and values by their position in space, so that attention sees only
	// distances. On periodic data, shifting the input by whole patches then shifts the output.
	Rotary Positions = "rotary"
)

// A Strategy adapts a table of positions to a grid with fewer points than the largest.
type Strategy string

// The strategies of the paper's appendix A.3.
const (
	StrategyNone   Strategy = "none"   // Use the table's first rows.
	StrategyPad    Strategy = "pad"    // Fill the rest with a learned token.
	StrategyInterp Strategy = "interp" // Interpolate the table.
	StrategyToken  Strategy = "token"  // Interpolate it, and add a token that describes the grid.
)

// Training holds the settings that [Model.Continue] may change.
type Training struct {
	// Resolutions are numbers of points along every space axis. Each batch is resized to one of them,
	// as [Resize] does. Nil keeps the data's own.
	Resolutions []int
	// MaskRatios are shares of the patches to hide, from 0 to below 1. Each batch takes one of them;
	// list a ratio twice to have it twice as often.
	MaskRatios []float64
	// LearnVisible extends the loss to visible patches, so that a field that was encoded whole can be
	// decoded. The paper's loss covers hidden patches only.
	LearnVisible bool
	Share        float64 // With CrossAttention: of the patches in the loss, the share that a step decodes.
	Augment      Augment

	Steps        int // 0 gives an untrained model, as a baseline.
	Batch        int // Windows per step.
	Optimizer    Optimizer
	LearningRate float64 // The peak of the one-cycle schedule.
	WeightDecay  float64
	Clip         float64 // The largest gradient norm; 0 turns clipping off.
	BFloat16     bool    // On a GPU, take matrix products in bfloat16.
	Seed         uint64  // Of the first weights, the batches and the masks.
}

// Augment sets the Lie symmetries that vary the training windows. The time shift, a random start for
// each window, is always on. The others apply to samples labelled field.Periodic, if the first one is.
type Augment struct {
	Probability float64 // That a window is shifted and boosted.
	Shift       float64 // The largest shift along each space axis, as a share of the period.
	// Boost is the largest ε of the Galilean boost u(x − αεt, t) + ε, for one space axis and one channel.
	// It is in the field's units. α multiplies u u_x in the equation, and is the label's coefficient
	// "alpha"; a sample without that is not boosted.
	Boost float64
}

// An Optimizer is a rule for updating weights.
type Optimizer string

// The optimizers.
const (
	AdamW Optimizer = "adamw"
	Muon  Optimizer = "muon" // Orthogonalised momentum for the layers' matrices, and AdamW for the rest.
)

// Validate reports every field that is out of range.
func (c Config) Validate() error {
	var p problems
	c.check(&p)
	if len(p) == 0 {
		c.checkTraining(&p)
	}
	return errors.Join(p...)
}

func (a Architecture) check(p *problems) {
	p.within("Window", a.Window, 1, 4096)
	p.want(len(a.Patch) >= 2 && len(a.Patch) <= 5 && slices.Min(a.Patch) >= 1, "Patch", a.Patch, "a size of 1 or more for time and for each of 1 to 4 space axes")
	if len(*p) == 0 {
		p.want(a.Window%a.Patch[0] == 0, "Window", a.Window, fmt.Sprint("a multiple of the patch's ", a.Patch[0], " frames"))
	}
	for i, t := range []Transformer{a.Encoder, a.Decoder} {
		name := []string{"Encoder.", "Decoder."}[i]
		p.within(name+"Width", t.Width, 1, 8192)
		p.within(name+"Depth", t.Depth, 1, 64)
		p.within(name+"Heads", t.Heads, 1, 256)
		p.within(name+"HeadSize", t.HeadSize, 1, 1024)
		p.within(name+"Hidden", t.Hidden, 1, 32768)
		p.want(a.Positions != Rotary || t.HeadSize%2 == 0, name+"HeadSize", t.HeadSize, "an even number with Rotary positions")
	}
	oneOf(p, "Positions", a.Positions, Learned, Fourier, Rotary)
	oneOf(p, "Strategy", a.Strategy, StrategyNone, StrategyPad, StrategyInterp, StrategyToken)
	p.want(a.Whiten == 0 || a.Whiten >= 1 && a.Whiten <= 1e4, "Whiten", a.Whiten, "0, or 1 to 10000")
}

func (c Config) checkTraining(p *problems) {
	p.want(len(c.Resolutions) <= 64, "Resolutions", c.Resolutions, "at most 64 of them")
	for _, n := range c.Resolutions {
		undivided := slices.ContainsFunc(c.Patch[1:], func(size int) bool { return n%size != 0 })
		p.want(n >= 1 && n <= 1<<14 && !undivided, "a resolution", n, fmt.Sprint("a multiple of the patch's ", c.Patch[1:], " points, up to 16384"))
	}
	p.want(len(c.MaskRatios) >= 1 && len(c.MaskRatios) <= 64, "MaskRatios", c.MaskRatios, "1 to 64 ratios, such as []float64{0.75}")
	for _, r := range c.MaskRatios {
		p.want(r >= 0 && r < 1, "a mask ratio", r, "0 or more and below 1, so that the encoder sees something")
		p.want(r != 0 || c.LearnVisible, "a mask ratio", r, "more than 0, or LearnVisible; otherwise there is nothing to learn")
	}
	p.want(c.Share > 0 && c.Share <= 1, "Share", c.Share, "above 0 and at most 1")
	p.want(c.Augment.Probability >= 0 && c.Augment.Probability <= 1, "Augment.Probability", c.Augment.Probability, "0 to 1")
	p.amount("Augment.Shift", c.Augment.Shift)
	p.amount("Augment.Boost", c.Augment.Boost)
	p.within("Steps", c.Steps, 0, 1e8)
	p.within("Batch", c.Batch, 1, 1e6)
	oneOf(p, "Optimizer", c.Optimizer, AdamW, Muon)
	p.want(c.LearningRate > 0 && !math.IsInf(c.LearningRate, 0), "LearningRate", c.LearningRate, "a finite number above 0, such as 0.003")
	p.amount("WeightDecay", c.WeightDecay)
	p.amount("Clip", c.Clip)
}

// problems collects what is wrong with a config.
type problems []error

func (p *problems) want(ok bool, name string, value any, want string) {
	if !ok {
		*p = append(*p, fmt.Errorf("mae: %s is %v, want %s", name, value, want))
	}
}

func (p *problems) within(name string, value, least, most int) {
	p.want(value >= least && value <= most, name, value, fmt.Sprint(least, " to ", most))
}

func (p *problems) amount(name string, value float64) {
	p.want(value >= 0 && !math.IsInf(value, 0), name, value, "a finite number, 0 or more")
}

func oneOf[T ~string](p *problems, name string, value T, known ...T) {
	p.want(slices.Contains(known, value), name, fmt.Sprintf("%q", value), "one of "+strings.Trim(fmt.Sprintf("%q", known), "[]"))
}

func (t Training) optimizer() train.Config {
	return train.Config{
		Steps: t.Steps, Rate: t.LearningRate, Schedule: train.OneCycle,
		Clip: t.Clip, Decay: t.WeightDecay, Beta2: 0.98, Muon: t.Optimizer == Muon, Seed: t.Seed,
	}
}

// clone returns a copy that shares no slice with c.
func (c Config) clone() Config {
	c.Patch, c.Resolutions, c.MaskRatios = slices.Clone(c.Patch), slices.Clone(c.Resolutions), slices.Clone(c.MaskRatios)
	return c
}
