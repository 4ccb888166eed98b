package nn

import (
	"slices"
	"strings"
	"testing"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/goursat-lab/goursat/internal/backend"
)

func TestFingerprintSeesEveryEdit(t *testing.T) {
	type variant struct {
		activation  func(*Node) *Node
		gain, scale float64
		far         float32 // The last of many constants.
		axis        int
	}
	fingerprint := func(v variant) string {
		code, err := Fingerprint(func(s Scope, in []*Node) []*Node {
			h := MulScalar(v.activation(s.Dense("layer", in[0], 100, v.gain)), v.scale)
			return []*Node{ReduceSum(Add(h, Const(h.Graph(), [][]float32{append(make([]float32, 99), v.far)})), v.axis)}
		}, Floats(100, 3))
		if err != nil {
			t.Fatal(err)
		}
		return code
	}
	base := fingerprint(variant{Tanh, 1, 2, 0, 0})
	if again := fingerprint(variant{Tanh, 1, 2, 0, 0}); again != base {
		t.Errorf("one graph gave %s, then %s", base, again)
	}
	for i, v := range []variant{{Sin, 1, 2, 0, 0}, {Tanh, 0.5, 2, 0, 0}, {Tanh, 1, 2.000001, 0, 0}, {Tanh, 1, 2, 1, 0}, {Tanh, 1, 2, 0, 1}} {
		if fingerprint(v) == base {
			t.Errorf("edit %d kept the fingerprint", i)
		}
	}
	for choice, same := range map[string]bool{"compute:parallelism=1": true, "compute:bfloat16": false, "compute:parallelism=1,bfloat16": false} {
		t.Setenv("GOMLX_BACKEND", choice)
		if got := fingerprint(variant{Tanh, 1, 2, 0, 0}); (got == base) != same {
			t.Errorf("%s gave %s, and the default %s", choice, got, base)
		}
	}
}

func TestReluAndItsGradient(t *testing.T) {
	b, err := backend.Default()
	if err != nil {
		t.Fatal(err)
	}
	p, err := Build(b, func(_ Scope, in []*Node) []*Node {
		y := Relu(in[0])
		return append(Gradient(ReduceAllSum(y), in[0]), y)
	}, Floats(3))
	if err != nil {
		t.Fatal(err)
	}
	out, err := p.Run(NewState(nil), tensors.FromValue([]float32{-2, 0, 3}))
	if err != nil || !slices.Equal(out[0], []float32{0, 0, 1}) || !slices.Equal(out[1], []float32{0, 0, 3}) {
		t.Errorf("got %v, %v", out, err)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for want, f := range map[string]Func{
		"a name of its own":  func(s Scope, in []*Node) []*Node { return []*Node{s.Dense("a", s.Dense("a", in[0], 5, 1), 2, 1)} },
		"sizes of 1 or more": func(s Scope, in []*Node) []*Node { return []*Node{s.Dense("a", in[0], 0, 1)} },
		"[rows, features]":   func(s Scope, in []*Node) []*Node { return []*Node{s.Dense("a", Reshape(in[0], -1), 2, 1)} },
		"not an error":       func(Scope, []*Node) []*Node { panic("not an error") },
	} {
		if _, err := Fingerprint(f, Floats(2, 3)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
