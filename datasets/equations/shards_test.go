package equations

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/goursat-lab/goursat/internal/store"
)

// counted is a cheap stored equation that counts the samples it solves.
type counted struct {
	solved *atomic.Int64
	hook   func(solved int64)
}

func (counted) Validate() error     { return nil }
func (counted) miniature() Equation { return DefaultAdvection().miniature() }

func (c counted) recipe() recipe {
	r := DefaultAdvection().miniature().recipe()
	draw := r.draw
	r.onDemand = false
	r.draw = func(rng *rand.Rand) (coefficients, solveFunc) {
		drawn, solve := draw(rng)
		return drawn, func(ctx context.Context, u []float32) error {
			if solved := c.solved.Add(1); c.hook != nil {
				c.hook(solved)
			}
			return solve(ctx, u)
		}
	}
	return r
}

// wantIntact reads d in random order from two goroutines, and compares it with the closed form.
func wantIntact(t *testing.T, d *Dataset) {
	t.Helper()
	var readers sync.WaitGroup
	for k := range uint64(2) {
		readers.Go(func() {
			for _, i := range source(k, 0).Perm(d.Len()) {
				got, err := d.At(i)
				if want := sample(t, counted{}.miniature(), 1, i); err != nil || !slices.Equal(got.Values, want.Values) {
					t.Errorf("sample %d is wrong (%v)", i, err)
					return
				}
			}
		})
	}
	readers.Wait()
}

func TestEverySampleIsSolvedOnce(t *testing.T) {
	ctx, eq := privateStore(t), counted{solved: new(atomic.Int64)}
	most := 0
	for _, n := range []int{3, 70, 2, 66, 200, 64, 201} {
		wantIntact(t, generate(ctx, t, eq, n, 1))
		if most = max(most, n); eq.solved.Load() != int64(most) {
			t.Fatalf("after asking for %d, %d samples have been solved, want %d", n, eq.solved.Load(), most)
		}
	}
	wantIntact(t, generate(store.WithForce(ctx), t, eq, 70, 1))
	if again := eq.solved.Load() - int64(most); again != 70 {
		t.Errorf("forcing solved %d samples, want 70", again)
	}
}

func TestInterruptedGenerationResumes(t *testing.T) {
	ctx := privateStore(t)
	stopping, cancel := context.WithCancel(ctx)
	defer cancel()
	const n = 20 * shardSamples
	stop := counted{new(atomic.Int64), func(solved int64) {
		if solved == n/2 {
			cancel()
		}
	}}
	if _, err := Generate(stopping, stop, n, 1); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want context.Canceled", err)
	}
	eq := counted{solved: new(atomic.Int64)}
	wantIntact(t, generate(ctx, t, eq, n, 1))
	if solved := eq.solved.Load(); solved < n/2 || solved > 3*n/4 {
		t.Errorf("the second call solved %d of %d samples, want a little over half", solved, n)
	}
}

func TestLostShardsAreSolvedAgain(t *testing.T) {
	ctx, eq := privateStore(t), counted{solved: new(atomic.Int64)}
	open := generate(ctx, t, eq, 2*shardSamples, 1)
	files := must(filepath.Glob(filepath.Join(must(store.Dir(ctx)), "*", "*.safetensors")))
	damaged := must(os.ReadFile(files[0]))
	damaged[len(damaged)-1] ^= 1
	if err := os.WriteFile(files[0], damaged, 0o666); err != nil {
		t.Fatal(err)
	}
	wantIntact(t, generate(ctx, t, eq, 2*shardSamples, 1))
	if err := os.RemoveAll(filepath.Dir(files[1])); err != nil {
		t.Fatal(err)
	}
	wantIntact(t, open)
	if solved := eq.solved.Load(); solved != 4*shardSamples {
		t.Errorf("%d samples were solved, want each of %d twice", solved, 2*shardSamples)
	}
}
