package field

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var nan, inf = math.NaN(), math.Inf(1)

// must is for calls whose input is good; a panic fails the test.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func same(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return x == y || math.IsNaN(x) && math.IsNaN(y) })
}

// line returns a field on x = 0, 1, 2...
func line(values ...float64) *Field {
	return &Field{Grid: Grid{Span("x", 0, float64(len(values)-1), len(values))}, Values: values}
}

// grids draws uneven grids of one to three axes.
var grids = rapid.Custom(func(t *rapid.T) Grid {
	g := make(Grid, rapid.IntRange(1, 3).Draw(t, "axes"))
	for k := range g {
		g[k].Coords = rapid.SliceOfNDistinct(rapid.Float64Range(-1e3, 1e3), 1, 5, rapid.ID).Draw(t, "coords")
		slices.Sort(g[k].Coords)
	}
	return g
})

func TestSpanHitsBothEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first, width := rapid.Float64Range(-1e3, 1e3).Draw(t, "first"), rapid.Float64Range(1e-3, 1e3).Draw(t, "width")
		a := Span("x", first, first+width, rapid.IntRange(2, 500).Draw(t, "n"))
		if lo, hi := a.Bounds(); lo != first || hi != first+width {
			t.Fatalf("the bounds are %g and %g", lo, hi)
		}
		for i, x := range a.Coords[1:] {
			if step := x - a.Coords[i]; !(math.Abs(step-width/float64(len(a.Coords)-1)) < 1e-11) {
				t.Fatalf("step %d is %g", i, step)
			}
		}
	})
}

func TestLastAxisIsFastest(t *testing.T) {
	g := Grid{Span("t", 1, 2, 2), {Name: "x", Coords: []float64{1, 2, 5}}}
	f := must(FromFunc(g, func(p []float64) float64 { return 10*p[0] + p[1] }))
	if want := []float64{11, 12, 15, 21, 22, 25}; !same(f.Values, want) || !same(g.Point(4), []float64{2, 2}) {
		t.Errorf("got values %v and point 4 at %v, want %v and [2 2]", f.Values, g.Point(4), want)
	}
}

type keyedFields struct{ Fields }

func (keyedFields) Key() string { return "k" }

func TestSplit(t *testing.T) {
	fields := Fields{line(0), line(1), line(2), line(3)}
	for _, tc := range []struct {
		whole Dataset
		key   string
	}{{fields, ""}, {keyedFields{fields}, "k[1:4][2:3]"}} {
		head, rest, err := Split(tc.whole, 1)
		if err != nil {
			t.Fatal(err)
		}
		middle, tail, err := Split(rest, 2)
		if err != nil {
			t.Fatal(err)
		}
		if head.Len() != 1 || must(middle.At(1)) != fields[2] || must(tail.At(0)) != fields[3] || errorOf(middle.At(2)) == nil {
			t.Errorf("the parts are %v, %v and %v", head, middle, tail)
		}
		if key := tail.(interface{ Key() string }).Key(); key != tc.key {
			t.Errorf("the key is %q, want %q", key, tc.key)
		}
	}
}

func TestReconstructionAgreesOnGridsAndPoints(t *testing.T) {
	r := NewReconstruction(2, []Channel{{Name: "sum"}, {Name: "product"}}, func(points []float64) (values []float64, _ error) {
		for p := range slices.Chunk(points, 2) {
			values = append(values, p[0]+p[1], p[0]*p[1])
		}
		return values, nil
	})
	want := []float64{4, 3, 5, 4, 5, 6, 6, 8}
	onGrid := must(r.On(Grid{Span("t", 1, 2, 2), Span("x", 3, 4, 2)}))
	atPoints := must(r.At([]float64{1, 3}, []float64{1, 4}, []float64{2, 3}, []float64{2, 4}))
	if !same(onGrid.Values, want) || !same(atPoints, want) || onGrid.Channels[1].Name != "product" {
		t.Errorf("got %v on the grid and %v at its points, want %v", onGrid, atPoints, want)
	}
}

type fixedMask []int

func (m fixedMask) Pick(Grid) ([]int, error) { return m, nil }

