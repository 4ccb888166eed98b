//go:build unix

package experiments

import "syscall"

// cpuSeconds returns the processor time that this process has used, over all cores.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails on bad arguments alone.
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
