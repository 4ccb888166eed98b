package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/experiments"
	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/figure"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct/neural"
)

// A comparison is one of the protocols under which the baselines are compared.
type comparison struct {
	name, about string
	equations   []string
	paper       int    // The number of the paper's table, or 0.
	figure      string // The stem of its figures' files.
	curve       string // If not empty, the figure is a curve against this.
	// adapt turns the benchmark of Table 1 into this one.
	adapt func(context.Context, shippedTrial, *experiments.Benchmark) error
}

var bothEquations = []string{"advection", "burgers"}

var comparisons = []comparison{
	{name: "npde-table-1", about: "trained and tested on the same task", equations: bothEquations, paper: 1, figure: "figure-4",
		adapt: func(context.Context, shippedTrial, *experiments.Benchmark) error { return nil }},
	{name: "npde-table-2", about: "trained at 2% and tested on every task", equations: bothEquations, paper: 2, figure: "figure-7",
		adapt: func(_ context.Context, _ shippedTrial, b *experiments.Benchmark) error {
			b.TrainOn = experiments.Scattered(0.02)
			return nil
		}},
	{name: "npde-table-3", about: "trained at 128 points and tested at 256", equations: bothEquations, paper: 3, figure: "figure-8",
		adapt: func(ctx context.Context, t shippedTrial, b *experiments.Benchmark) (err error) {
			b.Test, err = t.test(ctx, 2, 1)
			return err
		}},
	{name: "sensor-noise", about: "with noise on 2% of the points", equations: []string{"burgers"}, figure: "sensor-noise", curve: "standard deviation of the noise",
		adapt: func(_ context.Context, t shippedTrial, b *experiments.Benchmark) error {
			b.Tasks = experiments.Scattered(0.02).Noisy([]float64{0, 0.03, 0.1}[t.budget.Choose(2, 0, 0):]...)
			return nil
		}},
	{name: "missing-time", about: "with an outage of every sensor", equations: []string{"burgers"}, figure: "missing-time", curve: "length of the outage",
		adapt: func(_ context.Context, t shippedTrial, b *experiments.Benchmark) error {
			// Frames are 0.02 apart, so this loses 10 or 30 of them, from frame 10 on.
			b.Tasks = experiments.FixedSensors(16).Interrupted(0.19, []float64{0, 0.2, 0.6}[t.budget.Choose(2, 0, 0):]...)
			return nil
		}},
}

// allComparisons names them together.
const allComparisons = "baselines"

func comparisonNames() string {
	names := allComparisons
	for _, c := range comparisons {
		names += ", " + c.name
	}
	return names
}

type baselineFlags struct {
	budget, models, figures    string
	methods, tasks, equations  []string
	seeds, masks, jobs         int
	validation, stored, asJSON bool
}

// baselineCommands returns the subcommands of reproduce that run the benchmark.
func baselineCommands() []*cobra.Command {
	commands := []*cobra.Command{newBaselineCommand(allComparisons, "All five comparisons of the baselines, sharing their work", comparisons)}
	for _, c := range comparisons {
		commands = append(commands, newBaselineCommand(c.name, "The baselines, "+c.about, []comparison{c}))
	}
	return commands
}

func newBaselineCommand(name, short string, chosen []comparison) *cobra.Command {
	var f baselineFlags
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return f.run(figure.Live(cmd.Context()), cmd.OutOrStdout(), chosen)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.budget, "budget", os.Getenv("GOURSAT_BUDGET"), "smoke, quick or full (default quick)")
	flags.StringArrayVar(&f.methods, "method", nil, "only the row of this `name`; may be repeated")
	flags.StringArrayVar(&f.tasks, "task", nil, "only the column of this `name`, such as 16x or 2%; may be repeated")
	flags.StringArrayVar(&f.equations, "equation", nil, "only the equation of this `name`: advection or burgers")
	flags.IntVar(&f.seeds, "seeds", 1, "how often to repeat the trainings, with other masks")
	flags.IntVar(&f.masks, "masks", 1, "masks for each trajectory and seed")
	flags.IntVar(&f.jobs, "jobs", 0, "trainings and fits at once (default one per core)")
	flags.StringVar(&f.models, "models", "", "the `folder` that holds the shipped models, for the portable build")
	flags.StringVar(&f.figures, "figures", "", "save the figures in this `folder`")
	flags.BoolVar(&f.validation, "validation", false, "score the validation trajectories, which are for tuning, and not the test ones")
	flags.BoolVar(&f.stored, "stored", false, "print the rows that the run store has, and compute none")
	flags.BoolVar(&f.asJSON, "json", false, "print one JSON object")
	return cmd
}

// A standing is the result of one comparison on one equation.
type standing struct {
	comparison
	equation string
	*experiments.Scoreboard
}

