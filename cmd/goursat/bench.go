package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/runs"
)

func newBenchCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Time a training step",
		Long: "Bench times a real Neural PDE step for 5 seconds, data feeding included: the paper's network and\n" +
			"loss with Adam, on 8 trajectories of 100 × 128 points, all decoded, and 32 solver cells.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ms, err := benchNeuralPDE(cmd.Context())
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
					Step    float64 `json:"npde_step_ms"`
				}{backend.Name(b), ms})
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "backend %s\nNeural PDE step  %.1f ms\n", backend.Name(b), ms)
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

func benchNeuralPDE(ctx context.Context) (float64, error) {
	dir, err := os.MkdirTemp("", "goursat-bench-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, stop := context.WithCancel(runs.WithStore(ctx, dir))
	defer stop()
	data, err := equations.Generate(ctx, equations.DefaultPDEBenchAdvection(), 8, trainingSeed)
	if err != nil {
		return 0, err
	}
	c := npde.DefaultConfig()
	c.Cells, c.Share, c.Batch, c.Steps = 32, 1, 8, 1e6
	c.Encoder, c.Optimizer, c.Shooting.Continuity, c.CodePenalty = false, npde.Adam, 1, 1e-3
	watch := &stopwatch{stop: stop}
	if _, err := npde.Train(runs.WithProgress(ctx, watch), data, c); watch.stepMS == 0 || !errors.Is(err, context.Canceled) {
		return 0, fmt.Errorf("the benchmark ended early: %w", err)
	}
	return watch.stepMS, nil
}
