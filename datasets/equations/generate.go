package equations

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/memory"
	"github.com/goursat-lab/goursat/internal/progress"
	"github.com/goursat-lab/goursat/internal/store"
)

// An Equation is a PDE together with a grid and a distribution of initial conditions. Only the
// types of this package implement it.
type Equation interface {
	// Validate reports every setting that is out of range.
	Validate() error

	recipe() recipe
	// miniature returns the same equation on a tiny grid, whose output fingerprints the code.
	miniature() Equation
}

// A recipe is what Generate needs of a valid equation.
type recipe struct {
	name     string
	grid     field.Grid
	onDemand bool // Solving costs too little to be worth storing.
	// solve draws one sample into u, which has the grid's shape. It is called concurrently.
	solve func(rng *rand.Rand, u []float32)
}

const (
	maxSamples         = 1_000_000
	fingerprintSamples = 32 // Enough to meet the rarer kinds of initial condition.
)

// Generate returns n solutions of an equation, for n up to a million.
func Generate(ctx context.Context, eq Equation, n int, seed uint64) (*Dataset, error) {
	if eq == nil {
		return nil, errors.New("equations: the equation is nil; pass one such as DefaultPDEBenchBurgers()")
	}
	if err := eq.Validate(); err != nil {
		return nil, err
	}
	if n < 1 || n > maxSamples {
		return nil, fmt.Errorf("equations: the number of samples is %d, want 1 to %d", n, maxSamples)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	d := &Dataset{recipe: eq.recipe(), n: n, seed: seed}
	spec := store.Spec{
		Kind:    d.recipe.name,
		Version: 1,
		Config: struct {
			Equation Equation
			Samples  int
			Seed     uint64
		}{eq, n, seed},
		Code: fingerprint(eq.miniature().recipe()),
	}
	key, err := spec.Key()
	if err != nil {
		return nil, err
	}
	d.key = spec.Kind + "-" + key
	if d.recipe.onDemand {
		return d, nil
	}

	shape := append([]int{n}, d.recipe.grid.Shape()...)
	if err := memory.Check(4 * float64(n) * float64(d.recipe.grid.Len())); err != nil {
		return nil, fmt.Errorf("equations: cannot hold a data set of shape %v: %w; ask for fewer samples or a coarser grid", shape, err)
	}
	result, err := store.Do(ctx, spec, func(*store.Run) (store.Artifact, error) {
		u, err := d.recipe.solveAll(ctx, n, seed)
		return store.Artifact{Tensors: map[string]store.Tensor{"u": {Shape: shape, Data: u}}}, err
	})
	if err != nil {
		return nil, err
	}
	d.values = result.Tensors["u"].Data
	return d, nil
}

// source returns the random numbers of sample i.
func source(seed uint64, i int) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(i))
	return rand.New(rand.NewChaCha8(key))
}

func (r recipe) sample(seed uint64, i int) []float32 {
	u := make([]float32, r.grid.Len())
	r.solve(source(seed, i), u)
	return u
}

// solveAll returns n samples, one after the other.
func (r recipe) solveAll(ctx context.Context, n int, seed uint64) ([]float32, error) {
	meter := progress.Start(ctx, "generating "+r.name, 0, n)
	defer meter.Finish()
	var (
		size  = r.grid.Len()
		u     = make([]float32, n*size)
		group errgroup.Group
		mu    sync.Mutex // Guards meter and done.
		done  int
	)
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < n; i += workers {
				if err := ctx.Err(); err != nil {
					return err
				}
				r.solve(source(seed, i), u[i*size:(i+1)*size])
				mu.Lock()
				done++
				meter.Step(done, nil)
				mu.Unlock()
			}
			return nil
		})
	}
	return u, group.Wait()
}

func fingerprint(r recipe) string {
	var parts [][]float64
	for _, axis := range r.grid {
		parts = append(parts, axis.Coords)
	}
	for i := range fingerprintSamples {
		parts = append(parts, widen(r.sample(0, i)))
	}
	return store.HashValues(parts...)
}
