package engine

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/goursat-lab/goursat/internal/backend/gocpu/kernel"
)

// preferHugePages asks for them wherever one fits. Passes over a large arena otherwise wait on the page table.
func preferHugePages(numbers []float32) {
	const page = 2 << 20
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&numbers[0])), kernel.Word*len(numbers))
	if skip := int(-uintptr(unsafe.Pointer(&bytes[0])) % page); len(bytes) >= skip+page {
		_ = unix.Madvise(bytes[skip:][:(len(bytes)-skip)/page*page], unix.MADV_HUGEPAGE) // It is only advice.
	}
}
