package main

import (
	"fmt"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
)

// An adjustable is an equation, with the settings that flags can change.
type adjustable struct {
	equation       equations.Equation
	frames, points *int
	boundary       *field.Boundary // Nil if it can only be the fixed one.
	fixed          field.Boundary
}

// namedEquations returns every equation at its defaults.
func namedEquations() map[string]adjustable {
	periodic := func(eq equations.Equation, frames, points *int) adjustable {
		return adjustable{equation: eq, frames: frames, points: points, fixed: field.Periodic}
	}
	var (
		kdv, heat, wave          = equations.DefaultKdVBurgers(), equations.DefaultHeat(), equations.DefaultWave()
		inviscid, viscous        = equations.DefaultBurgers(), equations.DefaultBurgers()
		advection, chaos         = equations.DefaultAdvection(), equations.DefaultKuramotoSivashinsky()
		heat2D, advection2D      = equations.DefaultHeat2D(), equations.DefaultAdvection2D()
		burgers2D, flow, smoke   = equations.DefaultBurgers2D(), equations.DefaultNavierStokes(), equations.DefaultSmoke()
		cutAdvection, cutBurgers = equations.DefaultPDEBenchAdvection(), equations.DefaultPDEBenchBurgers()
	)
	viscous.Nu = heat.Nu
	return map[string]adjustable{
		"kdv-burgers":          periodic(&kdv, &kdv.Frames, &kdv.Points),
		"heat":                 {equation: &heat, frames: &heat.Frames, points: &heat.Points, boundary: &heat.Boundary},
		"burgers":              periodic(&inviscid, &inviscid.Frames, &inviscid.Points),
		"viscous-burgers":      periodic(&viscous, &viscous.Frames, &viscous.Points),
		"advection":            periodic(&advection, &advection.Frames, &advection.Points),
		"wave":                 {equation: &wave, frames: &wave.Frames, points: &wave.Points, boundary: &wave.Boundary},
		"kuramoto-sivashinsky": periodic(&chaos, &chaos.Frames, &chaos.Points),
		"heat-2d":              periodic(&heat2D, &heat2D.Frames, &heat2D.Points),
		"advection-2d":         periodic(&advection2D, &advection2D.Frames, &advection2D.Points),
		"burgers-2d":           periodic(&burgers2D, &burgers2D.Frames, &burgers2D.Points),
		"navier-stokes":        periodic(&flow, &flow.Frames, &flow.Points),
		"smoke":                {equation: &smoke, frames: &smoke.Frames, points: &smoke.Points, fixed: field.Wall},
		"pdebench-advection":   periodic(&cutAdvection, &cutAdvection.Frames, &cutAdvection.Points),
		"pdebench-burgers":     periodic(&cutBurgers, &cutBurgers.Frames, &cutBurgers.Points),
	}
}

func (a adjustable) setBoundary(name string) error {
	var b field.Boundary
	switch err := b.UnmarshalText([]byte(name)); {
	case err != nil:
		return err
	case a.boundary != nil:
		*a.boundary = b
	case b != a.fixed:
		return fmt.Errorf("--boundary is %v, but this equation is only %v; heat and wave have a choice", b, a.fixed)
	}
	return nil
}
