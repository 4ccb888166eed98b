// Package classical holds reconstruction methods that need no neural network. They are the
// baselines that a learned model has to beat, and each is a [field.Reconstructor].
package classical
