package experiments

import (
	"context"
	"errors"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
)

// The seeds of generated data. Shipped models and default settings never saw the test seed's.
const (
	TrainSeed      = 1
	TestSeed       = 2
	ValidationSeed = 3
)

// Mixture returns n samples of each equation in turn. No two share an initial condition, as they would
// from [equations.Generate] with one seed.
func Mixture(ctx context.Context, n int, seed uint64, eqs ...equations.Equation) (field.Dataset, error) {
	if len(eqs) == 0 {
		return nil, errors.New("experiments: a mixture needs one equation or more")
	}
	sets := make([]field.Dataset, len(eqs))
	for k, eq := range eqs {
		var err error
		if sets[k], err = equations.Generate(ctx, eq, n, seed+uint64(k)<<32); err != nil {
			return nil, err
		}
	}
	return field.Concat(sets...), nil
}

// Equations2D returns the three equations of the paper's 2D pretraining set, at 32 × 32 points.
func Equations2D() []equations.Equation {
	return []equations.Equation{equations.DefaultHeat2D(), equations.DefaultAdvection2D(), equations.DefaultBurgers2D()}
}

// firstFrames returns at most that many frames of field i.
func firstFrames(d field.Dataset, i, frames int) (*field.Field, error) {
	f, err := d.At(i)
	if err == nil {
		err = f.Validate()
	}
	if err != nil {
		return nil, err
	}
	return f.Frames(0, min(frames, len(f.Grid[0].Coords)))
}
