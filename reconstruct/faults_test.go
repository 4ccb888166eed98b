package reconstruct_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct"
)

// spoil adds spikes to 2% of the readings, and an offset to a sensor.
func spoil(r field.Readings, sensor int) (field.Readings, field.Faults) {
	r.Points = slices.Clone(r.Points)
	s, rng := r.Sensors()[sensor], rand.New(rand.NewPCG(3, 4))
	planted := field.Faults{Sensors: []field.Bias{{Sensor: s.Name, Offset: 0.6}}}
	for _, i := range s.Readings {
		r.Points[i].Value += 0.6
	}
	for _, i := range rng.Perm(len(r.Points))[:len(r.Points)/50] {
		r.Points[i].Value += (2 + 2*rng.Float64()) * float64(2*rng.IntN(2)-1)
		planted.Spikes = append(planted.Spikes, r.Points[i])
	}
	return r, planted
}

func TestPlantedFaultsAreFoundAndRepaired(t *testing.T) {
	truth, clean := sample(wave, field.Regular{Stride: 6})
	for i, p := range clean.Points {
		clean.Points[i].Value += 0.02 * white(p.At, 5)
	}
	r, planted := spoil(clean, 4)
	fit := must(auto(gp, linear).Reconstruct(t.Context(), r))
	if got := fit.Faults; len(got.Sensors) != 1 || got.Sensors[0].Sensor != "x=0.4" || len(got.Spikes) != len(planted.Spikes) {
		t.Fatalf("got %+v, want %+v", got, planted)
	}
	near(t, "the offset", fit.Faults.Sensors[0].Offset, 0.6, 0.02)
	if got, usual := rmse(fit, truth), rmse(must(auto(gp, linear).Reconstruct(t.Context(), clean)), truth); !(got < 1.2*usual) {
		t.Errorf("faults raise the error from %g to %g", usual, got)
	}
	trusting := reconstruct.Auto{Methods: auto(linear).Methods, Trust: true}
	near(t, "a trusted spike", must(must(trusting.Reconstruct(t.Context(), r)).At(planted.Spikes[0].At))[0], planted.Spikes[0].Value, 1e-9)
}

func TestFrontsAndTerrainAreNotFaults(t *testing.T) {
	for name, f := range map[string]func(p []float64) float64{
		"a moving shock":   func(p []float64) float64 { return math.Tanh(500*(p[1]-0.2-0.6*p[0])) + 0.1*wave(p) },
		"a standing shock": func(p []float64) float64 { return math.Tanh(500*(p[1]-0.45)) + 0.1*wave(p) },
		"a switch":         func(p []float64) float64 { return math.Tanh(500*(p[0]-0.51)) + 0.1*wave(p) },
		"rough terrain":    func(p []float64) float64 { return white(p[1:], 1) + 0.1*wave(p) },
		"noise":            func(p []float64) float64 { return white(p, 1) },
	} {
		for _, mask := range []field.Mask{field.Regular{Stride: 6}, field.Random{Rate: 0.1}} {
			_, r := sample(f, mask)
			if got := must(auto(gp).Reconstruct(t.Context(), r)).Faults; got.Sensors != nil || len(got.Spikes) > 1 {
				t.Errorf("%s under %+v gave %+v", name, mask, got)
			}
		}
	}
}

// A model is a method that passes for a trained one, and reports the given faults.
type model struct {
	method
	faults field.Faults
}

func (model) Config() npde.Config { return npde.Config{} }

func (m model) Reconstruct(_ context.Context, r field.Readings) (*field.Reconstruction, error) {
	fit, err := m.method(r)
	fit.Faults, fit.Warnings = m.faults, []string{"unlike its training data"}
	return fit, err
}

func TestAModelNamesTheFaultsUnlessItIsUnsuited(t *testing.T) {
	truth, clean := sample(wave, field.Regular{Stride: 6})
	r, planted := spoil(clean, 5)
	planted.Sensors[0].Offset += 0.05 // A model's estimate is no more accurate than the model.
	off := func(size float64, faults field.Faults) reconstruct.Method {
		return reconstruct.Method{Name: "model", Reconstructor: model{honest(func([]float64, []field.Reading) float64 { return size }, 1, 1), faults}}
	}
	result := must(auto(off(0.05, planted), gp).Combine(t.Context(), r))
	near(t, "the model's error on the repaired readings", result.Table.Rows[0].RMSE[0], 0.05, 0.005)
	if got := rmse(result.Reconstruction, truth); got > 0.01 || math.Abs(result.Faults.Sensors[0].Offset-0.6) > 0.015 {
		t.Errorf("the error is %g, with the offsets %+v", got, result.Faults.Sensors)
	}
	fit := must(auto(off(1, field.Faults{Spikes: clean.Points[:30]}), gp).Reconstruct(t.Context(), clean))
	if fit.Faults.Spikes != nil || !slices.Contains(fit.Warnings, "model: unlike its training data") {
		t.Errorf("an unsuited model gave %d spikes and the warnings %q", len(fit.Faults.Spikes), fit.Warnings)
	}
}
