package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
	"github.com/goursat-lab/goursat/internal/progress"
)

var namedEquations = map[string]equations.Equation{
	"pdebench-advection": equations.DefaultPDEBenchAdvection(),
	"pdebench-burgers":   equations.DefaultPDEBenchBurgers(),
}

func newGenerateCommand() *cobra.Command {
	var (
		n    int
		seed uint64
		out  string
	)
	names := slices.Sorted(maps.Keys(namedEquations))
	cmd := &cobra.Command{
		Use:   "generate EQUATION --n N --seed S --out FILE",
		Short: "Write solutions of an equation to a file",
		Long: "Generate solves an equation from random initial conditions and writes an array with axes\n" +
			"sample, t, x. The equations are " + sortedNames(namedEquations) + ".",
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			eq, err := lookUp("equation", namedEquations, args...)
			if err != nil {
				return err
			}
			if out == "" {
				return fmt.Errorf("there is no file to write; add --out %s.npy", args[0])
			}
			ctx := figure.Live(cmd.Context())
			data, err := equations.Generate(ctx, eq, n, seed)
			if err != nil {
				return err
			}
			if err := saveWithProgress(ctx, out, data); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "wrote %d sample(s) to %s, with axes sample,t,x\n", n, out)
			return err
		},
	}
	cmd.Flags().IntVar(&n, "n", 1, "the number of samples")
	cmd.Flags().Uint64Var(&seed, "seed", 1, "the seed of the initial conditions")
	cmd.Flags().StringVar(&out, "out", "", "the .npy file to write")
	return cmd
}

func saveWithProgress(ctx context.Context, path string, d field.Dataset) error {
	meter := progress.Start(ctx, "writing", 0, d.Len())
	defer meter.Finish()
	return datasets.SaveAll(path, meteredDataset{d, ctx, meter}, datasets.Selection{})
}

// A meteredDataset reports how far it has been read, and fails once its context ends.
type meteredDataset struct {
	field.Dataset
	ctx   context.Context
	meter *progress.Meter
}

func (d meteredDataset) At(i int) (*field.Field, error) {
	if err := d.ctx.Err(); err != nil {
		return nil, err
	}
	d.meter.Step(i+1, nil)
	return d.Dataset.At(i)
}
