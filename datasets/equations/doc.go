// Package equations generates solutions of PDEs from random initial conditions.
//
// An [Equation] is a plain struct of settings, such as [PDEBenchBurgers]. Start from its default,
// change what you like, and pass it to [Generate].
//
// # Reproducibility
//
// Sample i depends on the equation, the seed and i alone: a larger data set begins with a smaller
// one, on any number of cores. Use another seed, or field.Split, for test data. Values are computed
// in float64 and rounded to float32.
//
// # Cost
//
// A closed form is evaluated whenever a sample is asked for, and takes no memory. Other equations
// are solved on all cores and kept in the run store, so a second call only reads them back.
package equations
