package neural

import (
	"errors"
	"fmt"
	"math"
)

// A limit is the reason why a method cannot do a task. It is short, since it goes into a table's cell.
type limit string

func (l limit) Error() string { return string(l) }

func (limit) Unwrap() error { return errors.ErrUnsupported }

func unsupported(format string, args ...any) error { return limit(fmt.Sprintf(format, args...)) }

// checkAxes refuses all but time and one space axis.
func checkAxes(method string, axes int) error {
	if axes != 2 {
		return unsupported("%s takes time and one space axis, and the data has %d in all", method, axes)
	}
	return nil
}

func within[T int | float64](name string, value, least, most T) error {
	if math.IsNaN(float64(value)) || value < least || value > most {
		return fmt.Errorf("%s is %v, want %v to %v", name, value, least, most)
	}
	return nil
}

func checkSteps(name string, steps int) error { return within(name, steps, 1, math.MaxInt32) }

func checkRate(rate float64) error { return within("Rate", rate, 1e-8, 1) }

// invalid joins the faults of a method's settings.
func invalid(method string, errs ...error) error {
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("neural: the settings of %s: %w", method, err)
	}
	return nil
}
