package runs_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/goursat-lab/goursat/runs"
)

type config struct {
	Rate float64
	Name string
}

func rates(values ...float64) runs.Factor[config] {
	return runs.Vary("rate", func(c *config, v float64) { c.Rate = v }, values...)
}

func names(values ...string) runs.Factor[config] {
	return runs.Vary("name", func(c *config, v string) { c.Name = v }, values...)
}

func metric(name string, value float64) []runs.Metric {
	return []runs.Metric{{Name: name, Value: value}}
}

// product reports y = rate × seed.
func product(_ context.Context, c config, seed uint64) ([]runs.Metric, error) {
	return metric("y", c.Rate*float64(seed)), nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want %q", err, text)
	}
}

type recorder []runs.Update

func (r *recorder) Report(u runs.Update) { *r = append(*r, u) }

func TestSweepVisitsEveryCombinationInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		as := rapid.SliceOfNDistinct(rapid.Float64Range(1, 9), 1, 3, rapid.ID).Draw(t, "rates")
		bs := rapid.SliceOfNDistinct(rapid.StringN(1, 3, -1), 1, 3, rapid.ID).Draw(t, "names")
		seeds := rapid.SliceOfNDistinct(rapid.Uint64(), 1, 3, rapid.ID).Draw(t, "seeds")
		var want, called, rows []string
		for _, a := range as {
			for _, b := range bs {
				for _, seed := range seeds {
					want = append(want, fmt.Sprintln(a, b, seed))
				}
			}
		}
		table, err := runs.Sweep(t.Context(), config{}, seeds, func(ctx context.Context, c config, seed uint64) ([]runs.Metric, error) {
			called = append(called, fmt.Sprintln(c.Rate, c.Name, seed))
			return product(ctx, c, seed)
		}, rates(as...), names(bs...))
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range table.Rows {
			rows = append(rows, fmt.Sprintln(row.Setting[0].Value, row.Setting[1].Label, row.Seed))
		}
		if !slices.Equal(called, want) || !slices.Equal(rows, want) {
			t.Fatalf("called %q with rows %q, want %q", called, rows, want)
		}
	})
}

func TestSeedsAloneUseTheBase(t *testing.T) {
	table, err := runs.Sweep(t.Context(), config{Rate: 2}, []uint64{1, 2, 3}, product)
	check(t, err)
	if got, want := table.Summary().String(), "seeds  y mean  y sd\n3      4       2"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFailedTrialsAreRecorded(t *testing.T) {
	cause := errors.New("diverged")
	for want, fail := range map[string]func() ([]runs.Metric, error){
		"diverged":               func() ([]runs.Metric, error) { return metric("y", 1), cause },
		"panic at sweep_test.go": func() ([]runs.Metric, error) { return metric("y", 1)[1:][:2], nil },
		": out of shape":         func() ([]runs.Metric, error) { panic("out of shape") },
		"is NaN":                 func() ([]runs.Metric, error) { return metric("y", math.NaN()), nil },
		"is +Inf":                func() ([]runs.Metric, error) { return metric("y", math.Inf(1)), nil },
		"no metrics":             func() ([]runs.Metric, error) { return nil, nil },
		`name "rate"`:            func() ([]runs.Metric, error) { return metric("rate", 1), nil },
		`name "y"`:               func() ([]runs.Metric, error) { return append(metric("y", 1), metric("y", 2)...), nil },
	} {
		t.Run(want, func(t *testing.T) {
			trial := func(ctx context.Context, c config, seed uint64) ([]runs.Metric, error) {
				if seed == 1 {
					return fail()
				}
				return product(ctx, c, seed)
			}
			var updates recorder
			table, err := runs.Sweep(runs.WithProgress(t.Context(), &updates), config{}, []uint64{1, 2, 4}, trial, rates(1))
			check(t, err)
			wantError(t, table.Rows[0].Err, want)
			if row := table.Summary().Rows[0]; row.Succeeded != 2 || row.Failed != 1 || row.Mean[0] != 3 {
				t.Errorf("the summary is %+v, want the mean of seeds 2 and 4", row)
			}
			if !strings.Contains(table.String(), want) || !strings.Contains(updates[1].Note, "rate 1, seed 1 failed") {
				t.Errorf("the failure is missing from the table or the note:\n%v\n%q", table, updates[1].Note)
			}
			table, err = runs.Sweep(t.Context(), config{}, []uint64{1}, trial, rates(1, 2))
			wantError(t, err, "every trial failed")
			if !errors.Is(err, table.Rows[0].Err) {
				t.Errorf("%v does not wrap the first failure", err)
			}
		})
	}
}

func TestInterruptReturnsTheRowsSoFar(t *testing.T) {
	for name, tc := range map[string]struct {
		third func(cancel func()) error
		cause error
		rows  int
	}{
		"error":   {func(func()) error { return fmt.Errorf("training: %w", context.DeadlineExceeded) }, context.DeadlineExceeded, 2},
		"must":    {func(func()) error { panic(fmt.Errorf("training: %w", context.Canceled)) }, context.Canceled, 2},
		"context": {func(cancel func()) error { cancel(); return nil }, context.Canceled, 3},
	} {
		var updates recorder
		ctx, cancel := context.WithCancel(runs.WithProgress(t.Context(), &updates))
		table, err := runs.Sweep(ctx, config{}, []uint64{1, 2, 3, 4}, func(_ context.Context, _ config, seed uint64) ([]runs.Metric, error) {
			if last := updates[len(updates)-1]; last.Done != int(seed)-1 || last.Total != 4 {
				t.Errorf("%s: trial %d started after update %+v", name, seed, last)
			}
			if seed == 3 {
				return metric("y", 1), tc.third(cancel)
			}
			return metric("y", 1), nil
		})
		cancel()
		if !errors.Is(err, tc.cause) || len(table.Rows) != tc.rows {
			t.Errorf("%s: got %d rows and error %v, want %d and %v", name, len(table.Rows), err, tc.rows, tc.cause)
		}
		if last := updates[len(updates)-1]; !last.Finished || last.Done != tc.rows {
			t.Errorf("%s: the last update is %+v", name, last)
		}
	}
}

func TestBadSweepsRunNothing(t *testing.T) {
	trial := func(context.Context, config, uint64) ([]runs.Metric, error) {
		t.Error("a trial ran")
		return nil, nil
	}
	var many []runs.Factor[config]
	for i := range 70 {
		many = append(many, runs.Vary(fmt.Sprint(i), func(*config, bool) {}, false, true))
	}
	for want, factors := range map[string][]runs.Factor[config]{
		"lacks its name":  {{}},
		"no values":       {rates()},
		`"1" twice`:       {rates(1, 1)},
		"1 label(s)":      {rates(1, 2).Labeled("a")},
		`column "rate"`:   {rates(1), rates(2)},
		`column "seed"`:   {runs.Vary("seed", func(*config, int) {}, 1)},
		"has no label":    {runs.Vary("f", func(*config, func(float64) float64) {}, math.Sin, math.Cos)},
		"over the limit ": many,
	} {
		_, err := runs.Sweep(t.Context(), config{}, []uint64{1}, trial, factors...)
		wantError(t, err, want)
	}
	for want, seeds := range map[string][]uint64{"no seeds": nil, "seed 1 is given twice": {1, 2, 1}} {
		_, err := runs.Sweep(t.Context(), config{}, seeds, trial)
		wantError(t, err, want)
	}
	_, err := runs.Sweep(t.Context(), config{}, []uint64{1}, nil)
	wantError(t, err, "trial is nil")
}
