package datasets_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
)

// spell writes out all of every field.
func spell(d field.Dataset) (text string) {
	for i := range d.Len() {
		f := must(d.At(i))
		text += fmt.Sprintln(outline(f), f.Values)
	}
	return text
}

// version1 is what testdata/grids/goursat-v1.h5 holds.
func version1() field.Fields {
	time := field.Axis{Name: "t", Unit: "s", Coords: []float64{0, 0.5}}
	channels := []field.Channel{{Name: "wind/speed", Unit: "m/s"}, {Name: "x", Unit: "°C"}}
	return field.Fields{{
		Grid: field.Grid{time, {Name: "x", Unit: "m", Coords: []float64{1, 2}}}, Channels: channels,
		Values: []float64{1, 2, 3, 4, 5, 6, 7, math.NaN()},
		Label:  field.Label{Equation: "heat", Boundary: field.Neumann, Coefficients: []field.Coefficient{{Name: "nu", Value: 0.1}}},
	}, {
		Grid: field.Grid{time, {Name: "x", Unit: "m", Coords: []float64{1, 3}}}, Channels: channels,
		Values: []float64{9, 10, 11, 12, 13, 14, 15, 16},
		Label:  field.Label{Equation: "wave", Boundary: field.Dirichlet, Coefficients: []field.Coefficient{{Name: "c", Value: 2}}},
	}}
}

func TestVersion1StaysReadable(t *testing.T) {
	path := fixture(t, "goursat-v1.h5")
	if got, want := spell(must(datasets.LoadAll(path, selection{}))), spell(version1()); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	_, err := datasets.Describe(fixture(t, "future.h5"))
	wantError(t, err, "version 2")
}

func TestHDF5RoundTrip(t *testing.T) {
	needHDF5(t)
	path := filepath.Join(t.TempDir(), "data.h5")
	titles := rapid.SampledFrom([]string{"u", "x", "sample", "a/b", ".", "ν é", "equation_index", "x_by_sample"})
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.IntRange(1, 3), 1, 4).Draw(t, "shape")
		names := []string{"t", "x", "y", "z"}[:len(shape)]
		var channels []field.Channel
		for _, name := range rapid.SliceOfN(titles, 0, 3).Draw(t, "channels") {
			channels = append(channels, field.Channel{Name: name, Unit: "m"})
		}
		coefficients := rapid.SliceOfNDistinct(titles, 0, 3, rapid.ID).Draw(t, "coefficients")
		var data field.Fields
		for i := range rapid.IntRange(1, 4).Draw(t, "samples") {
			f := &field.Field{Channels: channels}
			for k, n := range shape {
				f.Grid = append(f.Grid, field.Span(names[k], rapid.SampledFrom([]float64{0, 0, 0, -1}).Draw(t, "first"), 1, n))
			}
			for j := range f.Grid.Len() * f.NumChannels() {
				f.Values = append(f.Values, float64(1000*i+j)/3)
			}
			f.Label.Equation = rapid.SampledFrom([]string{"", "heat"}).Draw(t, "equation")
			f.Label.Boundary = field.Boundary(rapid.IntRange(0, 4).Draw(t, "boundary"))
			for j, name := range coefficients {
				f.Label.Coefficients = append(f.Label.Coefficients, field.Coefficient{Name: name, Value: float64(10*i + j)})
			}
			data = append(data, f)
		}
		order := axes(rapid.Permutation(slices.Concat(names, []string{"sample", "channel"})).Draw(t, "order")...)
		if err := datasets.SaveAll(path, data, order); err != nil {
			t.Fatal(err)
		}
		for _, sel := range []selection{{}, order} {
			if got, want := spell(must(datasets.LoadAll(path, sel))), spell(data); got != want {
				t.Fatalf("got\n%swant\n%s", got, want)
			}
		}
	})
}

func TestFailedHDF5SaveKeepsTheOldFile(t *testing.T) {
	needHDF5(t)
	dir, data := t.TempDir(), version1()
	path := filepath.Join(dir, "data.nc")
	if err := datasets.Save(path, data[1], selection{}); err != nil {
		t.Fatal(err)
	}
	wantError(t, datasets.SaveAll(path, field.Fields{data[0], nil}, selection{}), "sample 1")
	if got, want := spell(field.Fields{must(datasets.Load(path, selection{}))}), spell(data[1:]); got != want || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("got\n%swant that file alone, with\n%s", got, want)
	}
}

