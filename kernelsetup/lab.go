package kernelsetup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/netip"
	"os"
	"syscall"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

// LabOptions adjusts [Lab]. The zero value is the usual case.
type LabOptions struct {
	Port      int       // The first port to try; 0 means 8888.
	NoBrowser bool      // Do not open a browser.
	Log       io.Writer // Receives the server's log, with its address and token; nil discards it.

	Dir string // The folder to serve; "" means the notebooks that set-up provided.
	IP  string // The address to listen on; "" means 127.0.0.1. The connection is not encrypted.
}

// Lab serves notebooks with JupyterLab until ctx is cancelled or
// the user shuts the server down. It always asks for a token.
func Lab(ctx context.Context, opts LabOptions) error {
	if opts.Port < 0 || opts.Port > 65535 {
		return fmt.Errorf("the port is %d, want 1 to 65535", opts.Port)
	}
	ip, err := netip.ParseAddr(cmp.Or(opts.IP, "127.0.0.1"))
	if err != nil {
		return fmt.Errorf("the address is %q, want an IP address such as 127.0.0.1", opts.IP)
	}
	if info, err := os.Stat(opts.Dir); opts.Dir != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("%s is not a folder; give the one that holds your notebooks", opts.Dir)
	}
	k, err := findKernel()
	if err != nil {
		return err
	}
	args := []string{"--ip=" + ip.String(), "--MultiKernelManager.default_kernel_name=" + kernel.Name}
	// Jupyter's own list has kernel_info_request too. GoNB reports its state for nothing else
	// before the first cell, so JupyterLab would show the kernel as "Unknown".
	for _, message := range []string{"comm_info_request", "debug_request", "interrupt_request", "shutdown_request"} {
		args = append(args, "--MappingKernelManager.untracked_message_types="+message)
	}
	if opts.Port != 0 {
		args = append(args, fmt.Sprint("--port=", opts.Port))
	}
	if opts.NoBrowser {
		args = append(args, "--no-browser")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--allow-root")
	}
	dir := cmp.Or(opts.Dir, k.Notebooks())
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
