package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/runs"
)

type benchFlags struct {
	work          []string
	batch, cells  int
	bfloat16      bool
	model         string
	duration      time.Duration
	steps, rounds int
	asJSON, paced bool
	export        string
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time the training steps and a reconstruction",
		Long: `Bench times real work after a warm-up, data feeding included, and reports the process's memory.

  npde         A step of the paper's network and loss with Adam, on 8 trajectories of 100 × 128 points, all decoded
  mae          A step of the paper's 5M masked autoencoder, on 32 windows
  reconstruct  Opening a shipped model and recovering 100 × 128 points from 2% of them`,
		Example: `  goursat bench --work mae --batch 256 --bfloat16
  goursat bench --work npde --batch 1 --steps 1000 --rounds 10   # memory over 10,000 steps`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.validate(); err != nil {
				return err
			}
			dir, err := os.MkdirTemp("", "goursat-bench-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(dir) }()
			ctx := runs.WithStore(cmd.Context(), dir)
			if f.export != "" {
				return exportCases(ctx, f.export)
			}
			if !cmd.Flags().Changed("work") && !cmd.Flags().Changed("model") {
				if _, err := openModel(f.model); err != nil { // The portable build has none.
					cmd.PrintErrln("leaving out the reconstruction:", err)
					f.work = slices.DeleteFunc(f.work, func(name string) bool { return name == reconstructWork })
				}
			}
			return f.run(ctx, cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.work, "work", []string{npdeWork, maeWork, reconstructWork}, "what to time")
	flags.IntVar(&f.batch, "batch", 0, "trajectories or windows in a step (default 8 for npde, 32 for mae)")
	flags.IntVar(&f.cells, "cells", 32, "the Neural PDE's solver steps across space")
	flags.BoolVar(&f.bfloat16, "bfloat16", false, "take the masked autoencoder's products in bfloat16; needs a GPU")
	flags.StringVar(&f.model, "model", "burgers", "the model that reconstructs: advection, burgers, or the folder of either")
	flags.DurationVar(&f.duration, "for", 5*time.Second, "the least time in a round")
	flags.IntVar(&f.steps, "steps", 0, "the least number of steps in a round, in place of --for")
	flags.IntVar(&f.rounds, "rounds", 1, "the number of rounds, each reported by itself")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object")
	flags.BoolVar(&f.paced, "paced", false, "take turns with another program: read a line before each round, and print it as a line of JSON")
	flags.StringVar(&f.export, "export", "", "time nothing, and write weights, inputs and losses to this folder for a peer to check")
	cmd.MarkFlagsMutuallyExclusive("for", "steps")
	cmd.MarkFlagsMutuallyExclusive("json", "paced", "export")
	return cmd
}

func (f *benchFlags) validate() error {
	var names []string
	for _, name := range f.work {
		if _, err := lookUp("work", benchWorks, name); err != nil {
			return err
		}
		if name = strings.ToLower(name); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	f.work = names
	switch {
	case names == nil:
		return fmt.Errorf("--work is empty, want some of %s", sortedNames(benchWorks))
	case f.batch < 0 || f.batch > 100_000:
		return fmt.Errorf("--batch is %d, want 1 to 100000", f.batch)
	case f.duration <= 0:
		return fmt.Errorf("--for is %v, want a time such as 5s", f.duration)
	case f.steps < 0:
		return fmt.Errorf("--steps is %d, want 1 or more", f.steps)
	case f.rounds < 1:
		return fmt.Errorf("--rounds is %d, want 1 or more", f.rounds)
	case f.bfloat16 && !slices.Contains(names, maeWork):
		return errors.New("--bfloat16 applies to the masked autoencoder alone; add mae to --work")
	}
	return nil
}

// A benchReport is what --json prints. A time is the median of its work's rounds.
type benchReport struct {
	Backend     string  `json:"backend"`
	NPDE        float64 `json:"npde_step_ms,omitempty"`
	MAE         float64 `json:"mae_step_ms,omitempty"`
	Reconstruct float64 `json:"reconstruct_ms,omitempty"`
	Rounds      []round `json:"rounds"`
}

func (f benchFlags) run(ctx context.Context, in io.Reader, out io.Writer) error {
	b, err := backend.Default()
	if err != nil {
		return err
	}
	report := benchReport{Backend: backend.Name(b)}
	if f.bfloat16 && report.Backend != "xla:cuda" {
		return fmt.Errorf("--bfloat16 needs a GPU, and the backend is %s; see `goursat doctor`", report.Backend)
	}
	var show audience = roundTable{out}
	switch {
	case f.paced:
		show = newPacer(ctx, in, out, report.Backend)
	case f.asJSON:
		show = roundTable{io.Discard}
	default:
		if _, err := fmt.Fprintf(out, "backend %s\n%s\n", report.Backend, roundHeading); err != nil {
			return err
		}
	}
	times := map[string]*float64{npdeWork: &report.NPDE, maeWork: &report.MAE, reconstructWork: &report.Reconstruct}
	for _, name := range f.work {
		rounds, err := f.measure(ctx, name, show)
		if err != nil {
			return fmt.Errorf("timing %s: %w", name, err)
		}
		*times[name], report.Rounds = medianMS(rounds), append(report.Rounds, rounds...)
	}
	if f.asJSON {
		return printJSON(out, report)
	}
	return nil
}

func medianMS(rounds []round) float64 {
	var ms []float64
	for _, r := range rounds {
		ms = append(ms, r.StepMS)
	}
	slices.Sort(ms)
	return (ms[(len(ms)-1)/2] + ms[len(ms)/2]) / 2
}
