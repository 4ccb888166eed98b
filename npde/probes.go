package npde

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/pod"
	"github.com/goursat-lab/goursat/internal/prior"
	"github.com/goursat-lab/goursat/internal/skyline"
	"github.com/goursat-lab/goursat/internal/train"
	"github.com/goursat-lab/goursat/shooting"
)

// A graph's fingerprint misses the plain Go around it. These probes run that code on tiny inputs, so
// that editing it changes the keys of the runs that it computes.

// trainingProbe covers standardising, features, batches and the prior.
var trainingProbe = sync.OnceValues(func() (string, error) {
	var data field.Fields
	for i := range 6 {
		f, err := field.FromFunc(field.Grid{field.Span("t", 0, 1, 6), field.Span("x", 0, 1, 5)}, func(p []float64) float64 {
			return math.Sin(float64(i+1)*p[1] - p[0]*p[0] + float64(i))
		})
		if err != nil {
			return "", err
		}
		f.Values[i] = math.NaN()
		data = append(data, f)
	}
	t, err := newTrainer(data, Config{
		Latent: 2, Dynamics: MLP{1, 1}, Decoder: MLP{1, 1}, Cells: 2, Solver: Euler, Order: SpaceFirst,
		Shooting: shooting.Config{Window: 3, Overlap: 1}, CodeNoise: 1,
		Steps: 1, LearningRate: 1, Optimizer: Adam, Share: 0.5, Batch: 2,
	}, nil)
	if err != nil {
		return "", err
	}
	ctx := context.Background()
	s, err := loadSamples(ctx, t.network, t.data, nil)
	if err != nil {
		return "", err
	}
	start, features, err := s.start(ctx, nil)
	if err != nil {
		return "", err
	}
	batch, err := t.feed(s, start, features).Batch(0, rand.New(rand.NewPCG(0, 0)))
	if err != nil {
		return "", err
	}
	basis, err := pod.Learn(ctx, t.grid, nil, s.units, s.values, 2)
	if err != nil {
		return "", err
	}
	learning, err := prior.Probe()
	return train.HashRounded(slices.Concat(basis.Deviations(), learning)) + train.HashTensors(batch), err
})

// searchProbe covers the search for codes, and the prior that it works under.
var searchProbe = sync.OnceValues(func() (string, error) {
	s := search{
		prior: prior.NewGaussian([]float64{0.1, 0.2}, skyline.Matrix{{1.25}, {-0.5, 1}}), floor: 1e-3, channels: 1,
		observations: observations{
			sites: []site{{window: 0, share: 1}, {window: 1, share: 0.5}}, values: []float32{0.9, -0.4}, noise: []float64{0, 1e-3}, channel: []int{0, 0},
		},
	}
	s.compare = func(codes []float64, o observations) (comparison, error) {
		r := []float64{math.Sin(3*codes[0]) - float64(o.values[0]), math.Sin(3*codes[1]) - float64(o.values[1])}
		return comparison{residual: r, loss: floats.MulTo(make([]float64, 2), r, r), slope: floats.ScaleTo(make([]float64, 2), 2, r)}, nil
	}
	s.jacobian = func(codes []float64, _ comparison) (*mat.Dense, error) {
		return mat.NewDense(2, 1, []float64{3 * math.Cos(3*codes[0]), 3 * math.Cos(3*codes[1])}), nil
	}
	f, err := s.run(context.Background(), s.prior.Start, nil)
	if err != nil {
		return "", err
	}
	choosing, err := prior.Probe()
	return train.HashRounded(slices.Concat(f.codes, f.misfit, choosing)), err
})
