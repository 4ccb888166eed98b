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
		Use:   "lab [FOLDER]",
		Short: "Open JupyterLab on the notebooks",
		Long:  "Open JupyterLab on the notebooks, or on a folder of your own. It listens on loopback\nunless --ip says otherwise, and prints its address with a token. Ctrl-C stops it.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				opts.Dir = args[0]
			}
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
	cmd.Flags().StringVar(&opts.IP, "ip", "127.0.0.1", "the `ADDRESS` to listen on; 0.0.0.0 is for a container")
	cmd.Flags().IntVar(&opts.Port, "port", 8888, "the first port to try")
	cmd.Flags().BoolVar(&opts.NoBrowser, "no-browser", false, "only print the address")
	return cmd
}
