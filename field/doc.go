// Package field holds the plain Go values that every other package takes and returns: a [Field] on
// a [Grid], sparse [Readings] of one, and the [Reconstruction] that a method makes from readings.
//
// # Conventions
//
// Time, where there is one, is a grid's first axis. Coordinates and values are in the user's own
// units. NaN marks a value that was not observed; an infinite value is always an error.
package field
