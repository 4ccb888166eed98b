package runs

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
)

// A Factor is a setting of a config C that a sweep varies. Make one with [Vary].
type Factor[C any] struct {
	name   string
	levels []Level
	labels []string // From Labeled; nil means each value's own.
	set    func(c *C, level int)
}

// A Level is one of the values of a factor.
type Level struct {
	Label string  // How it is shown.
	Value float64 // NaN unless it is a number.
}

// Vary returns a factor that takes each of the values in turn, labelled as fmt.Sprint prints them.
// set writes one into a shallow copy of the base config, so it should replace a slice or a map
// rather than change its elements.
func Vary[C, V any](name string, set func(c *C, value V), values ...V) Factor[C] {
	values = slices.Clone(values)
	f := Factor[C]{name: name}
	for _, v := range values {
		f.levels = append(f.levels, levelOf(v))
	}
	if set != nil {
		f.set = func(c *C, level int) { set(c, values[level]) }
	}
	return f
}

func levelOf(value any) Level {
	level := Level{Label: fmt.Sprint(value), Value: math.NaN()}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		level.Value = float64(v.Int())
	case v.CanUint():
		level.Value = float64(v.Uint())
	case v.CanFloat(): // By way of its digits, so that float32(0.1) is 0.1.
		level.Value, _ = strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits()), 64)
	case v.Kind() == reflect.Func:
		if _, named := value.(fmt.Stringer); !named {
			level.Label = "" // An address means nothing to a reader.
		}
	}
	return level
}

// Labeled returns f with one label for each of its values. Values that are functions need them.
func (f Factor[C]) Labeled(labels ...string) Factor[C] {
	f.labels = append([]string{}, labels...)
	return f
}

// resolve checks f and returns it with its labels applied.
func (f Factor[C]) resolve() (Factor[C], error) {
	if f.name == "" || f.set == nil {
		return f, errors.New("runs: a factor lacks its name or its function; give both to runs.Vary")
	}
	if len(f.levels) == 0 {
		return f, fmt.Errorf("runs: factor %q has no values, want 1 or more", f.name)
	}
	if f.labels != nil && len(f.labels) != len(f.levels) {
		return f, fmt.Errorf("runs: factor %q has %d label(s) for %d value(s), want one each", f.name, len(f.labels), len(f.levels))
	}
	f.levels = slices.Clone(f.levels)
	for i, label := range f.labels {
		f.levels[i].Label = label
	}
	seen := map[string]bool{}
	for i, level := range f.levels {
		if level.Label == "" {
			return f, fmt.Errorf("runs: value %d of factor %q has no label; name the values with Labeled", i, f.name)
		}
		if seen[level.Label] {
			return f, fmt.Errorf("runs: factor %q has %q twice; remove one, or name the values with Labeled", f.name, level.Label)
		}
		seen[level.Label] = true
	}
	return f, nil
}
