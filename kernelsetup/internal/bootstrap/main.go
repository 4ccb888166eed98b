// Bootstrap is "goursat setup" for the Makefile, which has to find HDF5 and
// its compiler flags before it can build the goursat command.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

func main() {
	register := flag.Bool("register", false, "also offer the kernel to the user's own Jupyter")
	flag.Parse()
	if err := setUp(*register); err != nil {
		fmt.Fprintln(os.Stderr, "goursat:", err)
		os.Exit(1)
	}
}

func setUp(register bool) error {
	checkout, err := kernel.FindCheckout()
	if err != nil {
		return err
	}
	k, err := kernel.Install(context.Background(), checkout, os.Stderr)
	if err != nil || !register {
		return err
	}
	return k.Register()
}
