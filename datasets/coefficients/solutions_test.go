package coefficients

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/goursat-lab/goursat/field"
)

// A function is an exact solution, of (t, x) or (t, x, y).
type function = func(p []float64) float64

// linear is four waves that obey u_t + c·∇u = nu Δu − gamma u_xxx. None is periodic on [0, 1].
func linear(cx, cy, nu, gamma float64) function {
	return func(p []float64) (u float64) {
		for i, k := range [][2]float64{{4, 7}, {9, -3}, {15, 5}, {-7, 12}} {
			kx, ky, y := k[0], 0.0, 0.0
			if len(p) > 2 {
				ky, y = k[1], p[2]
			}
			growth := complex(-nu*(kx*kx+ky*ky), gamma*kx*kx*kx-cx*kx-cy*ky)
			u += real(cmplx.Exp(growth*complex(p[0], 0) + complex(0, kx*p[1]+ky*y+float64(i))))
		}
		return u
	}
}

// shocks is three fronts that merge under u_t + alpha u u_x = nu u_xx: the Cole-Hopf transform of
// a sum of exponentials. The thinnest is about 2 nu wide.
func shocks(alpha, nu float64) function {
	return func(p []float64) float64 {
		speeds, offsets := []float64{1.1, 0.4, -0.1, -0.7}, []float64{0, -0.105, -0.33, -0.84}
		exponents, top := make([]float64, len(speeds)), math.Inf(-1)
		for i, v := range speeds {
			exponents[i] = (offsets[i] - v*p[1] + v*v*p[0]/2) / (2 * nu)
			top = max(top, exponents[i])
		}
		var weighted, total float64
		for i, v := range speeds {
			w := math.Exp(exponents[i] - top)
			weighted, total = weighted+v*w, total+w
		}
		return weighted / total / alpha
	}
}

// solitons is the collision of two under u_t + 6 u u_x + u_xxx = 0.
func solitons(p []float64) float64 {
	t, x := p[0], p[1]
	below := 3*math.Cosh(x-28*t) + math.Cosh(3*x-36*t)
	return 12 * (3 + 4*math.Cosh(2*x-8*t) + math.Cosh(4*x-64*t)) / (below * below)
}

// soliton obeys the same equation, and just as well u_t + 4 u_x = 0.
func soliton(p []float64) float64 { return 2 / math.Pow(math.Cosh(p[1]-4*p[0]), 2) }

func unit(points ...int) (g field.Grid) {
	for k, n := range points {
		g = append(g, field.Span("txy"[k:k+1], 0, 1, n))
	}
	return g
}

func sample(t testing.TB, g field.Grid, u function) *field.Field {
	t.Helper()
	f, err := field.FromFunc(g, u)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func noisy(u function, sigma float64, seed uint64) function {
	r := rand.New(rand.NewPCG(seed, 0))
	return func(p []float64) float64 { return u(p) + sigma*r.NormFloat64() }
}

func gappy(u function, share float64) function {
	r := rand.New(rand.NewPCG(2, 0))
	return func(p []float64) float64 {
		if r.Float64() < share {
			return math.NaN()
		}
		return u(p)
	}
}

// uneven stretches each axis, and then moves each point by up to a third of a cell.
func uneven(g field.Grid) field.Grid {
	r := rand.New(rand.NewPCG(3, 0))
	for _, axis := range g {
		for i, x := range axis.Coords {
			x += (r.Float64() - 0.5) / 1.5 / float64(len(axis.Coords))
			axis.Coords[i] = (x + x*x) / 2
		}
	}
	return g
}

func labelOf(equation string, names []string, values ...float64) field.Label {
	l := field.Label{Equation: equation}
	for i, name := range names {
		l.Coefficients = append(l.Coefficients, field.Coefficient{Name: name, Value: values[i]})
	}
	return l
}

// steepening obeys u_t + (0.3 + 0.05 u) u_x + (−0.2 + 0.09 u) u_y = 0, by its characteristics.
func steepening(p []float64) (u float64) {
	for range 40 {
		x, y := p[1]-(0.3+0.05*u)*p[0], p[2]-(-0.2+0.09*u)*p[0]
		u = 0.6*math.Sin(5*x+2*y) + 0.5*math.Cos(3*x-6*y)
	}
	return u
}
