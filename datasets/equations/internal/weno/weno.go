package weno

import (
	"context"
	"math"
)

const (
	courant = 0.4
	ghosts  = 3 // Cells repeated beyond each end.
)

// A Solver holds a solution on cells of equal width.
type Solver struct {
	// Means has the mean of u over each cell. Cell j lies between faces j and j+1.
	Means []float64

	dx, t                      float64
	forcing                    func(means []float64, t float64)
	padded, stage, rate, faces []float64
}

// New starts at t = 0 from the cells' means, of which there are three or more. forcing, which may be
// nil, adds the mean of d over each cell to its argument.
func New(means []float64, length float64, forcing func(means []float64, t float64)) *Solver {
	n := len(means)
	return &Solver{
		Means: means, dx: length / float64(n), forcing: forcing,
		padded: make([]float64, n+2*ghosts), stage: make([]float64, n), rate: make([]float64, n), faces: make([]float64, n+1),
	}
}

// Advance solves up to a time.
func (s *Solver) Advance(ctx context.Context, until float64) error {
	u, stage, rate := s.Means, s.stage, s.rate
	for s.t < until {
		if err := ctx.Err(); err != nil {
			return err
		}
		speed := 1.0 // At least this, so that steps stay short while a forcing sets u in motion.
		for _, v := range u {
			speed = max(speed, math.Abs(v))
		}
		left := math.Ceil((until - s.t) * speed / (courant * s.dx))
		h := (until - s.t) / left
		s.differentiate(u, s.t)
		for j := range u {
			stage[j] = u[j] + h*rate[j]
		}
		s.differentiate(stage, s.t+h)
		for j := range u {
			stage[j] = 0.75*u[j] + 0.25*(stage[j]+h*rate[j])
		}
		s.differentiate(stage, s.t+h/2)
		for j := range u {
			u[j] += (stage[j] + h*rate[j] - u[j]) * (2. / 3)
		}
		if s.t += h; left == 1 {
			s.t = until
		}
	}
	return nil
}

// Faces returns u at the left face of each cell. It is valid until the next call of a method.
func (s *Solver) Faces() []float64 {
	s.reconstruct(s.Means)
	return s.faces[:len(s.Means)]
}

// differentiate sets s.rate to the time derivative of the means u.
func (s *Solver) differentiate(u []float64, t float64) {
	s.reconstruct(u)
	factor := 0.5 / s.dx
	for j := range s.rate {
		s.rate[j] = factor * (s.faces[j]*s.faces[j] - s.faces[j+1]*s.faces[j+1])
	}
	if s.forcing != nil {
		s.forcing(s.rate, t)
	}
}

// reconstruct sets each face to the solution of the Riemann problem between its two sides.
func (s *Solver) reconstruct(u []float64) {
	n, p := len(u), s.padded
	copy(p, u[n-ghosts:])
	copy(p[ghosts:], u)
	copy(p[ghosts+n:], u)
	_, left := edges((*[5]float64)(p))
	for j := range s.faces {
		right, next := edges((*[5]float64)(p[j+1:]))
		switch {
		case left > 0 && left > -right:
			s.faces[j] = left
		case right < 0:
			s.faces[j] = right
		default: // A rarefaction spans the face.
			s.faces[j] = 0
		}
		left = next
	}
}

// edges returns u just inside the two faces of the middle one of five cells.
func edges(u *[5]float64) (left, right float64) {
	d0, d1, d2, d3 := u[1]-u[0], u[2]-u[1], u[3]-u[2], u[4]-u[3]
	roughness := func(bend, slope float64) float64 { return 13./12*bend*bend + 0.25*slope*slope + 1e-30 }
	b0, b1, b2 := roughness(d1-d0, 3*d1-d0), roughness(d2-d1, d1+d2), roughness(d3-d2, 3*d2-d3)
	// Each stencil's weight is its ideal one times 1 + tau/b, here over a common denominator.
	tau := math.Abs(b0 - b2)
	w0, w1, w2 := (b0+tau)*b1*b2, 6*(b1+tau)*b0*b2, (b2+tau)*b0*b1
	left = u[2] - (3*w0*(4*d1-d0)+w1*(2*d1+d2)+w2*(5*d2-2*d3))/(6*(3*w0+w1+w2))
	right = u[2] + (w0*(5*d1-2*d0)+w1*(d1+2*d2)+3*w2*(4*d2-d3))/(6*(w0+w1+3*w2))
	return left, right
}
