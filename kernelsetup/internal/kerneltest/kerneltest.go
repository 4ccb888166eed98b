// Package kerneltest gives tests the checkout's real kernel.
package kerneltest

import (
	"os"
	"testing"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

// Require returns the kernel. Where it is not set up the test is skipped,
// except under "make test", where it fails.
func Require(t *testing.T) *kernel.Kernel {
	t.Helper()
	k, err := kernel.Find()
	if err != nil {
		if os.Getenv("GOURSAT_REQUIRE_KERNEL") != "" {
			t.Fatal(err)
		}
		t.Skipf(`%v; "make test" sets it up and runs this test`, err)
	}
	return k
}