func TestCSVRoundTrip(t *testing.T) {
	path, f := filepath.Join(t.TempDir(), "field.csv"), must(datasets.Load(fixture(t, "pinn.mat"), selection{}))
	if err := datasets.Save(path, f, selection{}); err != nil {
		t.Fatal(err)
	}
	if got, want := spell(field.Fields{must(datasets.Load(path, selection{}))}), spell(field.Fields{f}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	_, err := datasets.Load(path, selection{Frames: datasets.Index(0)})
	wantError(t, err, "read whole")
}

// Any strided selection, read in any order, has the values at those indices.
func TestStridedSelections(t *testing.T) {
	var data field.Fields
	for n := range 9 {
		data = append(data, must(field.FromFunc(field.Grid{field.Span("t", 0, 8, 9), field.Span("x", 0, 8, 9)}, func(p []float64) float64 {
			return 100*float64(n) + 10*p[0] + p[1]
		})))
	}
	for _, name := range []string{"a.npy", "a.h5"} {
		t.Run(name, func(t *testing.T) {
			if name == "a.h5" {
				needHDF5(t)
			}
			path, sel := filepath.Join(t.TempDir(), name), axes("x,sample,t")
			if err := datasets.SaveAll(path, data, sel); err != nil {
				t.Fatal(err)
			}
			rapid.Check(t, func(t *rapid.T) {
				for _, r := range []*datasets.Range{&sel.Samples, &sel.Frames, &sel.X} {
					r.Start, r.Step = rapid.IntRange(0, 8).Draw(t, "start"), rapid.IntRange(1, 10).Draw(t, "step")
					r.Stop = rapid.IntRange(r.Start+1, 9).Draw(t, "stop")
				}
				d := must(datasets.LoadAll(path, sel))
				if last := sel.Samples.Start + (d.Len()-1)*sel.Samples.Step; last >= sel.Samples.Stop || last+sel.Samples.Step < sel.Samples.Stop {
					t.Fatalf("there are %d samples", d.Len())
				}
				for _, i := range rapid.SliceOfN(rapid.IntRange(0, d.Len()-1), 1, 12).Draw(t, "order") {
					var want []float64
					for frame := sel.Frames.Start; frame < sel.Frames.Stop; frame += sel.Frames.Step {
						for x := sel.X.Start; x < sel.X.Stop; x += sel.X.Step {
							want = append(want, float64(100*(sel.Samples.Start+i*sel.Samples.Step)+10*frame+x))
						}
					}
					f := must(d.At(i))
					if !slices.Equal(f.Values, want) || f.Grid[1].Coords[0] != float64(sel.X.Start) {
						t.Fatalf("sample %d is %v on %v, want %v", i, f.Values, f.Grid, want)
					}
				}
			})
		})
	}
}

// An array of several blocks, in Fortran order, lands where it belongs.
func TestLargeArray(t *testing.T) {
	const frames, points = 1100, 1000
	stored := make([]float64, frames*points)
	for i := range stored {
		stored[i] = float64(i%frames*points + i/frames)
	}
	f := must(datasets.Load(writeFile(t, bytes.Replace(npyBytes([]int{frames, points}, stored...), []byte("False"), []byte("True "), 1)), selection{}))
	for i, v := range f.Values {
		if v != float64(i) {
			t.Fatalf("value %d is %g", i, v)
		}
	}
}

func TestKeyOfALargeDataset(t *testing.T) {
	header := npyBytes([]int{1 << 20, 4, 4})
	path := writeFile(t, header)
	if err := os.Truncate(path, int64(len(header))+8<<24); err != nil {
		t.Fatal(err)
	}
	key := func(sel selection) string { return must(datasets.LoadAll(path, sel)).(interface{ Key() string }).Key() }
	first, open := key(selection{}), must(datasets.LoadAll(path, selection{}))
	if again, part := key(selection{}), key(selection{Samples: datasets.Range{Start: 1}}); first == "" || again != first || part == first {
		t.Errorf("the keys are %q, again %q, and %q for a part", first, again, part)
	}
	if small := key(selection{Samples: datasets.Range{Stop: 10}}); small != "" {
		t.Errorf("a small data set has the key %q, want its contents hashed", small)
	}
	if err := os.Chtimes(path, time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	if key(selection{}) == first {
		t.Error("the key outlived a change to the file")
	}
	_, err := open.At(5)
	wantError(t, err, "changed since it was opened")
}

func TestConcurrentReads(t *testing.T) {
	path := fixture(t, "pdebench-groups.h5")
	shared := must(datasets.LoadAll(path, selection{}))
	want := spell(shared)
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			if spell(shared) != want || spell(must(datasets.LoadAll(path, selection{}))) != want {
				t.Error("a reader got other values")
			}
		})
	}
	readers.Wait()
}

func TestSaveLikeInHDF5(t *testing.T) {
	source, path := fixture(t, "packed4.nc"), filepath.Join(t.TempDir(), "out.nc")
	f := must(datasets.Load(source, selection{}))
	if err := datasets.SaveLike(path, f, source, selection{}); err != nil {
		t.Fatal(err)
	}
	if got, want := spell(field.Fields{must(datasets.Load(path, selection{}))}), spell(field.Fields{f}); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	first := must(datasets.Summarize(path, selection{Variable: "lat", Axes: []string{"y"}, Y: datasets.Index(0)}))
	if shape := must(datasets.Summarize(path, selection{})).Shape; !slices.Equal(shape, []int{3, 1, 5, 4}) || first.Mean != 8 {
		t.Errorf("the copy has shape %v and begins at latitude %g, want the source's", shape, first.Mean)
	}
}
