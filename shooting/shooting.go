package shooting

import (
	"errors"
	"fmt"
	"math"
)

// maxWindow bounds Config.Window: a solver unrolls one step per frame of a window.
const maxWindow = 1024

// Config says how a trajectory is cut into overlapping windows.
type Config struct {
	Window     int     // Frames per window, at most 1,024. Longer windows are harder to optimise.
	Overlap    int     // Frames that neighbouring windows share. With 1 they only meet, as in classical multiple shooting.
	Continuity float64 // Weight of the gap between windows in the loss; 0 turns it off.
}

// DefaultConfig returns the Neural PDE paper's windows, for trajectories of about 100 frames.
func DefaultConfig() Config { return Config{Window: 9, Overlap: 2, Continuity: 0.5} }

// Validate reports every field that is out of range.
func (c Config) Validate() error {
	var errs []error
	if c.Window < 2 || c.Window > maxWindow {
		errs = append(errs, fmt.Errorf("shooting: Window is %d, want 2 to %d frames", c.Window, maxWindow))
	}
	if c.Overlap < 1 || c.Overlap >= c.Window {
		errs = append(errs, fmt.Errorf("shooting: Overlap is %d, want 0 < Overlap < Window (%d)", c.Overlap, c.Window))
	}
	if !(c.Continuity >= 0) || math.IsInf(c.Continuity, 0) {
		errs = append(errs, fmt.Errorf("shooting: Continuity is %g, want a finite number, 0 or more", c.Continuity))
	}
	return errors.Join(errs...)
}

// A Plan lays windows over a trajectory. Make one with [Config.Plan].
type Plan struct {
	frames, window, stride int
}

// Plan returns the windows for a trajectory with the given number of frames.
func (c Config) Plan(frames int) (Plan, error) {
	if err := c.Validate(); err != nil {
		return Plan{}, err
	}
	if frames < 1 {
		return Plan{}, fmt.Errorf("shooting: the trajectory has %d frames, want 1 or more", frames)
	}
	return Plan{frames, c.Window, c.Window - c.Overlap}, nil
}

// Windows returns the number of windows.
func (p Plan) Windows() int {
	if p.frames <= p.window {
		return 1
	}
	return 1 + (p.frames-p.window+p.stride-1)/p.stride
}

// Start returns the first frame of a window.
func (p Plan) Start(window int) int { return window * p.stride }

// A Share is one window's part in a moment of the trajectory.
type Share struct {
	Window int
	Frame  float64 // Counted from the window's start.
	Weight float64 // The weights of one moment sum to 1.
}

// Cover returns the windows that hold a frame, which may be fractional. Each window's weight fades to
// nothing at its ends, so with an overlap of 2 or more a blend by these weights is continuous in time.
// A frame outside all windows belongs to the nearest.
func (p Plan) Cover(frame float64) []Share {
	last := float64(p.window - 1)
	clamp := func(b float64) int { return int(min(max(b, 0), float64(p.Windows()-1))) }
	var shares []Share
	var total float64
	for b := clamp(math.Ceil((frame - last) / float64(p.stride))); b <= clamp(frame/float64(p.stride)); b++ {
		local := frame - float64(p.Start(b))
		weight := max(min(local, last-local), 1e-9)
		shares, total = append(shares, Share{b, local, weight}), total+weight
	}
	for i := range shares {
		shares[i].Weight /= total
	}
	return shares
}

// Cut splits values [frames, size] into windows, each [Window, size]. Frames past the end are NaN.
func (p Plan) Cut(values []float64) ([][]float64, error) {
	if p.frames == 0 || len(values) == 0 || len(values)%p.frames != 0 {
		return nil, fmt.Errorf("shooting: cannot cut %d values into %d frames of one size", len(values), p.frames)
	}
	size := len(values) / p.frames
	windows := make([][]float64, p.Windows())
	for b := range windows {
		windows[b] = make([]float64, p.window*size)
		for i := copy(windows[b], values[p.Start(b)*size:]); i < len(windows[b]); i++ {
			windows[b][i] = math.NaN()
		}
	}
	return windows, nil
}

// Stitch joins windows, each [Window, size], into [frames, size], blending overlaps as [Plan.Cover] says.
func (p Plan) Stitch(windows [][]float64) ([]float64, error) {
	size, err := p.frameSize(windows)
	if err != nil {
		return nil, err
	}
	values := make([]float64, p.frames*size)
	for frame := range p.frames {
		for _, s := range p.Cover(float64(frame)) {
			for j, v := range windows[s.Window][int(s.Frame)*size:][:size] {
				values[frame*size+j] += s.Weight * v
			}
		}
	}
	return values, nil
}

// frameSize checks that the windows are the plan's, and returns the number of values in a frame.
func (p Plan) frameSize(windows [][]float64) (int, error) {
	if len(windows) != p.Windows() {
		return 0, fmt.Errorf("shooting: got %d windows, want %d", len(windows), p.Windows())
	}
	size := max(len(windows[0])/max(p.window, 1), 1)
	for b, w := range windows {
		if len(w) != p.window*size {
			return 0, fmt.Errorf("shooting: window %d has %d values, want %d frames of %d", b, len(w), p.window, size)
		}
	}
	return size, nil
}
