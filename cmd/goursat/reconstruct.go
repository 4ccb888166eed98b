package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct/classical"
)

type reconstructFlags struct {
	axes                  []string
	keep                  float64
	thin                  bool // --keep was given.
	seed                  uint64
	model, method         string
	truth, out, figureOut string
	asJSON                bool
	fit                   npde.Fit
}

func newReconstructCommand() *cobra.Command {
	f := reconstructFlags{fit: npde.DefaultFit()}
	cmd := &cobra.Command{
		Use:   "reconstruct FILE",
		Short: "Recover a field from an array with gaps",
		Long: "Reconstruct fills in a .npy array in time and one space axis, in which NaN means not observed.\n" +
			"Without --model the Neural PDE learns from the readings alone. With one, the array must have\n" +
			"the shape of the model's training grid.",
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
	flags.StringSliceVar(&f.axes, "axes", nil, "the array's axes in stored order (default t,x)")
	flags.Float64Var(&f.keep, "keep", 1, "keep only this share of the points, at random, and score against the rest")
	flags.Uint64Var(&f.seed, "seed", 1, "the seed of --keep")
	flags.StringVar(&f.model, "model", "", "a trained model: "+sortedNames(shippedModels)+" or a folder")
	flags.StringVar(&f.method, "method", "npde", "npde or linear")
	flags.IntVar(&f.fit.Cells, "cells", f.fit.Cells, "without --model: solver steps across space")
	flags.IntVar(&f.fit.Frames, "frames", f.fit.Frames, "without --model: solver times (default from the readings)")
	flags.IntVar(&f.fit.Steps, "steps", f.fit.Steps, "without --model: training steps")
	flags.StringVar(&f.truth, "truth", "", "an array of the same shape, used for scoring only")
	flags.StringVar(&f.out, "out", "", "the .npy file to write, in the input's shape and axis order")
	flags.StringVar(&f.figureOut, "figure", "", "a .png, .svg or .pdf file to draw the result in")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object")
	return cmd
}

func (f reconstructFlags) run(ctx context.Context, path string) (*report, error) {
	if err := errors.Join(checkOutput("--out", f.out, ".npy"), checkFigure(f.figureOut), checkDistinct(f.out, path, f.truth)); err != nil {
		return nil, err
	}
	selection := datasets.Selection{Axes: f.axes}
	input, err := datasets.Load(path, selection)
	if err != nil {
		return nil, err
	}
	job := reconstruction{name: strings.ToLower(f.method)}
	if job.method, err = f.chooseMethod(input); err != nil {
		return nil, err
	}
	if f.thin {
		job.truth = input
		job.readings, err = field.Sample(input, field.Random{Rate: f.keep, Seed: f.seed})
	} else {
		job.readings, err = input.Readings()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if f.truth != "" {
		if job.truth, err = datasets.Load(f.truth, selection); err != nil {
			return nil, err
		}
		if !slices.Equal(job.truth.Grid.Shape(), input.Grid.Shape()) || len(job.truth.Values) != len(input.Values) {
			return nil, fmt.Errorf("--truth has %v points along (t, x) and the input %v; give an array of the same shape and axis order",
				job.truth.Grid.Shape(), input.Grid.Shape())
		}
		job.truth.Grid = input.Grid
	}
	estimate, err := job.run(ctx)
	if err != nil {
		return nil, err
	}
	if f.out != "" {
		if err := datasets.Save(f.out, estimate, selection); err != nil {
			return nil, err
		}
	}
	report, err := job.report(ctx, estimate, f.figureOut)
	if err != nil {
		return nil, err
	}
	report.Out = f.out
	return report, nil
}

// chooseMethod returns the method, and puts the input on the model's grid if there is a model.
func (f reconstructFlags) chooseMethod(input *field.Field) (field.Reconstructor, error) {
	method, err := lookUp("method", map[string]field.Reconstructor{"npde": f.fit, "linear": classical.Linear{}}, f.method)
	if err != nil || f.model == "" {
		return method, err
	}
	model, err := openModel(f.model)
	if err != nil {
		return nil, err
	}
	if got, want := input.Grid.Shape(), model.Grid().Shape(); !slices.Equal(got, want) {
		return nil, fmt.Errorf("the array has %v points along (t, x) and no coordinates, so it must lie on the model's grid of %v; "+
			"check --axes, or leave out --model to fit the readings alone", got, want)
	}
	input.Grid = model.Grid()
	if strings.EqualFold(f.method, "npde") {
		return model, nil
	}
	return method, nil
}

// checkOutput refuses a file name before the work that would fill it.
func checkOutput(flag, path string, extensions ...string) error {
	if path != "" && !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("%s is %q, want a name that ends in %s", flag, path, strings.Join(extensions, " or "))
	}
	return nil
}

func checkFigure(path string) error { return checkOutput("--figure", path, ".png", ".svg", ".pdf") }

func checkDistinct(out string, inputs ...string) error {
	target, err := os.Stat(out)
	if err != nil {
		return nil // There is nothing to overwrite.
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("--out would overwrite the input %s; name another file", input)
		}
	}
	return nil
}
