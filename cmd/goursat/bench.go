package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

func newBenchCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time the training steps",
		Long: "Bench times real training steps for 5 seconds each, data feeding included. The Neural PDE is the paper's\n" +
			"network and loss with Adam, on 8 trajectories of 100 × 128 points, all decoded, and 32 solver cells.\n" +
			"The masked autoencoder is the paper's 5M recipe, on 32 windows.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			npdeMS, err := timeSteps(cmd.Context(), benchNeuralPDE)
			if err != nil {
				return err
			}
			maeMS, err := timeSteps(cmd.Context(), benchMAE)
			if err != nil {
				return err
			}
			b, err := backend.Default()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), struct {
					Backend string  `json:"backend"`
					NPDE    float64 `json:"npde_step_ms"`
					MAE     float64 `json:"mae_step_ms"`
				}{backend.Name(b), npdeMS, maeMS})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "backend %s\nNeural PDE step          %.1f ms\nmasked autoencoder step  %.1f ms\n", backend.Name(b), npdeMS, maeMS)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// A stopwatch times a training by its progress reports, and stops it once it has seen enough.
type stopwatch struct {
	stop   context.CancelFunc
	start  time.Time
	first  int // The step at start.
	stepMS float64
}

func (s *stopwatch) Report(u runs.Update) {
	const warmUp, duration = 3, 5 * time.Second
	switch {
	case len(u.Loss) < warmUp || s.stepMS > 0:
	case s.first == 0:
		s.start, s.first = time.Now(), u.Done
	case time.Since(s.start) > duration && u.Done > s.first:
		s.stepMS = 1e3 * time.Since(s.start).Seconds() / float64(u.Done-s.first)
		s.stop()
	}
}

// timeSteps returns the milliseconds that a step of a long training takes.
func timeSteps(ctx context.Context, train func(context.Context) error) (float64, error) {
	dir, err := os.MkdirTemp("", "goursat-bench-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, stop := context.WithCancel(runs.WithStore(ctx, dir))
	defer stop()
	watch := &stopwatch{stop: stop}
	if err := train(runs.WithProgress(ctx, watch)); watch.stepMS == 0 || !errors.Is(err, context.Canceled) {
		return 0, fmt.Errorf("the benchmark ended early: %w", err)
	}
	return watch.stepMS, nil
}

func benchNeuralPDE(ctx context.Context) error {
	data, err := equations.Generate(ctx, equations.DefaultPDEBenchAdvection(), 8, experiments.TrainSeed)
	if err != nil {
		return err
	}
	c := npde.DefaultConfig()
	c.Cells, c.Share, c.Batch, c.Steps = 32, 1, 8, 1e6
	c.Encoder, c.Optimizer, c.Shooting.Continuity, c.CodePenalty = false, npde.Adam, 1, 1e-3
	_, err = npde.Train(ctx, data, c)
	return err
}

func benchMAE(ctx context.Context) error {
	data, err := equations.Generate(ctx, equations.DefaultKdVBurgers(), 32, experiments.TrainSeed)
	if err != nil {
		return err
	}
	c := mae.Paper1D()
	c.Batch = 32
	_, err = mae.Train(ctx, data, c)
	return err
}
