package reconstruct

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/goursat-lab/goursat/field"
)

// An offset is how a sensor's readings differ from what the other sensors foretell.
type offset struct {
	sensor        field.Sensor
	judge         Method
	median, swing float64 // Three quarters of the differences are within swing of their median.
}

func newOffset(sensor field.Sensor, judge Method, residuals []float64) offset {
	median := quantile(residuals, 0.5)
	floats.AddConst(-median, residuals)
	return offset{sensor, judge, -median, quantile(sizes(residuals), 0.75)}
}

const leastSensors = 4

// findOffset adds the most plainly biased sensor, if there is one. Among 4 to 256 sensors, up to a third can be.
func (s *screening) findOffset(ctx context.Context) (found bool, _ error) {
	const mostSensors = 256
	r := Repair(s.raw, s.faults)
	sensors := r.Sensors()
	if len(sensors) < leastSensors || len(sensors) > mostSensors || 3*(len(s.faults.Sensors)+1) > len(sensors) {
		return false, nil
	}
	folds, err := Split{By: BySensor}.Folds(r)
	if err != nil { // Each channel has one sensor.
		return false, nil
	}
	var suspects []offset
	for _, judge := range s.judges {
		candidates, err := s.candidates(ctx, judge, r, sensors, folds)
		if err := fatal(ctx, err); err != nil {
			return false, err
		}
		if candidates != nil {
			suspects = append(suspects, slices.MinFunc(candidates, plainestFirst))
		}
	}
	slices.SortStableFunc(suspects, plainestFirst)
	for _, o := range suspects {
		if found, err := s.confirm(ctx, o, r, sensors, folds); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func plainestFirst(a, b offset) int {
	return cmp.Compare(math.Abs(b.median)*a.swing, math.Abs(a.median)*b.swing)
}

// confirm adds a suspect if the sensors agree once its offset is off. Beside a standing front, that moves to the next one.
func (s *screening) confirm(ctx context.Context, o offset, r field.Readings, sensors []field.Sensor, folds Folds) (found bool, _ error) {
	times := make([]float64, len(o.sensor.Readings))
	for k, i := range o.sensor.Readings {
		times[k] = r.Points[i].At[0]
	}
	bias := field.Bias{Sensor: o.sensor.Name, Channel: o.sensor.Channel, Offset: o.median, First: slices.Min(times), Last: slices.Max(times)}
	_, after, _, err := residuals(ctx, o.judge, Repair(r, field.Faults{Sensors: []field.Bias{bias}}), folds.Held)
	if err != nil {
		return false, fatal(ctx, err)
	}
	var offsets, levels []float64
	for _, other := range s.nearestSensors(r, sensors, o.sensor) {
		offsets, levels = append(offsets, quantile(pick(after, other.Readings), 0.5)), append(levels, quantile(values(r, other.Readings), 0.5))
	}
	by, _ := outside(quantile(values(r, o.sensor.Readings), 0.5), levels[:min(len(levels), 2*(len(s.layout.grid)-1))])
	if found = len(offsets) >= leastSensors-1 && standsAlone(o.median, 0, offsets, by == 0, apart); found {
		s.faults.Sensors = append(s.faults.Sensors, bias)
	}
	return found, nil
}

// candidates returns the steady offsets among the three largest. A biased sensor misleads a fit, which then
// misses its neighbours too, so each is measured against a new fit without it.
func (s *screening) candidates(ctx context.Context, judge Method, r field.Readings, sensors []field.Sensor, folds Folds) (steady []offset, _ error) {
	const tries, leastReadings = 3, 8
	_, all, _, err := residuals(ctx, judge, r, folds.Held)
	if err != nil {
		return nil, err
	}
	units := unitsOf(r)
	size := func(o offset) float64 { return math.Abs(o.median) / units[o.sensor.Channel].Scale }
	var offsets []offset
	for _, sensor := range sensors {
		known := offsetOf(r.Points[sensor.Readings[0]], s.faults) != 0
		if o := newOffset(sensor, judge, pick(all, sensor.Readings)); !known && len(sensor.Readings) >= leastReadings && size(o) > leastOffset {
			offsets = append(offsets, o)
		}
	}
	if !slices.ContainsFunc(offsets, func(o offset) bool { return math.Abs(o.median) > o.swing }) {
		return nil, nil
	}
	slices.SortStableFunc(offsets, func(a, b offset) int { return cmp.Compare(size(b), size(a)) })
	for _, o := range offsets[:min(len(offsets), tries)] {
		own, _, err := holdOut(ctx, judge, nil, r, o.sensor.Readings)
		if err != nil {
			return nil, err
		}
		if o = newOffset(o.sensor, judge, own); size(o) > leastOffset && math.Abs(o.median) > apart*o.swing {
			steady = append(steady, o)
		}
	}
	return steady, nil
}

// nearestSensors returns a sensor's neighbours in its channel, nearest first.
func (s *screening) nearestSensors(r field.Readings, sensors []field.Sensor, to field.Sensor) []field.Sensor {
	place := func(of field.Sensor) []float64 {
		p := s.layout.place(s.layout.cell(r.Points[of.Readings[len(of.Readings)/2]].At), nil)
		return p[1:]
	}
	near := slices.DeleteFunc(slices.Clone(sensors), func(o field.Sensor) bool { return o.Channel != to.Channel || o.Name == to.Name })
	slices.SortStableFunc(near, func(a, b field.Sensor) int {
		return cmp.Compare(floats.Distance(place(a), place(to), 2), floats.Distance(place(b), place(to), 2))
	})
	return near[:min(len(near), neighbourCount)]
}
