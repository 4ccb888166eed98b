package reconstruct

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/goursat-lab/goursat/field"
)

const (
	usualFolds = 8
	slowFolds  = 5    // A slow method is scored on one of these.
	enoughHeld = 4000 // Further folds would add little.
)

// A plan says which readings are held out together.
type plan struct {
	sensors []field.Sensor // Those that are held out whole.
	group   []int          // Of each reading. A group is never split.
	folds   [][]int        // The readings of each fold that is used.
	spacing []float64      // For each axis, about how many cells lie between readings that tell different things.
	tracks  bool           // The groups are moving sensors, or runs of their readings.
	text    string
}

// held returns the readings of all folds.
func (p plan) held() []int { return slices.Concat(p.folds...) }

// newPlan deals the readings into count folds, and keeps the first few: at most limit, and no more
// than it takes to hold out enough.
func newPlan(r field.Readings, l *layout, count, limit, enough int, rng *rand.Rand) plan {
	p := plan{sensors: wholeSensors(r, l), group: slices.Repeat([]int{-1}, len(r.Points))}
	groups, inLine := p.groupSensors(r)
	order := rng.Perm(groups)
	p.spacing = sensorSpacing(l.grid, groups)
	if inLine { // Neighbours go to different folds.
		slices.Sort(order)
	}
	kind := "whole sensors"
	if slices.Contains(p.group, -1) {
		pieces, how := p.groupPieces(l, groups, count, rng)
		for _, g := range rng.Perm(pieces) {
			order = append(order, groups+g)
		}
		if kind += " and " + how; groups == 0 {
			kind = how
		}
	}
	count = min(count, len(order))
	foldOf, all := make([]int, len(order)), make([][]int, count)
	for rank, g := range order {
		foldOf[g] = (rank + count - count/2) % count // The first fold has no sensor at an end.
	}
	for i, g := range p.group {
		all[foldOf[g]] = append(all[foldOf[g]], i)
	}
	held, totals := 0, countChannels(r, others(len(r.Points), nil))
	for _, fold := range all {
		// A channel that one fold would empty cannot be scored.
		counts := countChannels(r, fold)
		fold = slices.DeleteFunc(fold, func(i int) bool { return counts[r.Points[i].Channel] == totals[r.Points[i].Channel] })
		if len(fold) > 0 && len(p.folds) < limit && held < enough {
			p.folds, held = append(p.folds, fold), held+len(fold)
		}
	}
	p.text = fmt.Sprintf("%s, in %d folds", kind, len(p.folds))
	if len(p.folds) == 1 {
		p.text = kind + ", in one fold"
	}
	return p
}

// sensorSpacing is the spacing of so many sensors, were they even. Consecutive frames are much alike.
func sensorSpacing(g field.Grid, sensors int) []float64 {
	spacing := slices.Repeat([]float64{math.Pow(float64(g[1:].Len())/float64(max(sensors, 1)), 1/float64(len(g)-1))}, len(g))
	spacing[0] = 2
	return spacing
}

func countChannels(r field.Readings, readings []int) []int {
	counts := make([]int, r.NumChannels())
	for _, i := range readings {
		counts[r.Points[i].Channel]++
	}
	return counts
}

// wholeSensors returns the sensors to hold out whole. That is none if most gaps are outages at the
// sensors' own positions, as under clouds, and never a channel's only one.
func wholeSensors(r field.Readings, l *layout) []field.Sensor {
	sensors, positions := r.Sensors(), l.grid[1:].Len()
	perChannel, watched := make([]int, r.NumChannels()), map[int]bool{}
	for _, s := range sensors {
		perChannel[s.Channel]++
		if stationary(r, s) {
			watched[l.point(l.cells[s.Readings[0]])%positions] = true
		}
	}
	outages := 0
	for _, gap := range l.gaps {
		if watched[gap%positions] {
			outages++
		}
	}
	if 2*outages > len(l.gaps) {
		return nil
	}
	return slices.DeleteFunc(sensors, func(s field.Sensor) bool { return perChannel[s.Channel] < 2 })
}

func stationary(r field.Readings, s field.Sensor) bool {
	first := r.Points[s.Readings[0]].At[1:]
	return !slices.ContainsFunc(s.Readings, func(i int) bool { return !slices.Equal(r.Points[i].At[1:], first) })
}

// groupSensors numbers the sensors in order of position. The channels of one share a group, as do
// sensors that stand at one position. It reports whether all stand on one space axis.
func (p *plan) groupSensors(r field.Readings) (groups int, inLine bool) {
	position := func(s field.Sensor) []float64 { return r.Points[s.Readings[0]].At[1:] }
	slices.SortStableFunc(p.sensors, func(a, b field.Sensor) int {
		return cmp.Or(slices.Compare(position(a), position(b)), cmp.Compare(a.Channel, b.Channel))
	})
	numbers := map[string]int{}
	inLine = len(r.Points[0].At) == 2
	for _, s := range p.sensors {
		key := fmt.Sprint(position(s))
		if !stationary(r, s) {
			key, inLine, p.tracks = "track "+s.Name, false, true
		}
		if _, known := numbers[key]; !known {
			numbers[key] = len(numbers)
		}
		for _, i := range s.Readings {
			p.group[i] = numbers[key]
		}
	}
	return len(numbers), inLine
}
