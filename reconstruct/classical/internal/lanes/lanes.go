// Package lanes has the inner loops of a Gaussian process, on vector instructions where there are any.
//
// They work on whole groups of [Width] numbers. So a slice needs room past its end, as [Resize] gives it, and what
// lies there may be overwritten, or read and then ignored. It must be finite.
package lanes

import (
	"math"
	"slices"
)

const (
	// Width is the number of values in a group.
	Width = 8
	// Axes is the number of coordinates of a point.
	Axes = 4
)

// A set is the loops for one kind of processor. Their counts are multiples of Width, above 0.
type set struct {
	distances func(to []float64, from *Points, p *[Axes]float64)
	matern    func(values, slopes []float64, m *Matern)
	eliminate func(tile, row []float64, scale float64)
	addRow    func(m *Moments, r *Row, from *Points, count int)
}

// sets are those that this processor can run.
var (
	sets = []set{{distances, matern, eliminate, addRow}}
	best = sets[0]
)

// Resize returns x with n values, and room for a group after those.
func Resize(x []float64, n int) []float64 { return slices.Grow(x[:0], n+Width)[:n] }

func whole(x []float64) []float64 { return x[:(len(x)+Width-1)/Width*Width] }

// Points has a slice of coordinates for each axis.
type Points [Axes][]float64

// Reset leaves no points.
func (ps *Points) Reset() {
	for k := range ps {
		ps[k] = ps[k][:0]
	}
}

// Add appends a point.
func (ps *Points) Add(p [Axes]float64) {
	n := len(ps[0])
	if n+Width > cap(ps[0]) {
		for k := range ps {
			ps[k] = append(make([]float64, 0, 2*n+4*Width), ps[k]...)
		}
	}
	for k := range ps {
		ps[k] = ps[k][:n+1]
		ps[k][n] = p[k]
	}
}

// At returns one of the points.
func (ps *Points) At(i int) [Axes]float64 {
	return [Axes]float64{ps[0][i], ps[1][i], ps[2][i], ps[3][i]}
}

// Distances2 writes the squared distances from p to the first len(to) points.
func (ps *Points) Distances2(to []float64, p *[Axes]float64) {
	if len(to) > 0 {
		_ = ps[0][len(to)-1]
		best.distances(whole(to), ps, p)
	}
}

func distances(to []float64, from *Points, p *[Axes]float64) {
	t, x, y, z := from[0][:len(to)], from[1][:len(to)], from[2][:len(to)], from[3][:len(to)]
	for j := range to {
		a, b, c, d := p[0]-t[j], p[1]-x[j], p[2]-y[j], p[3]-z[j]
		to[j] = a*a + b*b + c*c + d*d
	}
}

// A Matern is a covariance k(s) = e⁻ˢ Value(s), with −k′(s)/s = e⁻ˢ Slope(s) / Divisor(s). Those are polynomials,
// with the constant first.
type Matern struct {
	Value   [4]float64
	Slope   [3]float64
	Divisor [2]float64
}

// farthest is the most that s is taken to be. A covariance is below 1e-38 of the variance there.
const farthest = 100

// Apply replaces each s² by k(s), and writes −k′(s)/s unless slopes is nil.
func (m *Matern) Apply(values, slopes []float64) {
	if values = whole(values); slopes != nil {
		slopes = slopes[:len(values)]
	}
	if len(values) > 0 {
		best.matern(values, slopes, m)
	}
}

func matern(values, slopes []float64, m *Matern) {
	for j, square := range values {
		s := math.Sqrt(square)
		if !(s < farthest) {
			s = farthest
		}
		e := decay(s)
		if values[j] = e * (m.Value[0] + s*(m.Value[1]+s*(m.Value[2]+s*m.Value[3]))); slopes != nil {
			slopes[j] = e * (m.Slope[0] + s*(m.Slope[1]+s*m.Slope[2])) / (m.Divisor[0] + s*m.Divisor[1])
		}
	}
}

const decaySteps = 64

var decayTable = func() (table [farthest*decaySteps + 1]float64) {
	for i := range table {
		table[i] = math.Exp(-float64(i) / decaySteps)
	}
	return table
}()

// decay returns exp(−s) to rounding, for 0 ≤ s ≤ farthest, in a fraction of math.Exp's time.
func decay(s float64) float64 {
	i := int(s*decaySteps + 0.5)
	r := float64(i)/decaySteps - s
	return decayTable[i] * (1 + r + r*r*(0.5+r*(1.0/6)+r*r*(1.0/24+r*(1.0/120))))
}

// Eliminate is a step of forward substitution on Width vectors at once, which are the columns of tile [rows, Width].
// From its row len(row) it takes row[k] times each earlier row k, and multiplies the rest by scale.
func Eliminate(tile, row []float64, scale float64) {
	best.eliminate(tile[:(len(row)+1)*Width], row, scale)
}

func eliminate(tile, row []float64, scale float64) {
	last := (*[Width]float64)(tile[len(row)*Width:])
	a, b, c, d, e, f, g, h := last[0], last[1], last[2], last[3], last[4], last[5], last[6], last[7]
	for k, l := range row {
		x := (*[Width]float64)(tile[k*Width:])
		a, b, c, d, e, f, g, h = a-l*x[0], b-l*x[1], c-l*x[2], d-l*x[3], e-l*x[4], f-l*x[5], g-l*x[6], h-l*x[7]
	}
	*last = [Width]float64{a * scale, b * scale, c * scale, d * scale, e * scale, f * scale, g * scale, h * scale}
}
