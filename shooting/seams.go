package shooting

import (
	"fmt"
	"math"
)

// A Seam is where a window overlaps the next.
type Seam struct {
	First, Last int       // The frames of the trajectory that both hold.
	Gap         []float64 // Per channel, the root mean square of their difference on those frames.
}

// Seams compares each window with the next. Each is [Window, points, channels], as from [Plan.Cut].
// Values that are NaN in either are left out, and a gap without any is NaN.
func (p Plan) Seams(windows [][]float64, channels int) ([]Seam, error) {
	size, err := p.frameSize(windows)
	if err != nil {
		return nil, err
	}
	if channels < 1 || size%channels != 0 {
		return nil, fmt.Errorf("shooting: cannot split a frame of %d values into %d channels", size, channels)
	}
	seams := make([]Seam, len(windows)-1)
	for b := range seams {
		norms, counts := make([]float64, channels), make([]float64, channels)
		for i, v := range windows[b][p.stride*size:] {
			if d := v - windows[b+1][i]; !math.IsNaN(d) {
				norms[i%channels] = math.Hypot(norms[i%channels], d)
				counts[i%channels]++
			}
		}
		for c := range norms {
			norms[c] /= math.Sqrt(counts[c])
		}
		seams[b] = Seam{p.Start(b + 1), p.Start(b) + p.window - 1, norms}
	}
	return seams, nil
}
