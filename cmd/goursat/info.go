package main

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets"
)

func newInfoCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info FILE",
		Short: "Describe the array in a file",
		Long: "Info prints the shape and type of the array in a .npy file, how many of its values are\n" +
			"missing (NaN) or infinite, and the mean and range of the finite ones.",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%d files are named, want one, as in \"goursat info data.npy\"", len(args))
			}
			s, err := datasets.Summarize(args[0], datasets.Selection{})
			if err != nil {
				return err
			}
			return printSummary(cmd.OutOrStdout(), s, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func printSummary(w io.Writer, s datasets.Summary, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Fprintf(w, "shape     %v\ntype      %s\nmissing   %d\ninfinite  %d\nmean      %.9g\nmin       %.9g\nmax       %.9g\n",
			s.Shape, s.Type, s.Missing, s.Infinite, s.Mean, s.Min, s.Max)
		return err
	}
	orNull := func(v float64) *float64 { // JSON has only finite numbers.
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
		return &v
	}
	return printJSON(w, struct {
		Shape    []int    `json:"shape"`
		Type     string   `json:"type"`
		Missing  int      `json:"missing"`
		Infinite int      `json:"infinite"`
		Mean     *float64 `json:"mean"`
		Min      *float64 `json:"min"`
		Max      *float64 `json:"max"`
	}{s.Shape, s.Type, s.Missing, s.Infinite, orNull(s.Mean), orNull(s.Min), orNull(s.Max)})
}
