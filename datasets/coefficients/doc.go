// Package coefficients asks whether a field obeys its label. [Fit] finds the coefficients of
//
//	u_t + c u_x + alpha u u_x = nu u_xx − gamma u_xxx
//
// that explain the field best, and says how much they leave unexplained. With two axes of space,
// c and alpha have one value for each, nu multiplies the Laplacian, and there is no gamma.
//
// The data is never differentiated. The equation is averaged over many windows against a smooth
// bump, and integration by parts moves each derivative onto the bump. So the fit copes with
// shocks, noise, gaps and uneven grids, and needs no boundary condition.
package coefficients
