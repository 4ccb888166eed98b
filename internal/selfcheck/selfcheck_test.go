package selfcheck

import (
	"testing"

	"github.com/gomlx/gomlx/backends"

	"github.com/goursat-lab/goursat/internal/backend"
)

// faulty is a backend that computes erf when asked for tanh.
type faulty struct{ backends.Backend }

type faultyBuilder struct {
	backends.Builder
}

type faultyFunction struct{ backends.Function }

func (b faulty) Builder(name string) backends.Builder { return faultyBuilder{b.Backend.Builder(name)} }

func (b faultyBuilder) Main() backends.Function { return faultyFunction{b.Builder.Main()} }

func (f faultyFunction) Tanh(x backends.Value) (backends.Value, error) { return f.Function.Erf(x) }

func (f faultyFunction) Erf(x backends.Value) (backends.Value, error) { return f.Cos(x) }

func TestTellsAFaultyBackendFromASoundOne(t *testing.T) {
	sound, err := backend.Default()
	if err != nil {
		t.Fatal(err)
	}
	for b, agrees := range map[backends.Backend]bool{sound: true, faulty{sound}: false} {
		results, err := Run(backend.With(t.Context(), b))
		if err != nil || len(results) == 0 {
			t.Fatalf("got %v, %v", results, err)
		}
		for _, r := range results {
			t.Logf("%T: %+v", b, r)
			if r.Err != nil || r.Passed() != agrees {
				t.Errorf("%s: got the error %v and passed = %t, want none and %t", r.Name, r.Err, r.Passed(), agrees)
			}
		}
	}
}
