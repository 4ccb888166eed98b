package kernel

import (
	"context"
	"os"
	"path/filepath"
)

// hdf5Program fails unless the header, the linker and the loader all find the same HDF5.
const hdf5Program = `package main

// #cgo LDFLAGS: -lhdf5_hl -lhdf5
// #include <hdf5.h>
// #include <hdf5_hl.h>
import "C"

import (
	"fmt"
	"log"
)

func main() {
	var major, minor, release C.uint
	C.H5get_libversion(&major, &minor, &release)
	if major != C.H5_VERS_MAJOR || minor != C.H5_VERS_MINOR {
		log.Fatalf("hdf5.h is of HDF5 %d.%d, but the library is %d.%d", C.H5_VERS_MAJOR, C.H5_VERS_MINOR, major, minor)
	}
	fmt.Printf("%d.%d.%d", major, minor, release)
}
`

// HDF5Version compiles, links and runs a cgo program under the kernel's
// variables, and returns the version of the HDF5 library that it loaded.
func (k *Kernel) HDF5Version(ctx context.Context) (string, error) {
	// The build cache does not see C headers change, but it does see a new folder.
	dir, err := os.MkdirTemp("", "goursat-hdf5-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(hdf5Program), 0o666); err != nil {
		return "", err
	}
	return output(k.Go(ctx, dir, "run", "main.go"))
}