func TestBadInputNamesItsCause(t *testing.T) {
	f, huge := line(1, 2), Span("x", 0, 1, 1<<16)
	two := &Field{Grid: f.Grid, Channels: make([]Channel, 2), Values: make([]float64, 4)}
	one := func(p Reading) Readings { return Readings{Grid: f.Grid, Points: []Reading{p}} }
	giving := func(values ...float64) *Reconstruction {
		return NewReconstruction(1, nil, func([]float64) ([]float64, error) { return values, nil })
	}
	split := func(d Dataset, n int) error { _, _, err := Split(d, n); return err }
	for _, tc := range []struct {
		err  error
		want string
	}{
		{Grid{}.Validate(), "no axes"},
		{Grid{Span("t", 0, 1, -1)}.Validate(), "axis t has no coordinates"},
		{Grid{Span("t", 1, 0, 2)}.Validate(), "goes from 1 to 0"},
		{Grid{{Coords: []float64{0, nan}}}.Validate(), "coordinate 1 of axis 0 is NaN"},
		{Grid{huge, huge, huge, huge}.Validate(), "over the limit"},
		{errorOf(NewReconstruction(2, make([]Channel, 1<<14), giving().eval).On(Grid{huge, Span("y", 0, 1, 1<<14)})), "of this machine's memory); use a coarser grid"},
		{(*Field)(nil).Validate(), "is nil"},
		{(&Field{Grid: f.Grid}).Validate(), "0 values, want 2"},
		{line(0, inf).Validate(), "at [1] is infinite"},
		{errorOf(FromFunc(f.Grid, nil)), "function is nil"},
		{errorOf(one(Reading{At: []float64{0, 0}}).Clean()), "2 coordinate(s), want 1"},
		{errorOf(one(Reading{At: []float64{inf}}).Clean()), "finite coordinates"},
		{errorOf(one(Reading{At: []float64{0}, Channel: 1}).Clean()), "channel 1"},
		{errorOf(one(Reading{At: []float64{0}, Value: -inf}).Clean()), "is infinite"},
		{errorOf(Sample(f, nil)), "mask is nil"},
		{errorOf(Sample(f, Random{Rate: 5})), "Rate is 5"},
		{errorOf(Sample(f, Random{Rate: nan})), "Rate is NaN"},
		{errorOf(Sample(f, Regular{})), "Stride is 0"},
		{errorOf(Sample(f, fixedMask{2})), "picked point 2"},
		{errorOf(Score(f, line(1, 2, 3))), "shapes [2] and [3]"},
		{errorOf(Score(f, &Field{Grid: Grid{Span("x", 0, 2, 2)}, Values: f.Values})), "coordinate 1 of axis x"},
		{errorOf(Score(f, two)), "1 channel(s) and the truth 2"},
		{errorOf(Score(line(1, nan), f)), "estimate is NaN at [1]"},
		{errorOf(Score(f, line(nan, nan))), "nothing to score"},
		{errorOf(two.Without(must(f.Readings()))), "1 channel(s) and the field 2"},
		{errorOf(giving(1).On(Grid{f.Grid[0], f.Grid[0]})), "2 axes, want 1"},
		{errorOf(giving(1).On(f.Grid)), "1 values for 2 point(s)"},
		{errorOf(giving(1, 2).At([]float64{0})), "2 values for 1 point(s)"},
		{errorOf(giving(inf).At([]float64{3})), "at [3] is infinite"},
		{errorOf(giving(1).At([]float64{nan})), "finite coordinates"},
		{errorOf((*Reconstruction)(nil).On(f.Grid)), "reconstruction is empty"},
		{errorOf(new(Reconstruction).At([]float64{0})), "reconstruction is empty"},
		{errorOf(Fields{f}.At(1)), "no field 1"},
		{split(Fields{f}, 2), "want 0 to 1"},
		{split(nil, 0), "is nil"},
	} {
		if !strings.Contains(fmt.Sprint(tc.err), tc.want) {
			t.Errorf("got error %v, want %q", tc.err, tc.want)
		}
	}
	for i, err := range []error{
		errorOf(Readings{}.Clean()),
		errorOf(one(Reading{At: []float64{0}, Value: nan}).Clean()),
		errorOf(line(nan).Readings()),
		errorOf(Sample(f, Random{Rate: 0.01})),
	} {
		if !errors.Is(err, ErrNoReadings) {
			t.Errorf("case %d gave error %v, want ErrNoReadings", i, err)
		}
	}
}
