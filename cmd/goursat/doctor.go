package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/kernelsetup"
)

func newDoctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the backend, SIMD, the GPU, HDF5 and the kernel",
		Long: `Check the backend, SIMD, the GPU, HDF5 and the kernel, and say how to fix each.
The command fails if one is broken, but not if one is only slow or absent.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checks := kernelsetup.Diagnose(cmd.Context())
			if err := cmd.Context().Err(); err != nil {
				return fmt.Errorf("interrupted: %w", err)
			}
			return reportChecks(cmd.OutOrStdout(), checks, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// reportChecks prints the checks, and returns an error if any has failed.
func reportChecks(w io.Writer, checks []kernelsetup.Check, asJSON bool) error {
	var failed []string
	var table strings.Builder
	indent := "\n" + strings.Repeat(" ", 18)
	for _, check := range checks {
		if check.Status == kernelsetup.Failed {
			failed = append(failed, check.Name)
		}
		text := check.Detail
		if check.Fix != "" {
			text += "\nfix: " + check.Fix
		}
		fmt.Fprintf(&table, "%-9s%-9s%s\n", check.Name, check.Status, strings.ReplaceAll(text, "\n", indent))
	}
	var err error
	if asJSON {
		err = printJSON(w, struct {
			OK     bool                `json:"ok"`
			Checks []kernelsetup.Check `json:"checks"`
		}{len(failed) == 0, checks})
	} else {
		_, err = io.WriteString(w, table.String())
	}
	if err == nil && len(failed) > 0 {
		return fmt.Errorf("failed checks: %s", strings.Join(failed, ", "))
	}
	return err
}
