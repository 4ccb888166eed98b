// Package engine compiles a graph of float32 operations into a few passes over memory, and runs it.
//
// # Values, nodes and loops
//
// A node is an array in memory, and a [Value] is a strided view of one. Reshaping, transposing, slicing
// and broadcasting make a new view and cost nothing. Every other operation makes a node, along with the
// loops that fill it.
//
// # Stages
//
// Most loops can be cut along one axis so that each piece of the result needs only the same piece of
// the operands. A run of such loops becomes a stage, which goes tile by tile: a few rows pass through
// all of its loops while they are in the cache, and what only that stage reads never reaches memory.
// Layers of a narrow network, their gradients, and an optimiser's update each end up as one stage.
// A product of two large matrices is a stage of its own.
//
// # Determinism
//
// A stage's tiles are grouped into parts, which any core may take. A sum across tiles has a total for
// each part, and those are added in order. Tiles and parts depend on shapes alone, so the number of cores
// changes no bit of a result. No algebra is applied: x × 0 is computed, and is NaN if x is.
package engine
