package main

import (
	"context"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/kernelsetup"
)

func newLabCommand() *cobra.Command {
	var opts kernelsetup.LabOptions
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Open JupyterLab on the notebooks",
		Long:  "Open JupyterLab on the checkout's notebooks. It listens on loopback only, and prints\nits address with a token. Ctrl-C stops it.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if !signal.Ignored(syscall.SIGHUP) { // Closing the terminal stops the server, except under nohup.
				var stop context.CancelFunc
				ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
				defer stop()
			}
			opts.Log = cmd.ErrOrStderr()
			return kernelsetup.Lab(ctx, opts)
		},
	}
	cmd.Flags().IntVar(&opts.Port, "port", 8888, "the first port to try")
	cmd.Flags().BoolVar(&opts.NoBrowser, "no-browser", false, "only print the address")
	return cmd
}
