package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/goursat-lab/goursat/internal/store"
)

// A Listing is a list of runs. Sort it with package slices.
type Listing []Run

// List describes the runs in the store, the oldest first. It reads their manifests alone, so it is
// quick, and finds damage to tensors only if their file is missing; [Open] checks them.
func List(ctx context.Context) (Listing, error) {
	return list(ctx, func(_, _ string) bool { return true })
}

func list(ctx context.Context, match func(kind, key string) bool) (Listing, error) {
	entries, err := store.List(ctx, match)
	if err != nil {
		return nil, err
	}
	listing := make(Listing, len(entries))
	for i, e := range entries {
		listing[i] = newRun(e)
	}
	slices.SortStableFunc(listing, func(a, b Run) int { return a.Created.Compare(b.Created) })
	return listing, nil
}

// Find describes one run, as [List] does. name is its [Run.Name] or its key, of which four digits
// are enough if no other run starts with them, or the path of a run or a saved model.
func Find(ctx context.Context, name string) (Run, error) {
	root, err := store.Dir(ctx)
	if err != nil {
		return Run{}, err
	}
	inStore := name
	if path, err := filepath.Abs(name); err == nil && filepath.Dir(path) == root {
		inStore = filepath.Base(path)
	}
	found, err := list(ctx, func(kind, key string) bool { return store.Named(inStore, kind, key) })
	switch {
	case err != nil:
		return Run{}, err
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Run{}, fmt.Errorf("runs: %q fits %d runs, such as %s and %s; give more digits", name, len(found), found[0].Name(), found[1].Name())
	}
	if _, err := os.Stat(name); err == nil {
		return Open(name)
	}
	return Run{}, fmt.Errorf("runs: there is no run %q in %s; give a name from the list of runs, four or more digits of a key, or a run's folder", name, root)
}

// Where returns the runs for which keep is true.
func (l Listing) Where(keep func(Run) bool) Listing {
	return slices.DeleteFunc(slices.Clone(l), func(r Run) bool { return !keep(r) })
}

// Size returns the bytes that the runs take on disk.
func (l Listing) Size() (bytes int64) {
	for _, r := range l {
		bytes += r.Size
	}
	return bytes
}

// maxListed is the most runs that a listing prints one by one.
const maxListed = 30

// String has a line for each of the last 30 runs, and the total. If there are more, it starts
// with a line for each kind.
func (l Listing) String() string {
	if len(l) == 0 {
		return "no runs"
	}
	total := fmt.Sprintf("%s, %s", count(len(l), "run"), formatSize(l.Size()))
	if len(l) <= maxListed {
		return l.byRun() + "\n" + total
	}
	return fmt.Sprintf("%s\n\n%s\nthe last %d of %s", l.byKind(), l[len(l)-maxListed:].byRun(), maxListed, total)
}

func (l Listing) byRun() string {
	lines := [][]string{{"run", "status", "created (UTC)", "size", "metrics"}}
	for _, r := range l {
		var metrics []string
		for _, m := range r.Metrics {
			metrics = append(metrics, fmt.Sprintf("%s %.4g", m.Name, m.Value))
		}
		lines = append(lines, []string{r.Name(), r.Status(), r.Created.UTC().Format("2006-01-02 15:04"), formatSize(r.Size), strings.Join(metrics, ", ")})
	}
	return align(lines)
}

// byKind sums the runs of each kind, the largest first.
func (l Listing) byKind() string {
	index := map[string]int{}
	var kinds []Listing
	for _, r := range l {
		if _, ok := index[r.Kind]; !ok {
			index[r.Kind], kinds = len(kinds), append(kinds, nil)
		}
		kinds[index[r.Kind]] = append(kinds[index[r.Kind]], r)
	}
	slices.SortStableFunc(kinds, func(a, b Listing) int { return cmp.Compare(b.Size(), a.Size()) })
	lines := [][]string{{"kind", "runs", "not complete", "size"}}
	for _, kind := range kinds {
		others := kind.Where(func(r Run) bool { return !r.Complete || r.Err != nil })
		lines = append(lines, []string{kind[0].Kind, strconv.Itoa(len(kind)), strconv.Itoa(len(others)), formatSize(kind.Size())})
	}
	return align(lines)
}

func formatSize(bytes int64) string { return humanize.Bytes(uint64(max(bytes, 0))) }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Delete removes runs from the store, and returns those that it removed, each with the size freed.
//
// It leaves alone a run that is being computed, one of a newer format, and anything outside the
// store, such as a saved model. The error names them, and the rest are still removed. Files that
// were added to a run's folder stay.
func Delete(ctx context.Context, runs ...Run) (Listing, error) {
	return forEach(ctx, "delete", runs, func(r Run) (_ Run, err error) {
		r.Size, err = store.Delete(ctx, r.Dir)
		return r, err
	})
}

// Export copies runs into the folder dir, checking their checksums, and returns the copies.
//
// That folder is then a store: with it as theirs, the same calls load those runs, or resume them.
// Export never replaces a different result. The error names the runs that it could not copy, and
// the rest are still copied.
func Export(ctx context.Context, dir string, runs ...Run) (Listing, error) {
	if dir == "" {
		return nil, errors.New("runs: the path is empty; give a folder to export to")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("runs: %w; give a folder to export to", err)
	}
	return forEach(ctx, "export", runs, func(r Run) (Run, error) {
		e, err := store.Export(ctx, r.Dir, dir)
		return newRun(e), err
	})
}

// maxReasons is the most failures that one error spells out.
const maxReasons = 5

// forEach returns what do does for each run, and goes on after a failure.
func forEach(ctx context.Context, verb string, runs []Run, do func(Run) (Run, error)) (done Listing, _ error) {
	var errs []error
	for _, r := range runs {
		if err := ctx.Err(); err != nil {
			return done, fmt.Errorf("runs: stopped after %d of %s: %w", len(done), count(len(runs), "run"), err)
		}
		if r.Dir == "" {
			errs = append(errs, fmt.Errorf("runs: cannot %s a run without a folder; take it from List, Find or Open", verb))
		} else if result, err := do(r); err != nil {
			errs = append(errs, fmt.Errorf("runs: cannot %s %s: %w", verb, r.Dir, err))
		} else {
			done = append(done, result)
		}
	}
	if more := len(errs) - maxReasons; more > 0 {
		errs = append(errs[:maxReasons], fmt.Errorf("and %d more", more))
	}
	return done, errors.Join(errs...)
}
