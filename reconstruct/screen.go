package reconstruct

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/region"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

// A screening looks for faults in what a Gaussian process fails to predict. Such a process misses
// fronts too, so a large miss alone proves nothing.
type screening struct {
	gp       *entry // Fitted to the readings as they are now.
	readings field.Readings
	rng      func() *rand.Rand // Starts anew each time.
	within   *region.Region
	faults   field.Faults
}

// screen returns the repaired readings. If the process fails, it finds no more. It leaves gp fitted to
// them, unless they are so many that it takes a cheaper one.
func screen(ctx context.Context, gp *entry, r field.Readings, within *region.Region, rng func() *rand.Rand) (field.Readings, field.Faults) {
	const leastReadings, rounds, mostSensors = 32, 3, 4
	s := &screening{gp: gp, readings: r, within: within, rng: rng}
	if len(r.Points) < leastReadings {
		return r, s.faults
	}
	if len(r.Points) > enoughHeld {
		s.gp = &entry{Method: Method{gp.Name, classical.GaussianProcess{Terms: 1}}}
	}
	for range rounds { // Large spikes pass for noise, and hide the small ones.
		spikes := s.spikes(ctx)
		if spikes == nil {
			break
		}
		s.faults.Spikes = append(s.faults.Spikes, pick(s.readings.Points, spikes)...)
		s.readings, _ = repair(r, s.faults)
		s.gp.fit = nil
	}
	for range mostSensors {
		if !s.correctBias(ctx) {
			break
		}
	}
	return s.readings, s.faults
}

// misses predicts every reading of the folds. The results are in the order of the readings.
func misses(ctx context.Context, gp *entry, r field.Readings, folds [][]int) (miss, sd []float64, ok bool) {
	if gp.score(ctx, r, folds); gp.err != nil || gp.sd == nil {
		return nil, nil, false
	}
	miss, sd = make([]float64, len(r.Points)), make([]float64, len(r.Points))
	for row, i := range slices.Concat(folds...) {
		miss[i], sd[i] = gp.miss[row], gp.sd[row]
	}
	return miss, sd, true
}

// spikes returns the readings that are missed by far, and that stand alone.
func (s *screening) spikes(ctx context.Context) (spikes []int) {
	const neighbours = 12
	r := s.readings
	folds := make([][]int, usualFolds)
	for k, i := range s.rng().Perm(len(r.Points)) {
		folds[k%usualFolds] = append(folds[k%usualFolds], i)
	}
	miss, sd, ok := misses(ctx, s.gp, r, folds)
	if !ok {
		return nil
	}
	suspects := suspects(r, miss, sd)
	if suspects == nil {
		return nil
	}
	// A spike spoils the predictions around it, so predict again without the suspects.
	for k, fold := range folds {
		folds[k] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(fold, suspects))))
	}
	if miss, _, ok = misses(ctx, s.gp, r, folds); !ok {
		return nil
	}
	l, unit, spread := newLayout(r, nil, s.rng()), slices.Repeat([]float64{1}, len(r.Points[0].At)), spreads(r)
	members, finders := make([][]int, r.NumChannels()), map[int]finder{}
	for i, p := range r.Points {
		members[p.Channel] = append(members[p.Channel], i)
	}
	for _, i := range suspects {
		p := r.Points[i]
		if _, built := finders[p.Channel]; !built {
			finders[p.Channel] = l.finder(members[p.Channel], unit, func(reading int) int { return reading })
		}
		var around surroundings
		for _, b := range finders[p.Channel].nearest(l.cells[i], neighbours, i) {
			j := members[p.Channel][b.Index]
			q := r.Points[j]
			around.values = append(around.values, (q.Value-p.Value)/spread[p.Channel])
			around.misses = append(around.misses, math.Abs(miss[j])/spread[p.Channel])
			if slices.Equal(q.At[1:], p.At[1:]) {
				around.inSeries++
			}
		}
		if len(around.values) == neighbours && around.isolate(math.Abs(miss[i])/spread[p.Channel]) {
			spikes = append(spikes, i)
		}
	}
	return spikes
}

// suspects returns the readings whose misses matter, and are far beyond their channel's usual ones.
func suspects(r field.Readings, miss, sd []float64) (found []int) {
	const far, matters = 5, 0.25
	const quartile = 1.15 // Three quarters of standard normal values are smaller.
	spread, z := spreads(r), make([][]float64, r.NumChannels())
	for i, p := range r.Points {
		z[p.Channel] = append(z[p.Channel], math.Abs(miss[i])/max(sd[i], tiny*spread[p.Channel]))
	}
	usual := make([]float64, len(z))
	for c := range z {
		if z[c] != nil {
			usual[c] = quantile(z[c], 0.75) / quartile
		}
	}
	for i, p := range r.Points {
		if math.Abs(miss[i]) > max(far*usual[p.Channel]*sd[i], matters*spread[p.Channel]) {
			found = append(found, i)
		}
	}
	return found
}

