package main

import (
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
			opts.Log = cmd.ErrOrStderr()
			return kernelsetup.Lab(cmd.Context(), opts)
		},
	}
	cmd.Flags().IntVar(&opts.Port, "port", 8888, "the first port to try")
	cmd.Flags().BoolVar(&opts.NoBrowser, "no-browser", false, "only print the address")
	return cmd
}
