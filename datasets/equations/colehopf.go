package equations

import (
	"math"
	"slices"
)

// coleHopf solves u_t + u u_x = nu u_xx with period 1.
//
// With c the mean of u, and u = c - 2 nu φ_x/φ, the potential φ obeys φ_t + c φ_x = nu φ_xx. One
// step of length dt is then, exactly,
//
//	φ(x, t+dt) = ∫ G(d) φ(y, t) dy,   u(x, t+dt) = c + ∫ (d/dt) G(d) φ(y, t) dy / φ(x, t+dt),
//
// where d = x - c dt - y and G is a Gaussian of variance σ² = 2 nu dt. φ spans dozens of orders of
// magnitude, so a Fourier transform would lose its small values; these sums of positive terms keep
// every one to full precision.
//
// After the first step φ is a mixture of such Gaussians, which the trapezoid rule on a spacing of
// σ/1.5 integrates to a relative 1e-9, however sharp the fronts in u are. Only the initial
// condition needs a fine grid.
type coleHopf struct {
	nu, dt      float64
	steps       int // Per frame.
	fine, nodes int // The points that hold φ at the start, and later.
}

func newColeHopf(nu, interval float64) coleHopf {
	const longestStep = 0.02 // Keeps the tails of G that matter within the range of float64.
	s := coleHopf{nu: nu, steps: int(math.Ceil(interval / longestStep))}
	s.dt = interval / float64(s.steps)
	s.nodes = int(math.Ceil(1.5 / s.sigma()))
	s.fine = max(2048, s.nodes)
	return s
}

func (s coleHopf) sigma() float64 { return math.Sqrt(2 * s.nu * s.dt) }

// solve fills u, of shape [frames, len(xs)], starting with the initial condition.
func (s coleHopf) solve(initial func(x float64) float64, xs []float64, u []float32) {
	for j, x := range xs {
		u[j] = float32(initial(x))
	}
	phi, mean, speed := s.potential(initial)
	nodes := make([]float64, s.nodes)
	for k := range nodes {
		nodes[k] = float64(k) / float64(s.nodes)
	}
	// |u - c| never grows, so it bounds how far the peak of G φ is from that of G.
	drift, reach := mean*s.dt, speed*s.dt+6.5*s.sigma()

	var toNodes, toOutput convolution
	var padded []float64
	for step := 1; step <= (len(u)/len(xs)-1)*s.steps; step++ {
		if step <= 2 { // φ is on the fine grid, then on the coarse one.
			toNodes = newConvolution(len(phi), nodes, drift, s.sigma(), reach)
			toOutput = newConvolution(len(phi), xs, drift, s.sigma(), reach)
		}
		padded = append(padded[:0], phi...)
		for k := range toNodes.taps {
			padded = append(padded, padded[k])
		}
		if step%s.steps == 0 {
			frame := u[step/s.steps*len(xs):]
			for j := range xs {
				sum, moment := toOutput.at(j, padded)
				frame[j] = float32(mean + moment/sum/s.dt)
			}
		}
		phi = phi[:s.nodes]
		for k := range phi {
			phi[k], _ = toNodes.at(k, padded)
		}
	}
}

// potential returns φ on the fine grid, the mean of u, and the farthest that u is from its mean.
func (s coleHopf) potential(u func(x float64) float64) (phi []float64, mean, speed float64) {
	phi = make([]float64, s.fine)
	h := 1 / float64(s.fine)
	left := u(0)
	low, high := left, left
	for k := range phi { // The running integral of u, by Simpson's rule.
		phi[k] = mean
		middle, right := u((float64(k)+0.5)*h), u(float64(k+1)*h)
		mean += (left + 4*middle + right) * h / 6
		left, low, high = right, min(low, right), max(high, right)
	}
	for k := range phi {
		phi[k] = (mean*float64(k)*h - phi[k]) / (2 * s.nu)
	}
	centre := (slices.Min(phi) + slices.Max(phi)) / 2 // A factor in φ cancels in u.
	for k := range phi {
		phi[k] = math.Exp(phi[k] - centre)
	}
	return phi, mean, max(high-mean, mean-low)
}

// A convolution smooths periodic values at the points k/n with a Gaussian, at some targets.
type convolution struct {
	taps    int
	spacing float64
	decay   float64 // The ratio of neighbouring weights falls by this factor from tap to tap.
	starts  []tap   // The first tap of each target.
}

type tap struct {
	index                   int
	distance, weight, ratio float64
}

// newConvolution centres a Gaussian at each target less drift, and cuts it off beyond reach.
func newConvolution(n int, targets []float64, drift, sigma, reach float64) convolution {
	h, variance := 1/float64(n), sigma*sigma
	c := convolution{taps: int(2*reach/h) + 1, spacing: h, decay: math.Exp(-h * h / variance), starts: make([]tap, len(targets))}
	for j, x := range targets {
		k := int(math.Ceil((x - drift - reach) / h))
		d := x - drift - float64(k)*h
		c.starts[j] = tap{
			index:    (k%n + n) % n,
			distance: d,
			weight:   h / math.Sqrt(2*math.Pi*variance) * math.Exp(-d*d/(2*variance)),
			ratio:    math.Exp((d - h/2) * h / variance),
		}
	}
	return c
}

// at returns ∫ G(d) φ and ∫ d G(d) φ for target j. phi is continued periodically by c.taps values.
func (c *convolution) at(j int, phi []float64) (sum, moment float64) {
	t := c.starts[j]
	d, weight, ratio := t.distance, t.weight, t.ratio
	for _, v := range phi[t.index : t.index+c.taps] {
		term := weight * v
		sum, moment = sum+term, moment+term*d
		d, weight, ratio = d-c.spacing, weight*ratio, ratio*c.decay
	}
	return sum, moment
}
