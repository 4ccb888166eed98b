package npde

import (
	"context"
	"errors"
	"fmt"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/backend"
	"github.com/goursat-lab/goursat/training"
)

// Descent is the paper's way to reconstruct with a trained model: Adam on the codes, from zero, under
// the two penalties and with no learned prior. It is there to compare with. Start from [Model.Descent].
type Descent struct {
	Model                   *Model
	Steps                   int
	LearningRate            float64
	Continuity, CodePenalty float64 // As in [Config].
}

// Descent returns the paper's 1,000 steps at 0.01, under the penalties that m was trained with.
func (m *Model) Descent() Descent {
	c := m.state.Config
	return Descent{Model: m, Steps: 1000, LearningRate: 0.01, Continuity: c.Shooting.Continuity, CodePenalty: c.CodePenalty}
}

// Reconstruct fits the codes to the readings. The result is kept in the run store.
func (d Descent) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	if d.Model == nil {
		return nil, errors.New("npde: the Descent has no Model; start from model.Descent()")
	}
	r, n, err := d.Model.accept(r)
	if err != nil {
		return nil, err
	}
	n.Steps, n.LearningRate, n.Shooting.Continuity, n.CodePenalty = d.Steps, d.LearningRate, d.Continuity, d.CodePenalty
	n.Optimizer, n.WeightDecay, n.Share, n.CodeNoise = training.Adam, 0, 1, 0
	if err := n.Validate(); err != nil {
		return nil, err
	}
	p, err := newSparseProblem(n, d.Model.state.Units, r)
	if err != nil {
		return nil, err
	}
	if ctx, err = backend.WithLight(ctx); err != nil {
		return nil, err
	}
	fit, err := p.fit(ctx, r, d.Model)
	if err != nil {
		return nil, fmt.Errorf("npde: fitting %d readings: %w", len(r.Points), err)
	}
	return fit, nil
}

// Traits declares that the model is trained.
func (Descent) Traits() field.Traits { return field.Traits{Trained: true} }
