package reconstruct

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/field"
)

// A forecast is the methods' errors at the gaps in one channel, in units of the readings' spread.
type forecast struct {
	miss   [][]float64 // [entries, held-out readings]
	hidden []float64   // Each entry's further error, which no held-out reading shows.
	// favour multiplies an entry's misses in the choice of weights. A few readings miss the rare, large errors
	// of an interpolator, of which a trained model knows from its training.
	favour []float64
}

func (c *contest) forecast(entries []*entry, channel int, rows []int, unit float64) forecast {
	const slack = 3
	const few = 128 // With this many readings, a trained model's error counts half.
	var f forecast
	for _, e := range entries {
		favour := 1.0
		if e.trained() {
			favour = (1 + float64(len(rows))) / (1 + few + float64(len(rows)))
		}
		f.miss, f.favour = append(f.miss, c.toGaps(e, channel, rows, unit)), append(f.favour, favour)
	}
	// Where a method differs from the model by more than their errors allow, as at a front between the
	// readings, it is taken to be the one that is wrong.
	f.hidden = make([]float64, len(entries))
	model := slices.Index(entries, c.model)
	if model < 0 || c.model.gapValues == nil {
		return f
	}
	for m, e := range entries {
		if e.gapValues != nil {
			apart := floats.Distance(c.ofChannel(e.gapValues, channel), c.ofChannel(c.model.gapValues, channel), 2) / unit
			own, models := rms(f.miss[m]), f.favour[model]*rms(f.miss[model])
			if squared := apart*apart/float64(len(c.layout.gaps)) - own*own - slack*models*models; squared > 0 {
				f.hidden[m] = math.Sqrt(squared)
			}
		}
	}
	return f
}

// moments returns the mean products of the entries' errors, as some held-out readings tell them.
func (f forecast) moments(readings []int) *mat.SymDense {
	gram := mat.NewSymDense(len(f.miss), nil)
	for m := range f.miss {
		for n := range m + 1 {
			var sum float64
			for _, k := range readings {
				sum += f.miss[m][k] * f.miss[n][k]
			}
			gram.SetSym(m, n, f.favour[m]*f.favour[n]*sum/float64(max(len(readings), 1))+f.hidden[m]*f.hidden[n]+tiny*tiny)
		}
	}
	return gram
}

// toGaps returns a method's misses in the given unit, scaled by the ratio of its guide's error bars at the
// gaps to those at the held-out readings. A held-out sensor is twice as far from the rest as any gap, which
// costs an interpolator far more than it costs a model.
func (c *contest) toGaps(e *entry, channel int, rows []int, unit float64) []float64 {
	miss := pick(e.miss, rows)
	floats.Scale(1/unit, miss)
	g := c.guide(e)
	if g == nil || g.gapSD == nil || len(rows) == 0 {
		return miss
	}
	var noise []float64
	for _, p := range pick(c.readings.Points, pick(c.plan.held(), rows)) {
		noise = append(noise, c.noiseFor(g, p, unit))
	}
	if e.fitted != nil {
		// Holding out the few readings that pin a front moves it, which leaving a gap does not. So what
		// holding out adds to a model's misses is bounded.
		fitted := pick(e.fitted, rows)
		floats.Scale(1/unit, fitted)
		floats.Sub(miss, fitted)
		most := 3 * quantile(sizes(miss), 0.9)
		for k := range miss {
			miss[k] = fitted[k] + min(max(miss[k], -most), most)
		}
	}
	if ratio := math.Hypot(rms(c.ofChannel(g.gapSD, channel)), rms(noise)) / rms(pick(g.sd, rows)); ratio > 0 && !notFinite(ratio) {
		floats.Scale(ratio, miss)
	}
	return miss
}

// noiseFor returns the noise that a method takes a reading to have. One that makes no estimate gets the least
// of the others', or its expected error alone would be free of noise. Under 1% of the spread, that is their own error.
func (c *contest) noiseFor(e *entry, p field.Reading, spread float64) float64 {
	if p.Noise > 0 || e.fit.Noise != nil {
		return noiseOf(e.fit, p)
	}
	least := math.Inf(1)
	for _, other := range []*entry{c.model, c.gp} {
		if other != nil && other.err == nil && other.fit != nil && other.fit.Noise != nil {
			least = min(least, noiseOf(other.fit, p))
		}
	}
	if notFinite(least) || least < spread/100 {
		return 0
	}
	return least
}

// ofChannel returns one channel of values with shape [n, channels].
func (c *contest) ofChannel(values []float64, channel int) (some []float64) {
	for i := channel; i < len(values); i += c.readings.NumChannels() {
		some = append(some, values[i])
	}
	return some
}
