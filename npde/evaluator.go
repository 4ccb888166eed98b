package npde

import (
	"fmt"
	"math"
	"slices"
	"sync"

	. "github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/shapes"
	"github.com/gomlx/gomlx/pkg/core/tensors"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
	"github.com/goursat-lab/goursat/internal/units"
)

// chunk is how many points the decoder takes at a time, so that one compiled program serves any number.
const chunk = 1024

// An evaluator runs a network with trained weights. It is safe for concurrent use.
type evaluator struct {
	network
	units []units.Units
	state *nn.State

	mu       sync.Mutex
	programs map[string]*nn.Program
}

func newEvaluator(n network, u []units.Units, weights map[string]store.Tensor) *evaluator {
	return &evaluator{network: n, units: u, state: nn.NewState(weights), programs: map[string]*nn.Program{}}
}

// run runs f, building it the first time that it meets this name with these shapes.
func (e *evaluator) run(name string, f nn.Func, inputs ...*tensors.Tensor) ([][]float32, error) {
	p, err := e.program(name, f, inputs)
	if err != nil {
		return nil, err
	}
	return p.Run(e.state, inputs...)
}

func (e *evaluator) program(name string, f nn.Func, inputs []*tensors.Tensor) (*nn.Program, error) {
	in := make([]shapes.Shape, len(inputs))
	for i, t := range inputs {
		in[i] = t.Shape()
	}
	name += fmt.Sprint(in)
	e.mu.Lock()
	defer e.mu.Unlock()
	if p := e.programs[name]; p != nil {
		return p, nil
	}
	b, err := backend.Light()
	if err != nil {
		return nil, err
	}
	e.programs[name], err = nn.Build(b, f, in...)
	return e.programs[name], err
}

// states is h on the lattice, [nodes, frames, batch, Latent], for one or more trajectories.
type states struct {
	lattice
	h             []float32
	batch, latent int
}

// states solves for codes [batch, Latent].
func (e *evaluator) states(codes []float32) (states, error) {
	batch := len(codes) / e.Latent
	out, err := e.run("solve", func(s nn.Scope, in []*Node) []*Node { return []*Node{e.solve(s, in[0])} },
		tensors.FromFlatDataAndDimensions(codes, batch, e.Latent))
	if err != nil {
		return states{}, err
	}
	return states{e.lattice, out[0], batch, e.Latent}, nil
}

// at returns h [len(sites), Latent] in one of the trajectories.
func (s states) at(sites []site, trajectory int) []float32 {
	h, blas := make([]float32, len(sites)*s.latent), blas32.Implementation()
	for i, site := range sites {
		rows, weights := s.corners(site, s.batch)
		for k, row := range rows {
			blas.Saxpy(s.latent, weights[k], s.h[(row+trajectory*s.windows)*s.latent:], 1, h[i*s.latent:], 1)
		}
	}
	return h
}

// padded returns values [rows, columns] as a tensor [chunk, columns], repeating the last row.
func padded(values []float32, columns int) *tensors.Tensor {
	last := values[len(values)-columns:]
	return tensors.FromFlatDataAndDimensions(slices.Concat(values, slices.Repeat(last, chunk-len(values)/columns)), chunk, columns)
}

// values returns the field [n, channels] at points [n, 2], in the user's units.
func (e *evaluator) values(s states, points []float64) ([]float64, error) {
	values := make([]float64, len(points)/2*e.channels)
	decode := func(s nn.Scope, in []*Node) []*Node { return []*Node{e.decode(s, in[0], inPlace)} }
	var sites []site
	for first := 0; first < len(points)/2; first += 16 * chunk { // Sites take more memory than values.
		sites = sites[:0]
		for i := first; i < min(first+16*chunk, len(points)/2); i++ {
			if err := e.check(points[2*i:][:2]); err != nil {
				return nil, err
			}
			sites = e.appendSites(sites, i, points[2*i:])
		}
		for part := range slices.Chunk(sites, chunk) {
			out, err := e.run("decode", decode, padded(s.at(part, 0), e.Latent))
			if err != nil {
				return nil, err
			}
			for i, site := range part {
				for c, u := range e.units {
					values[site.point*e.channels+c] += site.blend * u.Restore(out[0][i*e.channels+c])
				}
			}
		}
	}
	if i := slices.IndexFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
		return nil, fmt.Errorf("the network gives %g at %v; check any custom network for a root, logarithm or division at zero", values[i], points[i/e.channels*2:][:2])
	}
	return values, nil
}

// reconstruction returns the continuous field that one trajectory's codes stand for.
func (e *evaluator) reconstruction(codes []float32, channels []field.Channel) (*field.Reconstruction, error) {
	s, err := e.states(codes)
	if err != nil {
		return nil, err
	}
	return field.NewReconstruction(2, channels, func(points []float64) ([]float64, error) {
		values, err := e.values(s, points)
		if err != nil {
			return nil, fmt.Errorf("npde: %w", err)
		}
		return values, nil
	}), nil
}
