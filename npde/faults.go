package npde

import (
	"context"
	"math"
	"slices"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/skyline"
)

// spike is how many standard deviations out a reading, or a sensor's offset, must be to count as a fault.
const spike = 6.0

// A verdict is the end of a search, as it is stored.
type verdict struct {
	Excess    []float64       // See found.
	Offsets   map[int]float64 // Standardised, by the index of a biased sensor.
	Spikes    []int           // Readings.
	Noise     []float64       // Per channel, standardised.
	Surprise  float64         // The codes' squared distance under the prior, over what such readings would give.
	Pattern   float64         // See search.pattern.
	Misfit    []float64
	Converged bool
}

// sitesOf returns the sites of each reading.
func (o observations) sitesOf() map[int][]int {
	sites := map[int][]int{}
	for i, s := range o.sites {
		sites[s.point] = append(sites[s.point], i)
	}
	return sites
}

// judge searches, corrects the most plainly biased sensor, and searches on until none is left.
func (s search) judge(ctx context.Context, sensors []field.Sensor) ([]float64, verdict, error) {
	rounds := 12 + len(sensors)/3
	a, v := newAudit(s, sensors), verdict{Offsets: map[int]float64{}}
	f := found{codes: s.prior.Start}
	for round := 0; ; round++ {
		var err error
		if f, err = s.run(ctx, f.codes, f.excess); err != nil {
			return nil, v, err
		}
		v.Misfit = append(v.Misfit, f.misfit...)
		l, err := s.linearise(f)
		if err != nil {
			return nil, v, err
		}
		factor, err := s.posterior(l.hessian)
		if err != nil {
			return nil, v, err
		}
		offsets, settled := a.refine(v.Offsets, l, factor)
		suspect := a.suspect(v.Offsets, l, factor)
		if settled && suspect < 0 || round == rounds {
			s.conclude(&v, f, l, factor.Inverse())
			return f.codes, v, nil
		}
		if suspect >= 0 {
			if offsets, f, err = a.blame(ctx, suspect, offsets, f); err != nil {
				return nil, v, err
			}
		}
		v.Offsets = offsets
		if s, err = a.raw.corrected(sensors, offsets); err != nil {
			return nil, v, err
		}
	}
}

// conclude adds the noise, the spikes and the surprise, given the codes' covariance.
func (s search) conclude(v *verdict, f found, l linearisation, covariance skyline.Matrix) {
	v.Excess, v.Converged = f.excess, f.converged
	sums, counts := make([]float64, s.channels), make([]float64, s.channels)
	var fitted float64 // The number of parameters that the readings fix.
	sound := map[int]bool{}
	for i, site := range s.sites {
		row, c := l.jacobian.RawRowView(i), s.channel[i]
		spread, square := covariance.Form(site.window*len(row), row), f.residual[i]*f.residual[i]
		fitted += l.weights[i] * spread
		if square > spike*spike*(s.variance(f.excess, i)+spread) && square > 200*s.floor {
			continue // Far out for its noise, and for the model's own error at a sharp front.
		}
		sound[site.point] = true
		sums[c], counts[c] = sums[c]+site.share*square, counts[c]+site.share-l.weights[i]*spread
	}
	for c, sum := range sums {
		v.Noise = append(v.Noise, math.Sqrt(sum/max(counts[c], 0.1)))
	}
	for _, site := range s.sites {
		if !sound[site.point] {
			v.Spikes, sound[site.point] = append(v.Spikes, site.point), true
		}
	}
	slices.Sort(v.Spikes)
	energy, _ := s.prior.Energy(f.codes)
	v.Surprise, v.Pattern = 2*energy/(fitted+5), s.pattern(f)
}

// excuses reports whether a reading that the fit misses is sound all the same: the fit has a front a step
// or so out of place, or the training fields were that rough there.
func (m *Model) excuses(fit *field.Reconstruction, p field.Reading) (bool, error) {
	around := [][]float64{p.At}
	for k, a := range m.state.Grid[1:] {
		low, high := a.Bounds()
		step := (high - low) / float64(max(len(a.Coords)-1, 1))
		for _, steps := range []float64{-1.5, 1.5} {
			at := slices.Clone(p.At)
			at[k+1] = min(max(at[k+1]+steps*step, low), high)
			around = append(around, at)
		}
	}
	values, err := fit.At(around...)
	if err != nil {
		return false, err
	}
	low, high := math.Inf(1), math.Inf(-1)
	for at := range slices.Chunk(values, m.eval.channels) {
		low, high = min(low, at[p.Channel]), max(high, at[p.Channel])
	}
	_, end := m.state.Grid[0].Bounds()
	margin := max((high-low)/4, 5*m.basis.LeftOut(append([]float64{min(p.At[0], end)}, p.At[1:]...), p.Channel))
	return low-margin <= p.Value && p.Value <= high+margin, nil
}
