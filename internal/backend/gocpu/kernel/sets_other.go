//go:build !amd64 && !arm64

package kernel

import "unsafe"

// Sets returns those that this processor can run: none.
func Sets() []*Set { return nil }

// Pause tells the processor that the caller is waiting in a loop.
func Pause() {}

func prefetch(unsafe.Pointer, int, int) {}

func transposeSquares(_, _ unsafe.Pointer, _, _, _ int) { panic("kernel: no Set exists here") }

// WithBFloat16 returns nil, for there are no such kernels here.
func WithBFloat16() *Set { return nil }
