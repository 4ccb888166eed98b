package kernelsetup

import (
	"context"
	"fmt"
	"io"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

// setUpFix is the remedy for a kernel that is missing or broken.
const setUpFix = `run "make setup" in the Goursat checkout`

// Install sets up the checkout's toolchain, GoNB, Jupyter and HDF5, and offers
// the kernel to every Jupyter front end of the user's. It tells progress, which
// may be nil, about the slow steps; a second call takes seconds.
func Install(ctx context.Context, progress io.Writer) error {
	checkout, err := kernel.FindCheckout()
	if err != nil {
		return fmt.Errorf("%w: change to the checkout's folder and try again", err)
	}
	k, err := kernel.Install(ctx, checkout, orDiscard(progress))
	if err != nil {
		return err
	}
	return k.Register()
}

func findKernel() (*kernel.Kernel, error) {
	k, err := kernel.Find()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, setUpFix)
	}
	return k, nil
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}
