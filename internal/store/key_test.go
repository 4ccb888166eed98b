package store

import (
	"math"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

func wantDistinct(t *testing.T, keys ...string) {
	t.Helper()
	seen := map[string]int{}
	for i, key := range keys {
		if j, ok := seen[key]; ok {
			t.Errorf("cases %d and %d have the same key", j, i)
		}
		seen[key] = i
	}
}

func TestKeyDependsOnAllButTheBackend(t *testing.T) {
	key := func(change func(*Spec)) string {
		spec := testSpec
		change(&spec)
		key, err := spec.Key()
		check(t, err)
		return key
	}
	base := key(func(*Spec) {})
	if key(func(s *Spec) { s.Backend = "cuda" }) != base {
		t.Error("the backend changed the key")
	}
	wantDistinct(t, base,
		key(func(s *Spec) { s.Kind = "other" }),
		key(func(s *Spec) { s.Version++ }),
		key(func(s *Spec) { s.Config = struct{ Seed int }{8} }),
		key(func(s *Spec) { s.Code = "edited" }),
		key(func(s *Spec) { s.Inputs = nil }),
		key(func(s *Spec) { s.Inputs = []string{"da", "ta"} }),
		key(func(s *Spec) { s.Inputs = []string{"ta", "da"} }))
}

func TestBadSpecs(t *testing.T) {
	for _, spec := range []Spec{{}, {Kind: "a/b"}, {Kind: "a", Config: math.NaN()}, {Kind: "a", Config: func() {}}} {
		if _, err := spec.Key(); err == nil {
			t.Errorf("%+v has a key, want an error", spec)
		}
	}
}

func TestHashValues(t *testing.T) {
	long, edited := make([]float64, 2000), make([]float64, 2000)
	edited[3] = math.SmallestNonzeroFloat64
	wantDistinct(t, HashValues(), HashValues(nil), HashValues([]float64{1, 2}), HashValues([]float64{2, 1}),
		HashValues([]float64{1}, []float64{2}), HashValues(long), HashValues(edited))
	if HashValues([]float64{math.NaN()}) != HashValues([]float64{math.Copysign(math.NaN(), -1)}) {
		t.Error("two kinds of NaN have different keys")
	}
}

type keyed struct {
	field.Fields
	key string
}

func (k keyed) Key() string { return k.key }

func TestKeysOfData(t *testing.T) {
	var ofDatasets []string
	for _, change := range []func(*field.Field){
		func(*field.Field) {},
		func(f *field.Field) { f.Values[1] = math.NaN() },
		func(f *field.Field) { f.Values[1] += 1e-12 },
		func(f *field.Field) { f.Grid[0].Coords[1] = 2 },
		func(f *field.Field) { f.Grid[0].Unit = "s" },
		func(f *field.Field) { f.Channels = []field.Channel{{Name: "u"}} },
		func(f *field.Field) { f.Label.Boundary = field.Periodic },
		func(f *field.Field) { f.Label.Coefficients = []field.Coefficient{{Name: "alpha", Value: 1}} },
	} {
		f := &field.Field{Grid: field.Grid{field.Span("t", 0, 1, 2)}, Values: []float64{1, 2}}
		change(f)
		key, err := DatasetKey(field.Fields{f})
		check(t, err)
		if again, _ := DatasetKey(keyed{field.Fields{f}, ""}); again != key {
			t.Errorf("an empty Key gave %q, want the hash %q", again, key)
		}
		ofDatasets = append(ofDatasets, key)
	}
	wantDistinct(t, ofDatasets...)

	if key, err := DatasetKey(keyed{field.Fields{nil}, "own"}); key != "own" || err != nil {
		t.Errorf("got %q (error %v), want the data set's own key", key, err)
	}
	for _, bad := range []field.Dataset{nil, field.Fields{nil}} {
		if _, err := DatasetKey(bad); err == nil {
			t.Errorf("%v has a key, want an error", bad)
		}
	}
}
