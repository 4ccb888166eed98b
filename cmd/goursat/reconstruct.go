package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
	"github.com/goursat-lab/goursat/internal/progress"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

type reconstructFlags struct {
	inputFlags
	keep                  float64
	thin                  bool // --keep was given.
	seed                  uint64
	model, method         string
	grid                  []string
	truth, out, figureOut string
	truthVariables        []string
	asJSON                bool
	fit                   npde.Fit
}

func newReconstructCommand() *cobra.Command {
	f := reconstructFlags{fit: npde.DefaultFit()}
	cmd := &cobra.Command{
		Use:   "reconstruct FILE",
		Short: "Recover a field from an array with gaps or a table of sensors",
		Long: "Reconstruct recovers a field in time and one space axis. FILE is an array (HDF5, NetCDF, MATLAB or\n" +
			"NumPy) in which NaN means not observed, or a text table of sensor readings. Without --model the\n" +
			"Neural PDE learns from the readings alone.",
		Example: "  goursat reconstruct gaps.npy --axes x,t --out filled.npy\n" +
			"  goursat reconstruct sst.nc --select y=9 --keep 0.05 --figure sst.png\n" +
			"  goursat reconstruct probes.csv --grid t=15min --grid x=0:2:101 --out field.h5",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%d files are named, want one, as in \"goursat reconstruct gaps.npy --out filled.npy\"", len(args))
			}
			f.thin = cmd.Flags().Changed("keep")
			report, err := f.run(figure.Live(cmd.Context()), args[0])
			if err != nil {
				return err
			}
			return report.print(cmd.OutOrStdout(), f.asJSON)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.out, "out", "", "the .h5, .nc, .npy or .csv file to write; an array keeps the input's axis order")
	flags.StringArrayVar(&f.grid, "grid", nil, "the `axis` of the result, as x=FIRST:LAST:COUNT, or with timestamps as t=2024-01-31:2024-02-07:15min")
	flags.StringVar(&f.figureOut, "figure", "", "a .png, .svg or .pdf file to draw the result in")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object")
	flags.StringVar(&f.method, "method", "npde", "npde or linear")
	flags.StringVar(&f.model, "model", "", "a trained model: "+sortedNames(shippedNeuralPDEs)+" or a folder")
	flags.IntVar(&f.fit.Cells, "cells", f.fit.Cells, "without --model: solver steps across space")
	flags.IntVar(&f.fit.Frames, "frames", f.fit.Frames, "without --model: solver times (default from the readings)")
	flags.IntVar(&f.fit.Steps, "steps", f.fit.Steps, "without --model: training steps")
	flags.Float64Var(&f.keep, "keep", 1, "keep only this share of the points, at random, and score against the rest")
	flags.Uint64Var(&f.seed, "seed", 1, "the seed of --keep")
	flags.StringVar(&f.truth, "truth", "", "an array or a table, used for scoring only")
	flags.StringSliceVar(&f.truthVariables, "truth-var", nil, "like --var, for --truth")
	f.register(cmd)
	return cmd
}

func (f reconstructFlags) run(ctx context.Context, path string) (*report, error) {
	if err := checkFigure(f.figureOut); err != nil {
		return nil, err
	}
	if err := checkDistinct(f.out, path, f.truth, f.table.PositionsFile); err != nil {
		return nil, err
	}
	in, err := f.open(path)
	if err != nil {
		return nil, err
	}
	job, err := f.prepare(in)
	if err != nil {
		return nil, err
	}
	for _, warning := range in.warnings {
		progress.Note(ctx, "warning: %s", warning)
	}
	if err := checkWritable(in, f.out, f.figureOut); err != nil {
		return nil, err
	}
	estimate, err := job.run(ctx)
	if err != nil {
		return nil, err
	}
	if f.out != "" {
		if err := in.save(f.out, estimate.field); err != nil {
			return nil, err
		}
	}
	report, err := job.report(ctx, estimate, f.figureOut)
	if err != nil {
		return nil, err
	}
	report.Out, report.Warnings = f.out, slices.Concat(in.warnings, report.Warnings)
	return report, nil
}

// prepare does all that can fail before the fit. It adds to the input's warnings.
func (f reconstructFlags) prepare(in *input) (job reconstruction, err error) {
	job.name = strings.ToLower(f.method)
	if job.method, err = f.chooseMethod(in); err != nil {
		return job, err
	}
	if job.readings = in.readings; f.thin {
		if job.truth, err = in.field(); err != nil {
			return job, fmt.Errorf("--keep: %w", err)
		}
		if job.readings, err = field.Sample(job.truth, field.Random{Rate: f.keep, Seed: f.seed}); err != nil {
			return job, fmt.Errorf("--keep: %w", err)
		}
	}
	if job.grid, err = chooseGrid(f.grid, in.readings.Grid); err != nil {
		return job, err
	}
	if job.readings.Grid, err = in.cover(in.readings.Grid, job.grid, "--grid"); err != nil || f.truth == "" {
		return job, err
	}
	if job.truth, err = f.openTruth(in, job.grid); err != nil {
		return job, fmt.Errorf("--truth: %w", err)
	}
	job.readings.Grid, err = in.cover(job.readings.Grid, job.truth.Grid, "--truth")
	return job, err
}

// chooseMethod returns the method. If there is a model, it puts an array without coordinates on its grid.
func (f reconstructFlags) chooseMethod(in *input) (field.Reconstructor, error) {
	method, err := lookUp("method", map[string]field.Reconstructor{"npde": f.fit, "linear": classical.Linear{}}, f.method)
	if err != nil || f.model == "" {
		return method, err
	}
	model, err := openModel(f.model)
	if err != nil {
		return nil, err
	}
	if in.array != nil && onIndices(in.array.Grid, in.selection) {
		if got, want := in.array.Grid.Shape(), model.Grid().Shape(); !slices.Equal(got, want) {
			return nil, fmt.Errorf("the array has %v points along (t, x) and no coordinates, so it must lie on the model's grid of %v; "+
				"check --axes, or leave out --model to fit the readings alone", got, want)
		}
		in.array.Grid = model.Grid()
		if in.readings, err = in.array.Readings(); err != nil {
			return nil, err
		}
	}
	if strings.EqualFold(f.method, "npde") {
		return model, nil
	}
	return method, nil
}
