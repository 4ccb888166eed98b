package reconstruct

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// tiny is the share of the readings' spread below which errors count as equal.
const tiny = 1e-9

// A verdict is what the held-out readings of one channel say. Its slices have a value for each entry
// that is standing.
type verdict struct {
	weights []float64
	// The root mean square miss, and the same scaled to the gaps' distance from the readings.
	heldOut, expected []float64
	combined          [2]float64 // Those two of the combination.
	groups            int        // How many were held out.
	bars              errorBars
}

func (c *contest) judge(entries []*entry, channel int) verdict {
	rows, held, unit := c.rowsOf(channel), c.plan.held(), spreads(c.readings)[channel]
	var v verdict
	raw, f := make([][]float64, len(entries)), c.forecast(entries, channel, rows, unit)
	for m, e := range entries {
		raw[m] = pick(e.miss, rows)
		v.heldOut, v.expected = append(v.heldOut, rms(raw[m])), append(v.expected, unit*math.Hypot(rms(f.miss[m]), f.hidden[m]))
	}
	var members [][]int // Of each group, into rows.
	numbers := map[int]int{}
	for k, row := range rows {
		g := c.plan.group[held[row]]
		if _, known := numbers[g]; !known {
			numbers[g], members = len(members), append(members, nil)
		}
		members[numbers[g]] = append(members[numbers[g]], k)
	}
	v.groups, v.weights = len(members), f.weigh(members)

	// Each part is scored with the weights that the other parts give.
	miss, missAtGaps := make([]float64, len(rows)), make([]float64, len(rows))
	parts := min(usualFolds, len(members))
	for part := range parts {
		from, to := part*len(members)/parts, (part+1)*len(members)/parts
		weights := f.weigh(slices.Concat(members[:from], members[to:]))
		for _, k := range slices.Concat(members[from:to]...) {
			for m, w := range weights {
				miss[k], missAtGaps[k] = miss[k]+w*raw[m][k], missAtGaps[k]+w*f.miss[m][k]
			}
		}
	}
	v.combined = [2]float64{rms(miss), unit * math.Hypot(rms(missAtGaps), floats.Dot(v.weights, f.hidden))}
	v.bars = c.calibrate(entries, v.weights, channel, rows, miss, unit)
	return v
}

// weigh returns the weights, non-negative and summing to 1, that some groups of readings forecast to give
// the least squared error.
func (f forecast) weigh(groups [][]int) []float64 {
	gram := f.moments(slices.Concat(groups...))
	// A method has to earn its place, the more so the fewer the groups.
	price := 0.005 + 1/float64(max(len(groups), 1))
	in := slices.Repeat([]bool{true}, len(f.miss))
	weights, loss := simplex(gram, in)
	for {
		worst, least := -1, loss*(1+price)
		var without []float64
		for m, w := range slices.Backward(weights) {
			if w == 0 || w == 1 {
				continue
			}
			in[m] = false
			if rest, l := simplex(gram, in); l < least*(1-tiny) {
				worst, least, without = m, l, rest
			}
			in[m] = true
		}
		if worst < 0 {
			return weights
		}
		in[worst], weights, loss = false, without, least
	}
}

// simplex minimises wᵀGw over the weights of the methods that are in. That is to minimise vᵀGv − 2Σv
// over v ≥ 0 and normalise v, which coordinate descent does at any scale of the methods' errors.
func simplex(gram *mat.SymDense, in []bool) (weights []float64, loss float64) {
	const ridge, sweeps = 0.01, 2000 // The ridge splits the weight of methods that are alike.
	weights = make([]float64, len(in))
	for range sweeps {
		var change float64
		for m := range weights {
			if !in[m] {
				continue
			}
			pull := 1.0
			for n, w := range weights {
				if n != m {
					pull -= gram.At(m, n) * w
				}
			}
			next := max(pull, 0) / (gram.At(m, m) * (1 + ridge))
			change, weights[m] = change+math.Abs(next-weights[m]), next
		}
		if change <= 1e-8*floats.Sum(weights) {
			break
		}
	}
	total := floats.Sum(weights)
	for m := range weights {
		weights[m] /= total
	}
	w := mat.NewVecDense(len(weights), weights)
	return weights, mat.Inner(w, gram, w)
}
