package reconstruct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/progress"
	"github.com/goursat-lab/goursat/internal/region"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

// A Method is a way to reconstruct, with its name in a table.
type Method struct {
	Name string
	field.Reconstructor
}

// Auto scores methods on held-out readings and combines them. Over a single method, it adds error
// bars and the screening of faults to that method. Start from [DefaultAuto].
type Auto struct {
	// Methods are in order of preference, which decides only where the readings cannot.
	Methods []Method
	// Region, if not nil, says where the field exists. Wherever it is NaN at every time, such as on
	// land, so is the result. It has the readings' axes, or only those of space.
	Region *field.Field
	// Trust uses every reading as it is. A method that is robust by itself remains so.
	Trust bool
	Seed  uint64 // Of the choice of readings to hold out.
}

// DefaultAuto returns the Neural PDE beside all classical methods. With a nil model, the Neural PDE
// learns from the readings alone, which takes minutes.
func DefaultAuto(model *npde.Model) Auto {
	methods := []Method{{"npde", npde.DefaultFit()}}
	if model != nil {
		methods[0].Reconstructor = model
		if pod := model.POD(); pod != nil {
			methods = append(methods, Method{"pod", pod})
		}
	}
	return Auto{Methods: append(methods,
		Method{"gp", classical.GaussianProcess{}}, Method{"cubic", classical.Cubic{}},
		Method{"linear", classical.Linear{}}, Method{"nearest", classical.Nearest{}})}
}

// A Result is a combination of methods, with the evidence for it.
type Result struct {
	*field.Reconstruction
	Table Table
}

// Reconstruct is [Auto.Combine] without the table.
func (a Auto) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	result, err := a.Combine(ctx, r)
	if err != nil {
		return nil, err
	}
	return result.Reconstruction, nil
}

// Combine returns the weighted mean of the methods that should be nearest to the truth. A method that
// fails gets a row of the table that says why; only if all fail is there an error.
func (a Auto) Combine(ctx context.Context, r field.Readings) (*Result, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	r, err := r.Clean()
	if err != nil {
		return nil, err
	}
	within, err := region.Of(a.Region, len(r.Points[0].At))
	if err != nil {
		return nil, fmt.Errorf("reconstruct: Region: %w", err)
	}
	// The methods' warnings wait until it is known whose matter.
	quiet := progress.With(ctx, func(u progress.Update) {
		if !strings.HasPrefix(u.Note, "warning: ") {
			progress.Report(ctx, u)
		}
	})
	c := newContest(a, r, within)
	c.run(quiet, true)
	if c.misled() {
		c = newContest(a, r, within)
		c.run(quiet, false)
	}
	result, err := c.decide(quiet)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	for _, warning := range result.Warnings {
		progress.Note(ctx, "warning: %s", warning)
	}
	return result, nil
}

// Validate reports methods that are missing or cannot be told apart, and a bad Region.
func (a Auto) Validate() error {
	var errs []error
	if len(a.Methods) == 0 {
		errs = append(errs, errors.New("reconstruct: Methods is empty; start from DefaultAuto"))
	}
	for i, m := range a.Methods {
		if model, ok := m.Reconstructor.(*npde.Model); m.Reconstructor == nil || ok && model == nil {
			errs = append(errs, fmt.Errorf("reconstruct: method %d (%q) is nil; check the error of the call that made it", i, m.Name))
		}
		if m.Name == "" || slices.ContainsFunc(a.Methods[:i], func(earlier Method) bool { return earlier.Name == m.Name }) {
			errs = append(errs, fmt.Errorf("reconstruct: method %d is named %q, want a name of its own", i, m.Name))
		}
	}
	if a.Region != nil {
		if err := a.Region.Validate(); err != nil {
			errs = append(errs, fmt.Errorf("reconstruct: Region: %w", err))
		}
	}
	return errors.Join(errs...)
}
