//go:build !unix

package experiments

// cpuSeconds is 0 on a system that does not tell.
func cpuSeconds() float64 { return 0 }