// surroundings are the readings nearest to a suspect, in units of their channel's spread.
type surroundings struct {
	values   []float64 // Less the suspect's.
	misses   []float64 // Their sizes.
	inSeries int       // How many are at the suspect's position.
}

// isolate tells a spike from a front or a peak. A reading in a front lies between its neighbours, and
// they are missed too. A peak lies beyond them, but is partly foreseen. One neighbour may be a spike itself.
func (s surroundings) isolate(miss float64) bool {
	slices.Sort(s.values)
	slices.Sort(s.misses)
	n := len(s.values)
	low, high, missed := s.values[1], s.values[n-2], s.misses[n-2]
	beyond, series := max(low, -high), 2*s.inSeries > n
	switch {
	case beyond > 1.5*miss || miss < 0.25 || miss < 0.5 && !series:
		return false
	case series && miss > 12*s.misses[n-1]: // A series cannot jump at one reading alone.
		return true
	}
	return beyond > 1.5 && miss > 2*missed || beyond > miss/4 && (miss > 6*missed || miss > 3*missed && beyond > 1.5*(high-low))
}

// An offset is how a sensor's readings differ from what the other sensors predict.
type offset struct {
	median, swing float64 // Nine tenths of the differences are within swing of their median.
	sd            float64 // The process's own standard deviation of them.
	level         float64 // The median reading.
}

func offsets(ctx context.Context, gp *entry, r field.Readings, p plan) []offset {
	miss, sd, ok := misses(ctx, gp, r, p.folds)
	if !ok {
		return nil
	}
	all := make([]offset, len(p.sensors))
	for k, sensor := range p.sensors {
		own := pick(miss, sensor.Readings)
		median := quantile(own, 0.5)
		for i := range own {
			own[i] = math.Abs(own[i] - median)
		}
		all[k] = offset{median: -median, swing: quantile(own, 0.9), sd: rms(pick(sd, sensor.Readings))}
		for i, p := range pick(r.Points, sensor.Readings) {
			own[i] = p.Value
		}
		all[k].level = quantile(own, 0.5)
	}
	return all
}

// correctBias tries taking the most suspect sensor's offset off its readings. It keeps the change, and
// reports so, if the offset is steady and the other sensors then agree with each other.
func (s *screening) correctBias(ctx context.Context) bool {
	const leastSensors, leastReadings, matters = 4, 8, 0.05
	r := s.readings
	if len(r.Sensors()) < leastSensors {
		return false
	}
	p := newPlan(r, newLayout(r, s.within, s.rng()), usualFolds, usualFolds, math.MaxInt, s.rng())
	if len(p.sensors) < leastSensors {
		return false
	}
	before, spread := offsets(ctx, s.gp, r, p), spreads(r)
	suspect, most := -1, 0.0
	for k, o := range before {
		sensor, size := p.sensors[k], math.Abs(o.median)
		known := slices.ContainsFunc(s.faults.Sensors, func(b field.Bias) bool { return b.Sensor == sensor.Name && b.Channel == sensor.Channel })
		if !known && len(sensor.Readings) >= leastReadings && size > max(o.swing/2, matters*spread[sensor.Channel]) && size/o.sd > most {
			suspect, most = k, size/o.sd
		}
	}
	if suspect < 0 {
		return false
	}
	sensor := p.sensors[suspect]
	bias := field.Bias{Sensor: sensor.Name, Channel: sensor.Channel, Offset: before[suspect].median}
	var gp *entry
	var after []offset
	var repaired field.Readings
	for pass := range 2 { // The bias spoiled the first fit, and so its own estimate.
		if pass > 0 {
			bias.Offset += after[suspect].median
		}
		repaired, _ = repair(r, field.Faults{Sensors: []field.Bias{bias}})
		gp = &entry{Method: s.gp.Method}
		if after = offsets(ctx, gp, repaired, p); after == nil || !explains(math.Abs(bias.Offset+after[suspect].median), suspect, p.sensors, before, after, float64(1+pass)) {
			return false
		}
	}
	s.readings, s.faults.Sensors, *s.gp = repaired, append(s.faults.Sensors, bias), *gp
	return true
}

// explains reports whether correcting the suspect by size was right. Rough terrain gives every sensor an
// offset. A steady front moves the suspect's to the sensors beside it, whose levels bracket its own.
func explains(size float64, suspect int, sensors []field.Sensor, before, after []offset, strictness float64) bool {
	var left []float64
	beside, low, high := 0.0, math.Inf(1), math.Inf(-1)
	for k, o := range after {
		if k == suspect || sensors[k].Channel != sensors[suspect].Channel {
			continue
		}
		if left = append(left, math.Abs(o.median)); math.Abs(o.median-before[k].median) > size/10 {
			beside, low, high = max(beside, math.Abs(o.median)), min(low, o.level), max(high, o.level)
		}
	}
	if level := before[suspect].level; low-size/4 < level && level < high+size/4 {
		beside *= 4
	}
	return len(left) >= 3 && size > strictness*max(3*quantile(left, 0.6), 2*beside, after[suspect].swing)
}
