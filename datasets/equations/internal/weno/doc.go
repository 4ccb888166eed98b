// Package weno solves the inviscid Burgers equation u_t + (u²/2)_x = d(t, x) on a periodic
// interval, through shocks.
//
// It is a finite-volume scheme: fifth-order WENO-Z reconstruction, Godunov's flux and the
// three-stage strong-stability-preserving Runge-Kutta method.
package weno
