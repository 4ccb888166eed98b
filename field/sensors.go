package field

import "fmt"

// leastSeries is how many readings at one position make it a fixed sensor.
const leastSeries = 8

// A Sensor is the source of several readings of one channel.
type Sensor struct {
	Name     string // The readings' own, or else its position, such as "x=0.125".
	Channel  int
	Readings []int // Into Readings.Points.
}

// Sensors groups clean readings by their source, in order of first appearance. Those without a Sensor
// name are grouped by position, where they plainly come from fixed sensors: most of them share their
// position with 7 or more others, and these positions report at over half of their times or each on a
// clock of its own. Scattered readings belong to no sensor.
func (r Readings) Sensors() []Sensor {
	type source struct {
		name, position string
		channel        int
	}
	index := map[source]int{}
	var all []Sensor
	times, unnamed := map[float64]bool{}, 0
	for i, p := range r.Points {
		from := source{name: p.Sensor, channel: p.Channel}
		if p.Sensor == "" && len(p.At) > 0 {
			from.position, times[p.At[0]] = fmt.Sprint(p.At[1:]), true
			unnamed++
		}
		k, seen := index[from]
		if !seen {
			k, index[from], all = len(all), len(all), append(all, Sensor{Name: p.Sensor, Channel: p.Channel})
		}
		all[k].Readings = append(all[k].Readings, i)
	}
	var series, inSeries int
	for _, s := range all {
		if s.Name == "" && len(s.Readings) >= leastSeries {
			series, inSeries = series+1, inSeries+len(s.Readings)
		}
	}
	ownClocks := 2*len(times)*r.NumChannels() > unnamed
	fixed := 2*inSeries > unnamed && (ownClocks || 2*inSeries > series*len(times))
	var sensors []Sensor
	for _, s := range all {
		if s.Name == "" && fixed && len(s.Readings) >= leastSeries {
			s.Name = r.position(r.Points[s.Readings[0]].At)
		}
		if s.Name != "" {
			sensors = append(sensors, s)
		}
	}
	return sensors
}

// position writes a point's space coordinates with their axes' names.
func (r Readings) position(at []float64) (text string) {
	for k := 1; k < len(at); k++ {
		name := fmt.Sprint("x", k)
		if k < len(r.Grid) && r.Grid[k].Name != "" {
			name = r.Grid[k].Name
		} else if len(at) <= 4 {
			name = "txyz"[k : k+1]
		}
		if k > 1 {
			text += ", "
		}
		text += fmt.Sprintf("%s=%.7g", name, at[k])
	}
	return text
}

// Faults are the readings and sensors that disagree with the rest.
type Faults struct {
	Spikes  []Reading // Single readings, which were left out.
	Sensors []Bias    // Sensors with a steady error, which was taken off their readings.
}

// A Bias is a sensor's steady error.
type Bias struct {
	Sensor  string // As [Readings.Sensors] names it.
	Channel int
	Offset  float64 // By how much it reads too high.
}
