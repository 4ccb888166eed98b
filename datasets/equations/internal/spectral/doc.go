// Package spectral solves u_t = L u + N(u, t) on a periodic interval or square, by a Fourier
// pseudo-spectral method in space and ETDRK4 in time.
package spectral
