package staggered

import "math"

// A Box holds the state of the flow.
type Box struct {
	// Density is at the cells' centres. Vx is on the faces across x, and Vy on those across y.
	Density, Vx, Vy Array

	n        int
	dx       float64
	spare    [3]Array
	pressure *poisson
}

// An Array holds a quantity at the points (i + x0, j + y0), measured in cells.
type Array struct {
	Values []float64 // Shape [nx, ny].

	nx, ny int
	x0, y0 float64
	// wall is the factor by which a value continues across a wall that it does not lie on: 1 for no
	// gradient, and -1 for no slip.
	wall float64
}

// NewBox returns an empty box at rest, of n ≥ 2 cells a side.
func NewBox(n int, length float64) *Box {
	arrays := func() [3]Array {
		return [3]Array{
			{make([]float64, n*n), n, n, 0.5, 0.5, 1},
			{make([]float64, (n+1)*n), n + 1, n, 0, 0.5, -1},
			{make([]float64, n*(n+1)), n, n + 1, 0.5, 0, -1},
		}
	}
	a := arrays()
	return &Box{Density: a[0], Vx: a[1], Vy: a[2], n: n, dx: length / float64(n), spare: arrays(), pressure: newPoisson(n)}
}

// Velocity returns the velocity at the centre of cell (i, j).
func (b *Box) Velocity(i, j int) (vx, vy float64) {
	x, y := float64(i)+0.5, float64(j)+0.5
	return b.Vx.interpolate(x, y), b.Vy.interpolate(x, y)
}

// Step advances by h, with viscosity nu and an upward force of buoyancy times the density.
func (b *Box) Step(h, nu, buoyancy float64) {
	state := [3]*Array{&b.Density, &b.Vx, &b.Vy}
	for k, a := range state {
		b.advect(b.spare[k], *a, h/b.dx)
	}
	for k, a := range state {
		*a, b.spare[k] = b.spare[k], *a
	}
	b.Vy.fill(func(i, j int) float64 {
		return b.Vy.at(i, j) + h*buoyancy*(b.Density.at(i, j-1)+b.Density.at(i, j))/2
	})
	number := nu * h / (b.dx * b.dx)
	parts := math.Ceil(4 * number) // Explicit diffusion is stable up to a quarter.
	for range int(parts) {
		for k := 1; k < len(state); k++ {
			a := *state[k]
			b.spare[k].fill(func(i, j int) float64 {
				return a.at(i, j) + number/parts*(a.at(i-1, j)+a.at(i+1, j)+a.at(i, j-1)+a.at(i, j+1)-4*a.at(i, j))
			})
			*state[k], b.spare[k] = b.spare[k], a
		}
	}
	b.project()
}

// advect sets each value of dst to that of a where the flow brings it from.
func (b *Box) advect(dst, a Array, cellsPerSpeed float64) {
	size := float64(b.n)
	dst.fill(func(i, j int) float64 {
		x, y := float64(i)+a.x0, float64(j)+a.y0
		x, y = x-cellsPerSpeed*b.Vx.interpolate(x, y), y-cellsPerSpeed*b.Vy.interpolate(x, y)
		return a.interpolate(min(max(x, 0), size), min(max(y, 0), size))
	})
}

// project removes the velocity's divergence.
func (b *Box) project() {
	p := b.spare[0]
	p.fill(func(i, j int) float64 { return b.Vx.at(i+1, j) - b.Vx.at(i, j) + b.Vy.at(i, j+1) - b.Vy.at(i, j) })
	b.pressure.solve(p.Values)
	b.Vx.fill(func(i, j int) float64 { return b.Vx.at(i, j) - (p.at(i, j) - p.at(i-1, j)) })
	b.Vy.fill(func(i, j int) float64 { return b.Vy.at(i, j) - (p.at(i, j) - p.at(i, j-1)) })
}

// fill sets every value but those on a wall, which stay zero.
func (a Array) fill(value func(i, j int) float64) {
	skipX, skipY := int(1-a.x0), int(1-a.y0)
	for i := skipX; i < a.nx-skipX; i++ {
		for j := skipY; j < a.ny-skipY; j++ {
			a.Values[i*a.ny+j] = value(i, j)
		}
	}
}

// at returns a value, or its continuation one point outside the array.
func (a *Array) at(i, j int) float64 {
	if uint(i) < uint(a.nx) && uint(j) < uint(a.ny) {
		return a.Values[i*a.ny+j]
	}
	return a.wall * a.Values[min(max(i, 0), a.nx-1)*a.ny+min(max(j, 0), a.ny-1)]
}

// interpolate is bilinear, at a point of the box.
func (a *Array) interpolate(x, y float64) float64 {
	x, y = x-a.x0, y-a.y0
	i, j := int(x+1)-1, int(y+1)-1
	x, y = x-float64(i), y-float64(j)
	return (1-x)*((1-y)*a.at(i, j)+y*a.at(i, j+1)) + x*((1-y)*a.at(i+1, j)+y*a.at(i+1, j+1))
}
