package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRoundTripIsExact(t *testing.T) {
	type state struct {
		Coords []float64
		Seed   uint64
		Name   string
	}
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		tensor := rapid.Custom(func(t *rapid.T) Tensor {
			shape, size := rapid.SliceOfN(rapid.IntRange(0, 3), 0, 3).Draw(t, "shape"), 1
			for _, n := range shape {
				size *= n
			}
			return Tensor{shape, rapid.SliceOfN(rapid.Float32(), size, size).Draw(t, "data")}
		})
		text, err := json.Marshal(rapid.Make[state]().Draw(t, "state"))
		if err != nil {
			t.Fatal(err)
		}
		a := Artifact{
			Tensors: rapid.MapOfN(rapid.String(), tensor, 0, 4).Draw(t, "tensors"),
			State:   text,
			Metrics: rapid.MapOfN(rapid.SampledFrom([]string{"loss", "checksum", "<é>"}), rapid.Float64(), 1, 3).Draw(t, "metrics"),
		}
		if err := Save(dir, Manifest{}, a, false); err != nil {
			t.Fatal(err)
		}
		got, err := Open(dir)
		if err != nil || !reflect.DeepEqual(got.Artifact, a) {
			t.Fatalf("saved %#v, but opened %#v (error %v)", a, got, err)
		}
	})
}

// reference holds the tensors of testdata/python.safetensors, which this wrote (safetensors 0.7.0):
//
//	safetensors.numpy.save_file({
//	    "layer/w": np.array([[1, -2, 0.5], [65504, 2**-24, 0]], "f2"), "large": np.array([1e5, 0.1], "f4"),
//	    "scalar": np.array(3, "f2"), "faint": np.array([1e-9], "f4")}, "python.safetensors")
//
// The float32 names sort first, so that both writers list the tensors in the same order.
var reference = map[string]Tensor{
	"layer/w": {[]int{2, 3}, []float32{1, -2, 0.5, 65504, 0x1p-24, 0}},
	"large":   {[]int{2}, []float32{1e5, 0.1}},
	"scalar":  {[]int{}, []float32{3}},
	"faint":   {[]int{1}, []float32{1e-9}},
}

func TestTensorsAgreeWithPython(t *testing.T) {
	python, err := os.ReadFile("testdata/python.safetensors")
	check(t, err)
	if got, err := decodeTensors(python); err != nil || !reflect.DeepEqual(got, reference) {
		t.Errorf("read %v (error %v), want %v", got, err, reference)
	}
	dir := t.TempDir()
	check(t, Save(dir, Manifest{}, Artifact{Tensors: reference}, true))
	saved, err := Open(dir)
	check(t, err)
	if ours, err := os.ReadFile(saved.TensorsPath()); err != nil || !bytes.Equal(ours, python) {
		t.Errorf("wrote %q (error %v), but Python wrote %q", ours, err, python)
	}
}

func TestHalfErrsByARoundingOfTheLargestValue(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.Float32Range(-1e5, 1e5), 1, 8).Draw(t, "data")
		if err := Save(dir, Manifest{}, Artifact{Tensors: map[string]Tensor{"w": {[]int{len(data)}, data}}}, true); err != nil {
			t.Fatal(err)
		}
		got, err := Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		bound := 0x1p-11 * float64(max(slices.Max(data), -slices.Min(data)))
		for i, v := range got.Tensors["w"].Data {
			if !(math.Abs(float64(v)-float64(data[i])) <= bound) {
				t.Fatalf("%g came back as %g", data[i], v)
			}
		}
	})
}

// testdata/format1 is a store with a result of testSpec, and a checkpoint left by a forced attempt.
// If this fails, a change has orphaned every stored run.
func TestFormat1StaysReadable(t *testing.T) {
	f := newFixture(t)
	check(t, os.CopyFS(f.root, os.DirFS("testdata/format1")))
	edit(t, f.dir, manifestName, replacing("\n", "\r\n")) // As git may check it out.
	f.want(f.ctx, resuming, 1, false)
	embedded, err := OpenFS(os.DirFS(f.dir))
	if err != nil || !reflect.DeepEqual(embedded.Artifact, numbered(1)) {
		t.Errorf("OpenFS gave %v (error %v), want artifact 1", embedded, err)
	}
	check(t, os.Remove(filepath.Join(f.dir, manifestName)))
	f.want(f.ctx, resuming, 2, true)
}

func TestSaveReplacesOnlyARun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my models", "first")
	m, err := testSpec.Manifest()
	check(t, err)
	check(t, Save(dir, m, numbered(1), false))
	check(t, os.Mkdir(filepath.Join(dir, ".ipynb_checkpoints"), 0o777))
	edit(t, dir, manifestName, replacing("}", "")) // A damaged run may be replaced too.
	check(t, Save(dir, m, numbered(2), true))
	got, err := Open(dir)
	check(t, err)
	if !reflect.DeepEqual(got.Artifact, numbered(2)) || !got.Manifest.Complete || got.Manifest.Key != m.Key || len(names(t, dir)) != 3 {
		t.Errorf("opened %+v from %v, want artifact 2 alone", got, names(t, dir))
	}

	for _, name := range []string{"thesis.tex", "model.safetensors", manifestName} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(`{"format": 1}`), 0o666))
		err := Save(dir, m, numbered(1), false)
		if kept, _ := os.ReadFile(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), name) ||
			string(kept) != `{"format": 1}` || len(names(t, dir)) != 1 {
			t.Errorf("saving beside %s gave error %v and left %v", name, err, names(t, dir))
		}
	}
}

func TestOpenSaysWhatToGive(t *testing.T) {
	if _, err := Open(filepath.Join(t.TempDir(), "typo")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v, want fs.ErrNotExist", err)
	}
	for _, path := range []string{"", t.TempDir(), "testdata/python.safetensors"} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "folder") {
			t.Errorf("Open(%q) gave error %v, want it to ask for a folder", path, err)
		}
	}
}
