package main

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/datasets/coefficients"
	"github.com/goursat-lab/goursat/field"
)

func newCheckCommand() *cobra.Command {
	var selection datasets.Selection
	var sample int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Fit a field's coefficients, and compare them with its label",
		Long: "Check fits u_t + c u_x + alpha u u_x = nu u_xx - gamma u_xxx, or its form for two axes of space, to a\n" +
			"field. It prints the coefficients and the residual and, if the file says which equation it holds,\n" +
			"whether the data obeys that label. The exit status is 0 whatever the verdict.",
		Example: "  goursat check burgers_shock.mat --var usol --axes x,t",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%d files are named, want one, as in \"goursat check data.h5\"", len(args))
			}
			if sample < 0 {
				return fmt.Errorf("--sample is %d, want 0 or more", sample)
			}
			if cmd.Flags().Changed("sample") {
				selection.Samples = datasets.Index(sample)
			}
			f, err := loadFirst(args[0], selection, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			fit, err := coefficients.Fit(f)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), newCheckReport(f, fit))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), fit)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&selection.Variable, "var", "", "the array to check")
	flags.StringSliceVar(&selection.Axes, "axes", nil, "the array's axes in stored order, if the file does not tell")
	flags.IntVar(&sample, "sample", 0, "the sample to check in a data set, counted from 0")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// loadFirst loads the selected field or, if the selection is a data set, its first.
func loadFirst(path string, selection datasets.Selection, log io.Writer) (*field.Field, error) {
	f, err := datasets.Load(path, selection)
	if err == nil {
		return f, nil
	}
	all, notADataset := datasets.LoadAll(path, selection)
	if notADataset != nil {
		return nil, err
	}
	if f, err = all.At(0); err == nil {
		_, _ = fmt.Fprintf(log, "checking the first of %d samples of shape %v; choose another with --sample\n", all.Len(), f.Grid.Shape())
	}
	return f, err
}

type checkReport struct {
	Shape         []int                     `json:"shape"`
	Coefficients  map[string]estimateReport `json:"coefficients"`
	Residual      float64                   `json:"residual"`
	Verdict       string                    `json:"verdict"`
	Equation      string                    `json:"equation,omitempty"`
	LabelResidual *float64                  `json:"label_residual,omitempty"`
	Warnings      []string                  `json:"warnings,omitempty"`
}

type estimateReport struct {
	Value  float64  `json:"value"`
	StdErr *float64 `json:"std_err"` // Null if the data does not determine the value.
	Share  float64  `json:"share"`
	Label  *float64 `json:"label,omitempty"`
}

func newCheckReport(f *field.Field, fit *coefficients.Result) checkReport {
	ifLabelled := func(v float64) *float64 {
		if fit.Verdict == coefficients.Unlabelled {
			return nil
		}
		return &v
	}
	r := checkReport{
		Shape: f.Grid.Shape(), Coefficients: map[string]estimateReport{}, Residual: fit.Residual,
		Verdict: fit.Verdict.String(), Equation: fit.Equation, LabelResidual: ifLabelled(fit.LabelResidual), Warnings: fit.Warnings,
	}
	for _, e := range fit.Estimates() {
		report := estimateReport{Value: e.Value, Share: e.Share, Label: ifLabelled(e.Label)}
		if !math.IsInf(e.StdErr, 1) {
			report.StdErr = &e.StdErr
		}
		r.Coefficients[e.Name] = report
	}
	return r
}
