// Package classical holds reconstruction methods that need no neural network. They are the
// baselines that a learned model has to beat, and each is a [field.Reconstructor].
//
// [Nearest], [Linear] and [Cubic] interpolate. [GaussianProcess] fits its covariance to the readings,
// and gives error bars. [POD] learns its modes from training trajectories. The zero value of all but
// the last is ready to use. docs/classical.md has their rules and limits.
package classical
