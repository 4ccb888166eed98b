package npde

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	. "github.com/gomlx/gomlx/pkg/core/graph"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
)

// Reconstruct finds the most probable field given readings anywhere in the model's domain. The
// weights stay fixed, and only the windows' codes are fitted. The result is kept in the run store.
func (m *Model) Reconstruct(ctx context.Context, r field.Readings) (*field.Reconstruction, error) {
	r, err := r.Clean()
	if err != nil {
		return nil, err
	}
	o, err := m.eval.observe(r, m.eval.units)
	if err != nil {
		return nil, fmt.Errorf("npde: %w", err)
	}
	if err := m.checkLabels(r); err != nil {
		return nil, err
	}
	fit, err := m.reconstruct(ctx, r, o)
	if err != nil {
		return nil, fmt.Errorf("npde: reconstructing from %d readings: %w", len(r.Points), err)
	}
	return fit, nil
}

// checkLabels refuses readings whose units, or order of channels or axes, contradict the training data's.
func (m *Model) checkLabels(r field.Readings) error {
	ofAxes := func(g field.Grid) (labels []field.Channel) {
		for _, a := range g {
			labels = append(labels, field.Channel{Name: a.Name, Unit: a.Unit})
		}
		return labels
	}
	for _, pair := range [][2][]field.Channel{{r.Channels, m.state.Channels}, {ofAxes(r.Grid), ofAxes(m.state.Grid)}} {
		given, trained := pair[0], pair[1]
		for i, label := range given[:min(len(given), len(trained))] {
			named := func(c field.Channel) bool { return c.Name != "" && strings.EqualFold(c.Name, label.Name) }
			if !named(trained[i]) && slices.ContainsFunc(trained, named) {
				return fmt.Errorf("npde: the readings have %q where the model has %q; put them in the model's order", label.Name, trained[i].Name)
			}
			if label.Unit != "" && trained[i].Unit != "" && label.Unit != trained[i].Unit {
				return fmt.Errorf("npde: the readings have %s in %q and the model in %q; convert them", label.Name, label.Unit, trained[i].Unit)
			}
		}
	}
	return nil
}

// searchState is what a stored search holds beside its codes.
type searchState struct {
	Misfit    []float64
	Residual  float64 // The final root mean square, standardised.
	Converged bool
}

func (m *Model) reconstruct(ctx context.Context, r field.Readings, o observations) (*field.Reconstruction, error) {
	spec, err := m.searchSpec(o)
	if err != nil {
		return nil, err
	}
	result, err := store.Do(ctx, spec, func(*store.Run) (store.Artifact, error) {
		compare := func(codes []float64) (comparison, error) { return m.eval.compare(nn.Convert[float32](codes), o) }
		f, err := search{m.prior, o.sites, m.varianceFloor(), compare}.run(ctx)
		if err != nil {
			return store.Artifact{}, err
		}
		state, err := json.Marshal(searchState{f.misfit, o.rms(f.residual), f.converged})
		codes := store.Tensor{Shape: []int{m.prior.windows, m.prior.latent}, Data: nn.Convert[float32](f.codes)}
		return store.Artifact{Tensors: map[string]store.Tensor{codesName: codes}, State: state}, err
	})
	if err != nil {
		return nil, err
	}
	var state searchState
	if err := json.Unmarshal(result.State, &state); err != nil {
		return nil, err
	}
	channels := r.Channels
	if channels == nil {
		channels = m.state.Channels
	}
	fit, err := m.eval.reconstruction(result.Tensors[codesName].Data, channels)
	if err != nil {
		return nil, err
	}
	fit.Loss = state.Misfit
	if !state.Converged {
		warn(ctx, fit, "the search for codes was still improving after %d iterations", maxIterations)
	}
	if state.Residual > poorFit {
		warn(ctx, fit, "the model misses the readings by %.0f%% of its training data's spread; check their units, and that they come from the same system", 100*state.Residual)
	}
	return fit, nil
}

// varianceFloor is the least variance that a reading is taken to have. The model's errors at nearby
// points are alike, so it is a few times their own.
func (m *Model) varianceFloor() float64 { return max(4*m.state.Misfit, 1e-6) }

func (m *Model) searchSpec(o observations) (store.Spec, error) {
	e := m.eval
	code, err := nn.Fingerprint(func(s nn.Scope, in []*Node) []*Node {
		return append(e.sense(s, in[1:]), e.solve(s, in[0]))
	}, nn.Floats(e.windows, e.Latent), nn.Floats(chunk, e.Latent), nn.Floats(chunk, e.channels), nn.Floats(chunk, 1))
	if err != nil {
		return store.Spec{}, err
	}
	plain, err := searchProbe()
	// A run's key does not pin its weights: a forced training on a GPU gives others.
	var weights [][]float64
	for _, name := range slices.Sorted(maps.Keys(m.run.Tensors)) {
		weights = append(weights, nn.Convert[float64](m.run.Tensors[name].Data))
	}
	return store.Spec{
		Kind: "npde-codes", Version: 1, Config: struct{ VarianceFloor float64 }{m.varianceFloor()},
		Inputs: []string{m.run.Manifest.Key, store.HashValues(weights...), o.hash()}, Code: code + "-" + plain,
	}, err
}
