package neural

import (
	"errors"
	"math"

	"github.com/goursat-lab/goursat/field"
)

// An Equation is u_t + (Speed + Nonlinear u) u_x = Viscosity u_xx, in the data's own units. It covers
// advection, diffusion and Burgers' equation. The zero value means that none is known.
type Equation struct {
	Speed     float64
	Nonlinear float64
	Viscosity float64
}

// EquationOf returns the equation that a label states in full: that of advection, or of PDEBench's
// advection or Burgers data. For any other its error wraps [errors.ErrUnsupported]. That includes data
// that may be forced, since a label does not hold the forcing.
func EquationOf(l field.Label) (e Equation, err error) {
	get := func(name string) float64 {
		v, missing := l.Coefficient(name)
		err = errors.Join(err, missing)
		return v
	}
	has := func(name string) bool {
		_, missing := l.Coefficient(name)
		return missing == nil
	}
	switch l.Equation {
	case "":
		return Equation{}, unsupported("PINN needs an equation, and the data's label names none")
	case "advection", "pdebench-advection":
		if has("c") {
			e = Equation{Speed: get("c")}
		} else { // PDEBench's own files.
			e = Equation{Speed: get("beta")}
		}
	case "pdebench-burgers":
		if has("alpha") {
			e = Equation{Nonlinear: get("alpha"), Viscosity: get("nu")}
		} else { // PDEBench's own files, whose Nu is π times the viscosity.
			e = Equation{Nonlinear: 1, Viscosity: get("Nu") / math.Pi}
		}
	default:
		return Equation{}, unsupported("PINN cannot tell its equation from the label %q", l.Equation)
	}
	if err != nil {
		return Equation{}, unsupported("PINN needs coefficients that the label %q lacks", l.Equation)
	}
	return e, nil
}

func (e Equation) validate() error {
	const most = 1e30
	return errors.Join(within("Equation.Speed", e.Speed, -most, most), within("Equation.Nonlinear", e.Nonlinear, -most, most),
		within("Equation.Viscosity", e.Viscosity, 0, most))
}
