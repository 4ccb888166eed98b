package npde

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/skyline"
)

// byReading gives each reading of some sensors its sensor's offset.
func byReading(sensors []field.Sensor, offsets map[int]float64) map[int]float64 {
	of := map[int]float64{}
	for k, offset := range offsets {
		for _, reading := range sensors[k].Readings {
			of[reading] = offset
		}
	}
	return of
}

// corrected returns the search with offsets taken off some sensors, by their index. A sensor whose offset
// is NaN is not heeded. The prior follows, since a bias misleads it too.
func (s search) corrected(sensors []field.Sensor, offsets map[int]float64) (_ search, err error) {
	if len(offsets) == 0 {
		return s, nil
	}
	of := byReading(sensors, offsets)
	s.values, s.noise = slices.Clone(s.values), slices.Clone(s.noise)
	for i, site := range s.sites {
		if math.IsNaN(of[site.point]) {
			s.noise[i] = 1e6
		} else {
			s.values[i] -= float32(of[site.point])
		}
	}
	s.prior, err = s.priorGiven(of)
	return s, err
}

// An audit looks for sensors that read too high or too low.
type audit struct {
	raw     search
	sensors []field.Sensor
	sites   [][]int // Of each sensor with enough readings to judge.
	tried   []bool  // Whether it has been blamed or cleared.
}

func newAudit(s search, sensors []field.Sensor) audit {
	a, sitesOf := audit{s, sensors, make([][]int, len(sensors)), make([]bool, len(sensors))}, s.sitesOf()
	for k, sensor := range sensors {
		// A fill value is a spike, however often it comes.
		sane := slices.DeleteFunc(slices.Clone(sensor.Readings), func(reading int) bool {
			return math.Abs(float64(s.values[sitesOf[reading][0]])) >= wildest
		})
		for _, reading := range sane {
			if len(sane) >= 8 {
				a.sites[k] = append(a.sites[k], sitesOf[reading]...)
			}
		}
	}
	return a
}

// matters reports whether an offset is beyond the model's own errors.
func (a audit) matters(offset float64) bool { return offset*offset > 4*a.raw.floor }

// offset returns by how much a sensor still reads too high, with the codes free to follow, and the
// square of that in standard errors.
func (a audit) offset(sensor int, l linearisation, posterior skyline.Factor) (offset, score float64) {
	var pull, weight float64
	follow := make([]float64, len(l.gradient))
	for _, i := range a.sites[sensor] {
		row := l.jacobian.RawRowView(i)
		pull, weight = pull+l.pulls[i], weight+l.weights[i]
		floats.AddScaled(follow[a.raw.sites[i].window*len(row):][:len(row)], l.weights[i], row)
	}
	follow = posterior.Whiten(follow)
	sure := weight - floats.Dot(follow, follow)
	return -pull / sure, pull * pull / sure
}

// refine improves the offsets, and drops those that no longer matter.
func (a audit) refine(offsets map[int]float64, l linearisation, posterior skyline.Factor) (next map[int]float64, settled bool) {
	next, settled = map[int]float64{}, true
	for k, offset := range offsets {
		step, score := a.offset(k, l, posterior)
		if a.matters(offset + step) {
			next[k] = offset + step
		}
		settled = settled && score < 1
	}
	return next, settled && len(next) == len(offsets)
}

// suspect returns the most plainly biased of the sensors that have not been tried, or −1. At most a third
// of a channel's sensors get an offset.
func (a audit) suspect(offsets map[int]float64, l linearisation, posterior skyline.Factor) int {
	room := make([]int, a.raw.channels)
	for k, sensor := range a.sensors {
		if _, known := offsets[k]; known {
			room[sensor.Channel] -= 3
		}
		room[sensor.Channel] += min(len(a.sites[k]), 1)
	}
	var leaning []int
	lean := make([]float64, len(a.sites))
	for k, sites := range a.sites {
		var pull, weight float64
		for _, i := range sites {
			pull, weight = pull+l.pulls[i], weight+l.weights[i]
		}
		if !a.tried[k] && room[a.sensors[k].Channel] >= 3 && pull*pull > 4*weight {
			leaning, lean[k] = append(leaning, k), pull*pull/weight
		}
	}
	slices.SortStableFunc(leaning, func(j, k int) int { return cmp.Compare(lean[k], lean[j]) })
	worst, most := -1, spike*spike
	for _, k := range leaning[:min(len(leaning), 16)] {
		if offset, score := a.offset(k, l, posterior); score > most && a.matters(offset) {
			worst, most = k, score
		}
	}
	return worst
}

// rivals returns a suspect and the two sensors nearest to it that have no offset. A fit that bends to a
// biased sensor misses its neighbours instead.
func (a audit) rivals(suspect int, offsets map[int]float64) []int {
	middle := func(k int) (place []float64) {
		for _, x := range a.raw.sites[a.sites[k][len(a.sites[k])/2]].x {
			place = append(place, float64(x.index)+x.weight)
		}
		return place
	}
	var others []int
	apart := make([]float64, len(a.sites))
	for k, sites := range a.sites {
		if _, known := offsets[k]; !known && k != suspect && sites != nil && a.sensors[k].Channel == a.sensors[suspect].Channel {
			others, apart[k] = append(others, k), floats.Distance(middle(k), middle(suspect), 2)
		}
	}
	slices.SortStableFunc(others, func(j, k int) int { return cmp.Compare(apart[j], apart[k]) })
	return append([]int{suspect}, others[:min(len(others), 2)]...)
}

// blame adds to the offsets that of the rival whose correction explains the readings best. Each is
// measured against a new search without it, since this one may be stuck where the bias has led it.
func (a audit) blame(ctx context.Context, suspect int, offsets map[int]float64, at found) (map[int]float64, found, error) {
	best, blamed, least := offsets, suspect, math.Inf(1)
	for _, k := range a.rivals(suspect, offsets) {
		trial := maps.Clone(offsets)
		trial[k] = math.NaN()
		s, err := a.raw.corrected(a.sensors, trial)
		if err != nil {
			return nil, at, err
		}
		f, err := s.run(ctx, s.prior.Start, nil)
		if err != nil {
			return nil, at, err
		}
		var residuals []float64
		for _, i := range a.sites[k] {
			residuals = append(residuals, f.residual[i])
		}
		slices.Sort(residuals)
		if trial[k] = -residuals[len(residuals)/2]; !a.matters(trial[k]) {
			continue
		}
		if s, err = a.raw.corrected(a.sensors, trial); err != nil {
			return nil, at, err
		}
		if f, err = s.run(ctx, s.prior.Start, nil); err != nil {
			return nil, at, err
		}
		cost := s.objective(f)
		for i, site := range s.sites {
			cost += site.share * math.Log(s.variance(f.excess, i)) / 2
		}
		if cost < least {
			best, blamed, at, least = trial, k, f, cost
		}
	}
	a.tried[blamed] = true
	return best, at, nil
}
