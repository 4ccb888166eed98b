package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/goursat-lab/goursat/runs"
)

var runStatuses = []string{"complete", "running", "unfinished", "damaged", "newer"}

// A runFilter holds the flags that choose runs. A run must meet them all.
type runFilter struct {
	kinds, statuses []string
	olderThan       string
	last            int
}

func (f *runFilter) register(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.kinds, "kind", nil, "only these `kinds`, such as npde-model")
	cmd.Flags().StringSliceVar(&f.statuses, "status", nil, "only these `statuses`: "+strings.Join(runStatuses, ", "))
	cmd.Flags().StringVar(&f.olderThan, "older-than", "", "only runs computed more than this `time` ago, such as 12h or 30d")
	cmd.Flags().IntVar(&f.last, "last", 0, "only the newest `N` of those")
}

func (f *runFilter) isZero() bool {
	return len(f.kinds) == 0 && len(f.statuses) == 0 && f.olderThan == "" && f.last == 0
}

// choose returns those of the named runs, or of all if none is named, that the flags let through.
func (f *runFilter) choose(ctx context.Context, names []string) (runs.Listing, error) {
	for _, status := range f.statuses {
		if !slices.Contains(runStatuses, status) {
			return nil, fmt.Errorf("--status is %q, want one of %s", status, strings.Join(runStatuses, ", "))
		}
	}
	if f.last < 0 {
		return nil, fmt.Errorf("--last is %d, want 1 or more", f.last)
	}
	age, err := parseAge(f.olderThan)
	if err != nil {
		return nil, err
	}
	all, err := namedRuns(ctx, names)
	if err != nil {
		return nil, err
	}
	kinds := map[string]bool{}
	for _, r := range all {
		kinds[r.Kind] = true
	}
	chosen := all.Where(func(r runs.Run) bool {
		return (len(f.kinds) == 0 || slices.Contains(f.kinds, r.Kind)) &&
			(len(f.statuses) == 0 || slices.Contains(f.statuses, r.Status())) &&
			(f.olderThan == "" || time.Since(r.Created) >= age)
	})
	if len(all) > 0 && len(f.kinds) > 0 && !slices.ContainsFunc(f.kinds, func(kind string) bool { return kinds[kind] }) {
		return nil, fmt.Errorf("no run has the kind %q; there are %s", strings.Join(f.kinds, ","), sortedNames(kinds))
	}
	if f.last > 0 && f.last < len(chosen) {
		slices.SortStableFunc(chosen, func(a, b runs.Run) int { return a.Created.Compare(b.Created) })
		chosen = chosen[len(chosen)-f.last:]
	}
	return chosen, nil
}

func namedRuns(ctx context.Context, names []string) (runs.Listing, error) {
	if len(names) == 0 {
		return runs.List(ctx)
	}
	var named runs.Listing
	for _, name := range names {
		run, err := runs.Find(ctx, name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(named, func(r runs.Run) bool { return r.Dir == run.Dir }) {
			named = append(named, run)
		}
	}
	return named, nil
}

// parseAge reads a duration, or a number of days such as 30d.
func parseAge(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	duration := text
	if days, err := strconv.ParseFloat(strings.TrimSuffix(text, "d"), 64); err == nil && strings.HasSuffix(text, "d") {
		duration = fmt.Sprintf("%fh", 24*days)
	}
	age, err := time.ParseDuration(duration)
	if err != nil || age < 0 {
		return 0, fmt.Errorf("--older-than is %q, want a time such as 12h or 30d", text)
	}
	return age, nil
}
