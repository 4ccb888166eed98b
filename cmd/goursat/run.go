package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/kernelsetup"
)

func newRunCommand() *cobra.Command {
	var settings []string
	var out string
	cmd := &cobra.Command{
		Use:   "run NOTEBOOK",
		Short: "Execute a notebook without a browser",
		Long: `Execute a notebook without a browser and print its text. The command fails at the
first cell that does not compile, panics, exits non-zero or is killed.

A knob is any constant or variable that a cell declares at top level. A string knob
takes bare text, and any other a Go expression. "budget" is smoke, quick or full.`,
		Example: "  goursat run my.ipynb --set rate=0.05 --set budget=full --out out/dense.ipynb",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("run takes one notebook: goursat run NOTEBOOK [--set NAME=VALUE]... [--out FILE]")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			opts := kernelsetup.RunOptions{Out: out, Stdout: cmd.OutOrStdout(), Progress: cmd.ErrOrStderr()}
			for _, setting := range settings {
				name, value, ok := strings.Cut(setting, "=")
				if !ok {
					return fmt.Errorf("--set is %q, want NAME=VALUE", setting)
				}
				opts.Set = append(opts.Set, kernelsetup.Knob{Name: name, Value: value})
			}
			return kernelsetup.Run(cmd.Context(), args[0], opts)
		},
	}
	cmd.Flags().StringArrayVar(&settings, "set", nil, "change a knob, as `NAME=VALUE`; may be repeated")
	cmd.Flags().StringVar(&out, "out", "", "save the executed notebook as `FILE`, which may be NOTEBOOK itself")
	return cmd
}
