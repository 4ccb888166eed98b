package npde

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/field"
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
	})
	if err != nil {
		return "", err
	}
	s, features, err := t.load(context.Background())
	if err != nil {
		return "", err
	}
	feed := t.feed(s, features)
	codes, err := t.trainedCodes(feed.Start, features)
	if err != nil {
		return "", err
	}
	batch, err := feed.Batch(0, rand.New(rand.NewPCG(0, 0)))
	if err != nil {
		return "", err
	}
	p, err := learnPrior(codes, t.Latent)
	return train.HashRounded(append(p.mean, p.whiten...)) + train.HashTensors(batch), err
})

// searchProbe covers the search for codes.
var searchProbe = sync.OnceValues(func() (string, error) {
	observed := []float64{0.9, -0.4}
	s := search{
		prior: prior{windows: 2, latent: 1, lag: 1, mean: []float64{0.1, 0.2}, whiten: []float64{0, 1, -0.5, 1}},
		sites: []site{{window: 0, share: 1}, {window: 1, share: 0.5}}, floor: 1e-3,
	}
	s.compare = func(codes []float64) (comparison, error) {
		r := []float64{math.Sin(3*codes[0]) - observed[0], math.Sin(3*codes[1]) - observed[1]}
		return comparison{r, floats.MulTo(make([]float64, 2), r, r), floats.ScaleTo(make([]float64, 2), 2, r), func() (*mat.Dense, error) {
			return mat.NewDense(2, 1, []float64{3 * math.Cos(3*codes[0]), 3 * math.Cos(3*codes[1])}), nil
		}}, nil
	}
	f, err := s.run(context.Background())
	return train.HashRounded(append(f.codes, f.misfit...)), err
})