func (f baselineFlags) run(ctx context.Context, w io.Writer, chosen []comparison) error {
	budget, err := experiments.ParseBudget(f.budget)
	if err != nil {
		return err
	}
	if f.seeds < 1 || f.seeds > 100 {
		return fmt.Errorf("--seeds is %d, want 1 to 100", f.seeds)
	}
	if f.masks < 1 || f.masks > 256 {
		return fmt.Errorf("--masks is %d, want 1 to 256", f.masks)
	}
	if f.jobs < 0 {
		return fmt.Errorf("--jobs is %d, want 1 or more", f.jobs)
	}
	standings, benchmarks, err := f.plan(ctx, budget, chosen)
	if err != nil {
		return err
	}
	boards, err := f.scoreboards(ctx, benchmarks)
	if err != nil {
		return err
	}
	var failure error
	for i, board := range boards {
		standings[i].Scoreboard = board
		for _, c := range board.Cells {
			if c.Err != nil && !errors.Is(c.Err, errors.ErrUnsupported) && !f.stored {
				failure = cmp.Or(failure, fmt.Errorf("the tables are not complete: in task %s, %s %w", c.Task, c.Method, c.Err))
			}
		}
	}
	if f.asJSON {
		err = printJSON(w, standingsJSON(budget, f.split(), standings))
	} else {
		_, err = io.WriteString(w, standingsText(budget, f.split(), standings))
	}
	for _, s := range standings {
		if err == nil && f.figures != "" {
			err = s.saveFigures(f.figures)
		}
	}
	return cmp.Or(err, failure)
}

// plan returns the benchmarks that the flags choose, each with a standing that has no scoreboard yet.
func (f baselineFlags) plan(ctx context.Context, budget experiments.Budget, chosen []comparison) (standings []standing, benchmarks []experiments.Benchmark, err error) {
	equations, tasks := filter{flag: "equation", wanted: f.equations}, filter{flag: "task", wanted: f.tasks}
	bases := map[string]experiments.Benchmark{}
	for _, c := range chosen {
		for _, name := range c.equations {
			if !equations.admits(name) {
				continue
			}
			trial := shippedTrial{name: name, count: budget.Choose(1, 20, 200), budget: budget, validation: f.validation}
			b, ok := bases[name]
			if !ok {
				if b, err = f.benchmark(ctx, trial); err != nil {
					return nil, nil, err
				}
				bases[name] = b
			}
			if err := c.adapt(ctx, trial, &b); err != nil {
				return nil, nil, err
			}
			b.Tasks = slices.DeleteFunc(slices.Clone(b.Tasks), func(t experiments.Task) bool { return !tasks.admits(t.Name) })
			if len(b.Tasks) > 0 {
				standings, benchmarks = append(standings, standing{comparison: c, equation: name}), append(benchmarks, b)
			}
		}
	}
	return standings, benchmarks, cmp.Or(equations.check(), tasks.check())
}

// A filter admits the names that a flag gave, or all if it gave none. An x may stand for a ×.
type filter struct {
	flag            string
	wanted, offered []string
}

func spelled(name string) func(string) bool {
	return func(other string) bool {
		return strings.ReplaceAll(name, "×", "x") == strings.ReplaceAll(other, "×", "x")
	}
}

func (f *filter) admits(name string) bool {
	if !slices.Contains(f.offered, name) {
		f.offered = append(f.offered, name)
	}
	return f.wanted == nil || slices.ContainsFunc(f.wanted, spelled(name))
}

// check reports a name that was wanted and never offered.
func (f *filter) check() error {
	for _, name := range f.wanted {
		if !slices.ContainsFunc(f.offered, spelled(name)) {
			return fmt.Errorf("--%s is %q, want one of %q", f.flag, name, f.offered)
		}
	}
	return nil
}

// split names the trajectories that are scored.
func (f baselineFlags) split() string {
	if f.validation {
		return "validation"
	}
	return "test"
}

func (f baselineFlags) scoreboards(ctx context.Context, benchmarks []experiments.Benchmark) (boards []*experiments.Scoreboard, err error) {
	if !f.stored {
		return experiments.RunBenchmarks(ctx, benchmarks...)
	}
	boards = make([]*experiments.Scoreboard, len(benchmarks))
	for i := 0; i < len(boards) && err == nil; i++ {
		boards[i], err = benchmarks[i].Stored(ctx)
	}
	return boards, err
}

