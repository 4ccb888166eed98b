// Package memory refuses allocations that cannot succeed, which would otherwise end the process.
package memory

import (
	"fmt"

	system "github.com/pbnjay/memory"
)

// Check returns an error if bytes is over three quarters of the machine's memory.
func Check(bytes float64) error {
	const gib = 1 << 30
	// TotalMemory is 0 on a system that does not tell.
	if limit := 0.75 * float64(system.TotalMemory()); limit > 0 && bytes > limit {
		return fmt.Errorf("that takes %.1f GiB, over the limit of %.1f GiB (three quarters of this machine's memory)", bytes/gib, limit/gib)
	}
	return nil
}
