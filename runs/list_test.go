package runs_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/runs"
)

// A shelf is a private store of runs that hold 1000 values each.
type shelf struct {
	*testing.T
	ctx  context.Context
	root string
}

func newShelf(t *testing.T) *shelf {
	root := t.TempDir()
	return &shelf{t, runs.WithStore(t.Context(), root), root}
}

func filled(value float32) store.Artifact {
	return store.Artifact{
		Tensors: map[string]store.Tensor{"w": {Shape: []int{1000}, Data: slices.Repeat([]float32{value}, 1000)}},
		Metrics: map[string]float64{"loss": float64(value)},
	}
}

// complete stores a run of a kind, unless there is one.
func (s *shelf) complete(kind string, value float32) *store.Result {
	result, err := store.Do(s.ctx, store.Spec{Kind: kind}, func(run *store.Run) (store.Artifact, error) {
		if a, ok := run.Resume(); ok {
			return a, nil
		}
		return filled(value), nil
	})
	check(s.T, err)
	return result
}

// unfinished stores a checkpoint, and calls during while it holds the lock.
func (s *shelf) unfinished(kind string, during func()) {
	_, _ = store.Do(s.ctx, store.Spec{Kind: kind}, func(run *store.Run) (store.Artifact, error) {
		check(s.T, run.Checkpoint(filled(7)))
		during()
		return store.Artifact{}, errors.New("stopped")
	})
}

func (s *shelf) write(path, text string) {
	path = filepath.Join(s.root, path)
	check(s.T, os.MkdirAll(filepath.Dir(path), 0o777))
	check(s.T, os.WriteFile(path, []byte(text), 0o666))
}

func (s *shelf) list() runs.Listing {
	listing, err := runs.List(s.ctx)
	check(s.T, err)
	return listing
}

// files returns the contents of every file but the locks, by path.
func (s *shelf) files() map[string]string {
	files := map[string]string{}
	check(s.T, fs.WalkDir(os.DirFS(s.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, ".locks") {
			text, _ := os.ReadFile(filepath.Join(s.root, path)) // A link to a folder counts as empty.
			files[path] = string(text)
		}
		return err
	}))
	return files
}

const digits = "-0123456789abcdef"

// addStrangers adds what only looks like a run, and one of a newer format.
func (s *shelf) addStrangers() {
	elsewhere := newShelf(s.T).complete("linked", 1)
	check(s.T, os.Symlink(elsewhere.Dir, filepath.Join(s.root, filepath.Base(elsewhere.Dir))))
	check(s.T, store.Save(filepath.Join(s.root, "best-"+elsewhere.Manifest.Key), elsewhere.Manifest, filled(1), false))
	check(s.T, store.Save(filepath.Join(s.root, "my model"), elsewhere.Manifest, filled(1), false))
	s.write("thesis.tex", "text")
	s.write("file"+digits, "text")
	s.write("website"+digits+"/manifest.json", `{"name": "site"}`)
	s.write("newer"+digits+"/manifest.json", `{"format": 2}`)
	s.write("newer"+digits+"/weights.bin", "values")
}