// benchmark returns the paper's Table 1 for one equation.
func (f baselineFlags) benchmark(ctx context.Context, t shippedTrial) (b experiments.Benchmark, err error) {
	lineup := experiments.DefaultLineup(t.budget)
	lineup.Shipped = shippedNeuralPDEs[t.name]
	if f.models != "" {
		model, err := npde.Open(filepath.Join(f.models, t.name), npde.Hooks{})
		if err != nil {
			return b, fmt.Errorf("--models takes a copy of the folder pretrained/models: %w", err)
		}
		lineup.Shipped = func() (*npde.Model, error) { return model, nil }
	}
	var train, test field.Dataset
	if test, err = t.test(ctx, 1, 1); err != nil {
		return b, err
	}
	if train, err = equations.Generate(ctx, recipes[t.name].equations[0], t.budget.Choose(4, 1800, 1800), experiments.TrainSeed); err != nil {
		return b, err
	}
	first, err := train.At(0)
	if err != nil {
		return b, err
	}
	if lineup.PINN.Equation, err = neural.EquationOf(first.Label); err != nil {
		return b, err
	}
	b = experiments.DefaultBenchmark(train, test, lineup.Entrants()...)
	b.Masks, b.Workers = f.masks, f.jobs
	for len(b.Seeds) < f.seeds {
		b.Seeds = append(b.Seeds, uint64(len(b.Seeds)+1))
	}
	if t.budget == experiments.Smoke && f.tasks == nil {
		b.Tasks = b.Tasks[2:3]
	}
	if f.methods != nil {
		return b.Only(f.methods...)
	}
	return b, nil
}

// published returns the paper's RMSE for a cell, if it has one.
func (s standing) published(c experiments.Cell) (float64, bool) {
	k := slices.Index(publishedTasks, c.Task)
	row, ok := publishedRMSE[s.paper][c.Method]
	if !ok || k < 0 {
		return 0, false
	}
	return row[slices.Index(bothEquations, s.equation)*len(publishedTasks)+k] / 10, true
}

func standingsText(budget experiments.Budget, split string, standings []standing) string {
	var out strings.Builder
	near, compared := map[string]int{}, map[string]int{}
	for _, s := range standings {
		title := "RMSE × 10"
		if s.paper > 0 {
			title += " (the paper's)"
		}
		fmt.Fprintf(&out, "%s, %s: %s %s data, at the %s budget\n%s\n\n", s.name, s.about, s.equation, split, budget, s.Format(title, func(c experiments.Cell) string {
			text := fmt.Sprintf("%.3f", 10*c.Value(experiments.RMSE))
			theirs, ok := s.published(c)
			if !ok {
				return text
			}
			if s.paper == 1 {
				if compared[c.Method]++; c.Value(experiments.RMSE) <= 2*theirs {
					near[c.Method]++
				}
			}
			return fmt.Sprintf("%s (%.3f)", text, 10*theirs)
		}))
	}
	if len(compared) > 0 {
		out.WriteString("Tasks of Table 1 with at most twice the paper's RMSE\n")
		for _, method := range slices.Sorted(maps.Keys(compared)) {
			fmt.Fprintf(&out, "  %s: %d of %d\n", method, near[method], compared[method])
		}
	}
	if slices.ContainsFunc(standings, func(s standing) bool { return s.paper > 0 }) {
		out.WriteString("The data follows the paper's recipe, but is not the same data.\n")
	}
	return out.String()
}

func standingsJSON(budget experiments.Budget, split string, standings []standing) map[string]any {
	var rows []map[string]any
	for _, s := range standings {
		measures := s.Table().Metrics
		for _, c := range s.Cells {
			row := map[string]any{"table": s.name, "equation": s.equation, "task": c.Task, "method": c.Method}
			if theirs, ok := s.published(c); ok {
				row["paper's RMSE"] = math.Round(theirs*1e4) / 1e4
			}
			if rows = append(rows, row); c.Err != nil {
				row["failure"] = c.Err.Error()
				continue
			}
			for _, m := range measures {
				if v := c.Value(experiments.Measure(m)); !math.IsNaN(v) {
					row[m] = v
				}
			}
			if low, high := c.Interval(experiments.RMSE); !math.IsNaN(low) {
				row["RMSE interval"] = []float64{low, high}
			}
			row["RMSE by trajectory"] = c.PerTrajectory(experiments.RMSE)
		}
	}
	return map[string]any{"budget": budget.String(), "data": split, "rows": rows}
}

// saveFigures draws the paper's two hardest tasks, or else the curve, for the methods that have results.
func (s standing) saveFigures(dir string) error {
	figures := map[string]func() (*figure.Figure, error){}
	finished := func(tasks ...string) bool {
		return slices.ContainsFunc(s.Cells, func(c experiments.Cell) bool { return c.Err == nil && slices.Contains(tasks, c.Task) })
	}
	if s.curve != "" && finished(s.Tasks...) {
		figures[""] = func() (*figure.Figure, error) { return s.Curves(experiments.RMSE, s.curve) }
	}
	for task, suffix := range map[string]string{"16×": "-regular", "1%": "-random"} {
		if finished(task) {
			figures[suffix] = func() (*figure.Figure, error) { return s.Figure(task) }
		}
	}
	for suffix, draw := range figures {
		fig, err := draw()
		if err != nil {
			return err
		}
		stem := filepath.Join(dir, s.figure+"-"+s.equation+suffix)
		if err := errors.Join(fig.Save(stem+".pdf"), fig.Save(stem+".png")); err != nil {
			return err
		}
	}
	return nil
}
