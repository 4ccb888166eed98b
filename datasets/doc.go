// Package datasets moves fields between files and memory. It reads and writes NumPy's .npy.
//
// [Describe] lists what a file holds without loading it. [Load] and [Save] handle one field, and
// [LoadAll] and [SaveAll] a data set. Package equations, below this one, generates data.
//
// # Axes
//
// An array does not say what its axes mean, so a [Selection] names them in the order of the array's
// shape. A loaded field always has time first, then x, y and z. Saving it with the same Selection
// restores the file's shape and order.
//
// A .npy file holds no coordinates, so each axis gets 0, 1, 2 and so on. Replace an axis of the
// field's Grid to work in physical units.
//
// # Values
//
// Every type is converted to float64. NaN means not observed.
package datasets
