package gp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/internal/sys/parallel"
	"github.com/goursat-lab/goursat/reconstruct/internal/kdtree"
)

// A Cut parts a model's domain in two, each with a model of its own that has the same terms with other parameters.
type Cut struct {
	Axis         int
	At           float64
	Below, Above Model
}

// at returns the model of the region that p is in.
func (m *Model) at(p *Point) *Model {
	for m.Cut != nil {
		if p[m.Cut.Axis] < m.Cut.At {
			m = &m.Cut.Below
		} else {
			m = &m.Cut.Above
		}
	}
	return m
}

// everywhere returns m with the same change to the whole and to each region.
func (m Model) everywhere(change func(Model) Model) Model {
	changed := change(m.clone())
	if c := m.Cut; c != nil {
		changed.Cut = &Cut{c.Axis, c.At, c.Below.everywhere(change), c.Above.everywhere(change)}
	}
	return changed
}

// A pull is a target with the gradient of its loss, which says how it would have the parameters change.
type pull struct {
	target
	gradient []float64
}

// leastRegion is the fewest targets that a region's parameters are fitted to.
const leastRegion = 200

// With fewer sensors than this there are no cuts in space, which would only tell one sensor from the next.
const fewSensors = 32

// divide lets the parameters differ between regions. It cuts the domain for as long as a score test shows that the two
// sides pull them different ways, and then fits each region's.
func (f *fitter) divide(m Model) Model {
	if f.gaps != nil && f.gaps.crowded && !f.acrossSensors { // The test takes the errors to be independent.
		return m
	}
	targets := f.targets(m, 5*f.fine)
	pulls := make([]pull, len(targets))
	parallel.For((len(targets)+chunk-1)/chunk, func() func(int) {
		s := f.newScorer(m, true)
		one := newScore(len(s.dv))
		return func(job int) {
			for j := job * chunk; j < min((job+1)*chunk, len(targets)); j++ {
				clear(one.gradient)
				s.accumulate(&one, targets[j])
				pulls[j] = pull{targets[j], slices.Clone(one.gradient)}
			}
		}
	})
	freedom := whiten(pulls)
	var grow func(pulls []pull, whole bool) Model
	grow = func(pulls []pull, whole bool) Model {
		// Akaike's price for the parameters that a cut adds, and one for choosing its place among all.
		axis, below, statistic := f.bestCut(pulls)
		if statistic > 2*float64(freedom)+3*math.Log(float64(len(pulls))) && f.ctx.Err() == nil {
			f.sortAlong(pulls, axis)
			cut := m
			at := (f.data[pulls[below-1].index].At[axis] + f.data[pulls[below].index].At[axis]) / 2
			cut.Cut = &Cut{axis, at, grow(pulls[:below], false), grow(pulls[below:], false)}
			return cut
		}
		if whole {
			return m
		}
		own := make([]target, len(pulls))
		for j, p := range pulls {
			own[j] = p.target
		}
		f.anchor = &m
		defer func() { f.anchor = nil }()
		return f.descend(f.rescale(m, own).Model, own, 4).Model
	}
	return grow(pulls, true)
}

// whiten gives the gradients a unit covariance, and returns how many dimensions they have. Its scale is the gradients'
// own, and not Fisher's, so that heavy tails are no evidence.
func whiten(pulls []pull) (freedom int) {
	n := len(pulls[0].gradient)
	form := make(triangle, packed(n))
	for _, p := range pulls {
		for i, g := range p.gradient {
			floats.AddScaled(form.row(i), g/float64(len(pulls)), p.gradient[:i+1])
		}
	}
	const slight = 1e-5 // The variance of a gradient whose parameter does not matter.
	for i := range n {
		if form.row(i)[i] > slight {
			freedom++
		}
		form.row(i)[i] += slight
	}
	form.factor(n, slight, nil)
	for _, p := range pulls {
		form.solve(p.gradient)
	}
	return freedom
}

func (f *fitter) sortAlong(pulls []pull, axis int) {
	slices.SortFunc(pulls, func(a, b pull) int {
		return cmp.Or(cmp.Compare(f.data[a.index].At[axis], f.data[b.index].At[axis]), cmp.Compare(a.index, b.index))
	})
}

// bestCut returns the axis, and the number of targets below the cut, at which the mean pulls differ most.
func (f *fitter) bestCut(pulls []pull) (axis, below int, statistic float64) {
	total, n := make([]float64, len(pulls[0].gradient)), float64(len(pulls))
	for _, p := range pulls {
		floats.Add(total, p.gradient)
	}
	for k := 0; k < kdtree.Axes && len(pulls) >= 2*leastRegion; k++ {
		if k > 0 && f.acrossSensors && f.sensors < fewSensors {
			break
		}
		f.sortAlong(pulls, k)
		sum := make([]float64, len(total))
		for j, p := range pulls[:len(pulls)-leastRegion+1] {
			if j >= leastRegion && f.data[p.index].At[k] > f.data[pulls[j-1].index].At[k] {
				var s float64
				for i := range sum {
					excess := sum[i] - total[i]*float64(j)/n
					s += excess * excess * n / (float64(j) * (n - float64(j)))
				}
				if s > statistic {
					axis, below, statistic = k, j, s
				}
			}
			floats.Add(sum, p.gradient)
		}
	}
	return axis, below, statistic
}
