package kernelsetup

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

// LabOptions adjusts [Lab]. The zero value is the usual case.
type LabOptions struct {
	Port      int       // The first port to try; 0 means 8888.
	NoBrowser bool      // Do not open a browser.
	Log       io.Writer // Receives the server's log, with its address and token; nil discards it.
}

// Lab serves the checkout's notebooks with JupyterLab until ctx is cancelled or
// the user shuts the server down. It listens on loopback only and asks for a token.
func Lab(ctx context.Context, opts LabOptions) error {
	if opts.Port < 0 || opts.Port > 65535 {
		return fmt.Errorf("the port is %d, want 1 to 65535", opts.Port)
	}
	k, err := findKernel()
	if err != nil {
		return err
	}
	args := []string{"--ip=127.0.0.1", "--MultiKernelManager.default_kernel_name=" + kernel.Name}
	if opts.Port != 0 {
		args = append(args, fmt.Sprint("--port=", opts.Port))
	}
	if opts.NoBrowser {
		args = append(args, "--no-browser")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--allow-root")
	}
	dir := filepath.Join(k.Metadata.Checkout, "notebooks")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	cmd := k.Jupyter(ctx, dir, k.Metadata.Lab, args...)
	cmd.Stdout, cmd.Stderr = opts.Log, opts.Log
	// A terminal's Ctrl-C would make Jupyter quit and leave its kernels running.
	// In a group of its own it hears only the request to shut down.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("running Jupyter: %w; see its log, or %s", err, setUpFix)
	}
	return nil
}
