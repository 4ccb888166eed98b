package gp

import (
	"math"
	"slices"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
	"github.com/goursat-lab/goursat/reconstruct/classical/internal/lanes"
	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// A model's parameters are those of each term, and then the logarithm of the nugget. A term has:
const (
	varianceAt = 0                          // the logarithm of its variance;
	lengthAt   = 1                          // the logarithms of its lengths;
	driftAt    = lengthAt + kdtree.Axes - 1 // from driftAt+1, its drifts in units of Lengthₖ/Length₀.
	perTerm    = driftAt + kdtree.Axes
)

const chunk = 64 // Targets to a job. It is fixed, so that sums do not depend on the number of cores.

// A target is a reading to predict, and the neighbours to predict it from.
type target struct {
	index     int
	neighbors []int32
}

// targets chooses count readings, evenly through the data's random order, and their neighbours under m.
//
// A reading is predicted from those before it, which is Vecchia's likelihood. Where readings crowd along
// sensors or tracks, that rewards little but smoothness along them, while the field is wanted between
// them. So half of a sensor's readings are instead predicted from the other sensors, and most other
// readings from across a gap, if f has gaps.
func (f *fitter) targets(m Model, count int) []target {
	s := kdtree.Stencil{Near: 6 + 3*f.axes, Shell: 3, Thin: 8} // For each term.
	if n := len(m.Terms); n > 2 {                              // The cost grows with the square of all, and the terms share many.
		s.Near, s.Shell = int(float64(s.Near)*math.Pow(2/float64(n), 0.7)), 2
	}
	indexes := f.indexesOf(m)
	targets := make([]target, min(count, len(f.data)))
	parallel.For((len(targets)+chunk-1)/chunk, func() func(int) {
		var find finder
		var set []int32
		return func(job int) {
			for j := job * chunk; j < min((job+1)*chunk, len(targets)); j++ {
				i := (2*j + 1) * len(f.data) / (2 * len(targets))
				q := kdtree.Query{At: f.data[i].At, Among: i}
				if sensor := f.data[i].Sensor; f.acrossSensors && sensor != 0 {
					if j%2 != 0 {
						q.Among, q.Skip = len(f.data), sensor
					}
				} else if f.gaps != nil && j%4 != 0 {
					q.Among, q.Omit = len(f.data), f.gaps.around(i)
				}
				set = find.around(set[:0], indexes, q, s)
				targets[j] = target{i, append([]int32(nil), set...)}
			}
		}
	})
	return targets
}

// indexesOf returns one for each term. Starts that are compared share most of theirs, so the last are kept.
func (f *fitter) indexesOf(m Model) (indexes []index) {
	for _, t := range m.Terms {
		if i := slices.IndexFunc(f.indexes, func(x index) bool { return x.metric == t.metric() }); i >= 0 {
			indexes = append(indexes, f.indexes[i])
		} else {
			indexes = append(indexes, newIndex(t.metric(), f.data))
		}
	}
	f.indexes = indexes
	return indexes
}

// A score is minus the log likelihood of some targets, less a constant.
type score struct {
	logs, squares float64   // The sums of log v and of e²/v, over errors e with variances v.
	gradient      []float64 // [parameters]
	information   triangle  // Fisher's, given the neighbours' values.
}

func (s score) loss() float64 { return (s.logs + s.squares) / 2 }

func newScore(parameters int) score {
	return score{gradient: make([]float64, parameters), information: make(triangle, packed(parameters))}
}

// score returns the score of m, with its derivatives if they are wanted.
func (f *fitter) score(m Model, targets []target, derivatives bool) score {
	parameters := 0
	if derivatives {
		parameters = len(m.Terms)*perTerm + 1
	}
	parts := make([]score, (len(targets)+chunk-1)/chunk)
	parallel.For(len(parts), func() func(int) {
		s := f.newScorer(m, derivatives)
		return func(job int) {
			parts[job] = newScore(parameters)
			for _, t := range targets[job*chunk : min((job+1)*chunk, len(targets))] {
				s.accumulate(&parts[job], t)
			}
		}
	})
	sum := newScore(parameters)
	for _, part := range parts {
		sum.logs, sum.squares = sum.logs+part.logs, sum.squares+part.squares
		for i, g := range part.gradient {
			sum.gradient[i] += g
		}
		for i, h := range part.information {
			sum.information[i] += h
		}
	}
	return sum
}

// A scorer is scratch space for one goroutine.
//
// With K the covariance of the neighbours and the target, the target's error is e = bᵀy and its variance
// v = bᵀKb, where b is minus the kriging weights and then 1. With a the neighbours' K⁻¹y and then 0,
// dv = bᵀ dK b and de = −aᵀ dK b.
type scorer struct {
	*local
	data   []Datum
	axes   int
	a, b   []float64 // [neighbours+1]
	dv, de []float64 // [parameters]

	row     lanes.Row
	moments lanes.Moments
}

func (f *fitter) newScorer(m Model, derivatives bool) *scorer {
	s := &scorer{local: newLocal(m), data: f.data, axes: f.axes}
	if parameters := len(m.Terms)*perTerm + 1; derivatives {
		s.dv, s.de = make([]float64, parameters), make([]float64, parameters)
		s.keepSlopes = true
	}
	return s
}

func (s *scorer) accumulate(sum *score, t target) {
	s.loadTarget(s.data, t)
	s.a = s.a[:0]
	for _, j := range t.neighbors {
		s.a = append(s.a, s.data[j].Value)
	}
	own := &s.data[t.index]
	var v float64
	s.b, v = s.last(s.b)
	e := own.Value - dot(s.b, s.a)
	sum.logs, sum.squares = sum.logs+math.Log(v), sum.squares+e*e/v
	if !s.keepSlopes {
		return
	}
	s.factor.solve(s.a)
	s.factor.solveTransposed(s.a)
	var nuggetV, nuggetE float64
	for i, j := range t.neighbors {
		s.b[i] = -s.b[i]
		if s.data[j].Noise == 0 {
			nuggetV, nuggetE = nuggetV+s.b[i]*s.b[i], nuggetE-s.a[i]*s.b[i]
		}
	}
	if own.Noise == 0 {
		nuggetV++
	}
	s.a, s.b = s.spread(append(s.a, 0)), s.spread(append(s.b, 1))
	for c := range s.model.Terms {
		s.differentiate(c)
	}
	s.dv[len(s.dv)-1], s.de[len(s.de)-1] = nuggetV*s.model.Nugget, nuggetE*s.model.Nugget
	for p := range s.dv {
		if s.dv[p] == 0 && s.de[p] == 0 {
			continue
		}
		sum.gradient[p] += (s.dv[p]*(1-e*e/v)/2 + e*s.de[p]) / v
		byV, byE := s.dv[p]/(2*v*v), s.de[p]/v
		for q, row := 0, sum.information.row(p); q <= p; q++ {
			row[q] += byV*s.dv[q] + byE*s.de[q]
		}
	}
}

// differentiate sets dv and de for the parameters of term c.
func (s *scorer) differentiate(c int) {
	dv, de := s.dv[c*perTerm:][:perTerm], s.de[c*perTerm:][:perTerm]
	clear(dv)
	clear(de)
	t, row, m := &s.terms[c], &s.row, &s.moments
	*m, row.Shear = lanes.Moments{}, Point{1, 1, 1, 1}
	row.A, row.B = lanes.Resize(row.A, len(s.a)), lanes.Resize(row.B, len(s.b))
	clear(row.A[:cap(row.A)])
	clear(row.B[:cap(row.B)])
	ring := t.metric.ring
	for i, a := range s.a {
		b := s.b[i]
		row.At, row.Of, row.Values, row.Slopes = t.mapped.At(i), [2][2]float64{{0, 2 * b}, {-b, -a}}, t.parts.row(i), t.slopes.row(i)
		if ring > 0 { // The mixed moments then add up to the area that is swept.
			row.Shear[ring], row.Shear[last] = row.At[last], -row.At[ring]
		}
		m.Add(row, &t.mapped, i)
		row.A[i], row.B[i] = a, b
	}
	add := func(parameter int, sum *lanes.Sum, factor float64) {
		v, e := sum.Total()
		dv[parameter], de[parameter] = dv[parameter]+factor*v, de[parameter]+factor*e
	}
	variance := t.Variance * (1 + jitter)
	dv[varianceAt], de[varianceAt] = variance*dot(s.b, s.b), -variance*dot(s.a, s.b)
	if add(varianceAt, &m.Values, 1); !t.Level { // A level lasts for ever.
		add(lengthAt, &m.Squares[0], 1)
	}
	for k := 1; k < s.axes; k++ {
		coordinates, perArea := []int{k}, 1.0
		if k == ring {
			coordinates, perArea = []int{k, last}, 2*math.Pi/t.metric.rows[k][k]
		}
		for _, x := range coordinates {
			if add(lengthAt+k, &m.Squares[x], 1); !t.Level && t.Period == 0 { // Those stay in place.
				add(driftAt+k, &m.Mixed[x], perArea)
			}
		}
	}
}
