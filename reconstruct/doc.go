// Package reconstruct finds the best field that some readings allow, and says how far to trust it.
//
// [Auto] hides readings from each of several methods, scores the methods on them, and combines them.
// The result has a standard deviation that is calibrated on the hidden readings, samples, and a list
// of the readings that look faulty. [Placement] says where the next sensors should go.
//
// The methods themselves are in packages npde and classical. docs/reconstruction.md has the rules.
package reconstruct
