// Package staggered solves buoyant incompressible flow in a closed square box, on a staggered grid.
//
// A step is semi-Lagrangian advection, buoyancy, explicit diffusion and a pressure projection. The
// scheme is stable at any step, and of first order.
package staggered
