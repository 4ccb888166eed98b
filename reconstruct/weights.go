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
	v := verdict{weights: make([]float64, len(entries))}
	raw, scaled := make([][]float64, len(entries)), make([][]float64, len(entries))
	for m, e := range entries {
		raw[m] = pick(e.miss, rows)
		scaled[m] = c.toGaps(e, channel, rows, unit)
		v.heldOut, v.expected = append(v.heldOut, rms(raw[m])), append(v.expected, unit*rms(scaled[m]))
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
	v.groups, v.weights = len(members), weigh(scaled, members)

	// Each part is scored with the weights that the other parts give.
	miss, missAtGaps := make([]float64, len(rows)), make([]float64, len(rows))
	parts := min(usualFolds, len(members))
	for part := range parts {
		from, to := part*len(members)/parts, (part+1)*len(members)/parts
		weights := weigh(scaled, slices.Concat(members[:from], members[to:]))
		for _, k := range slices.Concat(members[from:to]...) {
			for m, w := range weights {
				miss[k], missAtGaps[k] = miss[k]+w*raw[m][k], missAtGaps[k]+w*scaled[m][k]
			}
		}
	}
	v.combined = [2]float64{rms(miss), unit * rms(missAtGaps)}
	if len(c.plan.sensors) == 0 { // They differ only by rounding.
		v.expected, v.combined[1] = v.heldOut, v.combined[0]
	}
	v.bars = c.calibrate(entries, v.weights, channel, rows, miss, unit)
	return v
}

// toGaps returns a method's misses in the given unit, scaled to what they should be at the gaps. A
// held-out sensor is twice as far from the rest as any gap, which costs an interpolator far more than it
// costs a model. The scale is the ratio of the method's own error bars at the two.
func (c *contest) toGaps(e *entry, channel int, rows []int, unit float64) []float64 {
	miss := pick(e.miss, rows)
	floats.Scale(1/unit, miss)
	g := c.guide(e)
	if g == nil || g.atGaps == nil || len(rows) == 0 || len(c.plan.sensors) == 0 {
		return miss
	}
	var noise []float64
	for _, p := range pick(c.readings.Points, pick(c.plan.held(), rows)) {
		noise = append(noise, noiseOf(g.fit, p))
	}
	if ratio := math.Hypot(rms(c.atGaps(g, channel)), rms(noise)) / rms(pick(g.sd, rows)); ratio > 0 && !notFinite(ratio) {
		floats.Scale(ratio, miss)
	}
	return miss
}

// atGaps returns one channel of a method's standard deviation at the gaps.
func (c *contest) atGaps(e *entry, channel int) (sd []float64) {
	for i := channel; i < len(e.atGaps); i += c.readings.NumChannels() {
		sd = append(sd, e.atGaps[i])
	}
	return sd
}

// weigh returns the weights, non-negative and summing to 1, that give the least squared miss on some
// groups of readings. miss has shape [methods, readings].
func weigh(miss [][]float64, groups [][]int) []float64 {
	readings := slices.Concat(groups...)
	gram := mat.NewSymDense(len(miss), nil)
	for m := range miss {
		for n := range m + 1 {
			var sum float64
			for _, k := range readings {
				sum += miss[m][k] * miss[n][k]
			}
			gram.SetSym(m, n, sum/float64(max(len(readings), 1))+tiny*tiny)
		}
	}
	// A method has to earn its place, the more so the fewer the groups.
	price := 0.005 + 1/float64(max(len(groups), 1))
	in := slices.Repeat([]bool{true}, len(miss))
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