func TestListAndDeleteKnowWhatIsARun(t *testing.T) {
	s := newShelf(t)
	s.addStrangers()
	strangers := s.files()
	whole := s.complete("complete", 1)
	s.unfinished("unfinished", func() {})
	s.write("killed"+digits+"/checkpoint/.tensors"+digits+".safetensors123", "half")
	check(t, os.Remove(s.complete("lost", 1).TensorsPath()))
	s.write(filepath.Base(s.complete("garbled", 1).Dir)+"/manifest.json", "{")

	s.unfinished("running", func() {
		statuses, sizes := map[string]string{}, map[string]int64{}
		for path, text := range s.files() {
			sizes[strings.Split(path, "/")[0]] += int64(len(text))
		}
		for _, r := range s.list() {
			if statuses[r.Kind] = r.Status(); r.Size != sizes[r.Name()] {
				t.Errorf("%s has size %d, want %d", r.Name(), r.Size, sizes[r.Name()])
			}
		}
		if want := map[string]string{
			"complete": "complete", "unfinished": "unfinished", "killed": "unfinished", "running": "running",
			"lost": "damaged", "garbled": "damaged", "newer": "newer",
		}; !maps.Equal(statuses, want) {
			t.Errorf("listed %v, want %v", statuses, want)
		}
		notes := filepath.Base(whole.Dir) + "/notes.txt"
		s.write(notes, "mine")
		strangers[notes] = "mine"

		deleted, err := runs.Delete(s.ctx, s.list()...)
		if len(deleted) != 5 || !errors.Is(err, store.ErrBusy) || !errors.Is(err, store.ErrNewer) {
			t.Errorf("deleted\n%v\nwith error %v; want all but the running and the newer one", deleted, err)
		}
	})
	if got := s.complete("running", 1); got.Metrics["loss"] != 7 {
		t.Error("the run that was being computed lost its checkpoint")
	}

	saved, err := runs.Open(filepath.Join(s.root, "my model"))
	check(t, err)
	outside := newShelf(t).complete("outside", 1).Dir
	all := []runs.Run{saved, {}, {Dir: s.root}, {Dir: outside}}
	folders, _ := filepath.Glob(filepath.Join(s.root, "*"))
	for _, dir := range folders {
		all = append(all, runs.Run{Dir: dir})
	}
	if deleted, err := runs.Delete(s.ctx, all...); len(deleted) != 1 || err == nil || store.Size(outside) == 0 {
		t.Errorf("deleted\n%v\nwith error %v; want the one run", deleted, err)
	}
	if got := s.files(); !maps.Equal(got, strangers) {
		t.Errorf("left %q, want %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(strangers)))
	}
	if !s.complete("complete", 2).Computed {
		t.Error("a deleted run was loaded")
	}
}

func TestFind(t *testing.T) {
	s := newShelf(t)
	stored := s.complete("fit", 1)
	key, saved := stored.Manifest.Key, t.TempDir()
	check(t, store.Save(saved, stored.Manifest, stored.Artifact, false))
	for name, want := range map[string]string{
		key: stored.Dir, key[:4]: stored.Dir, "fit-" + key[:5]: stored.Dir, stored.Dir + "/": stored.Dir, saved: saved,
	} {
		if got, err := runs.Find(s.ctx, name); err != nil || got.Dir != want {
			t.Errorf("%q gave %q (error %v), want %q", name, got.Dir, err, want)
		}
	}
	for _, name := range []string{"", "fit", "fit-", key[:3], "other-" + key} {
		_, err := runs.Find(s.ctx, name)
		wantError(t, err, "there is no run")
	}
	s.write("newer-"+key[:4]+"000000000000/manifest.json", `{"format": 2}`)
	_, err := runs.Find(s.ctx, key[:4])
	wantError(t, err, "fits 2 runs")
}

func TestExportMakesAStore(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	from.complete("done", 1)
	from.unfinished("begun", func() {})
	for range 2 {
		copies, err := runs.Export(from.ctx, to.root, from.list()...)
		check(t, err)
		if !maps.Equal(from.files(), to.files()) || copies.Size() != from.list().Size() || filepath.Dir(copies[0].Dir) != to.root {
			t.Fatalf("the copies differ:\n%v", copies)
		}
	}
	if done, begun := to.complete("done", 2), to.complete("begun", 2); done.Computed || begun.Metrics["loss"] != 7 {
		t.Errorf("the copies gave %v and %v, want one loaded and one resumed", done.Metrics, begun.Metrics)
	}

	from.complete("twice", 1)
	to.complete("twice", 2)
	broken := from.complete("broken", 1)
	check(t, os.Truncate(broken.TensorsPath(), 100))
	to.write(filepath.Base(from.complete("newer", 1).Dir)+"/manifest.json", `{"format": 2}`)
	to.write(filepath.Base(from.complete("taken", 1).Dir)+"/manifest.json", `{"name": "site"}`)
	before := to.files()
	copies, err := runs.Export(from.ctx, to.root, from.list()...)
	for _, want := range []string{"another result", "checksum", "newer version", "something else"} {
		wantError(t, err, want)
	}
	if len(copies) != 1 || !maps.Equal(before, to.files()) {
		t.Errorf("the destination changed, by\n%v", copies)
	}
	_, err = runs.Export(from.ctx, from.root, from.list()[0])
	wantError(t, err, "already")
}

func TestLongListingIsSummed(t *testing.T) {
	listing := slices.Repeat(runs.Listing{{Kind: "codes", Key: "1", Size: 1000, Complete: true}}, 5000)
	got := append(listing, runs.Run{Kind: "model", Key: "2", Size: 2e7}).String()
	const want = "kind   runs  not complete  size\nmodel  1     1             20 MB\ncodes  5000  0             5.0 MB\n"
	if !strings.HasPrefix(got, want) || !strings.HasSuffix(got, "the last 30 of 5001 runs, 25 MB") || strings.Count(got, "\n") > 40 {
		t.Errorf("got\n%s", got)
	}
}

func TestDiff(t *testing.T) {
	long := strings.Repeat("1,", 50)
	a := runs.Run{Kind: "fit", Key: "a", Code: "x", Inputs: []string{"data"}, Metrics: metric("loss", 1.0/3),
		Config: `{"Net":{"Width":8,"Depth":2},"Seed":18446744073709551615,"Solver":"heun","List":[` + long + `2]}`}
	b := runs.Run{Kind: "fit", Key: "b", Code: "y", Inputs: []string{"data"},
		Config: `{"Net":{"Width":16,"Depth":2},"Seed":18446744073709551614,"Solver":"heun","List":[` + long + `3],"Order":"time"}`}
	got := runs.Diff(a, b)
	want := []runs.ContrastRow{
		{"Net.Width", []string{"8", "16"}}, {"Seed", []string{"18446744073709551615", "18446744073709551614"}},
		{"List", []string{"[" + long + "2]", "[" + long + "3]"}}, {"Order", []string{"", "time"}}, {"code", []string{"x", "y"}},
	}
	if !reflect.DeepEqual(got.Settings, want) {
		t.Errorf("got %v, want %v", got.Settings, want)
	}
	if text := strings.Join(strings.Fields(got.String()), " "); !strings.Contains(text, "1,2] …") || !strings.HasSuffix(text, "loss 0.333333 -") {
		t.Errorf("got\n%v", got)
	}
	if same := runs.Diff(a, a); len(same.Settings) > 0 || runs.Diff().String() != "" {
		t.Errorf("a run differs from itself:\n%v", same)
	}
}
