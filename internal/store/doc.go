// Package store keeps costly results on disk under a key made from their settings, inputs and code.
//
// # Layout
//
//	<store>/<kind>-<key>/manifest.json                    the result
//	<store>/<kind>-<key>/tensors-<checksum>.safetensors
//	<store>/<kind>-<key>/checkpoint/                      the same two files, while it is unfinished
//	<store>/.locks/<kind>-<key>                           locked while a process computes the run
//
// # Crashes
//
// Tensors are written first, under a name made from their checksum, so they never replace those
// that the current manifest names. Renaming the new manifest into place is the one step that
// commits; older files are removed after it. Readers therefore need no lock. What a killed writer
// leaves is removed before the next write.
package store
