package spectral

// MaxPoints returns the points per axis of the finest grid that a solution is followed to.
func MaxPoints(axes int) int {
	if axes == 1 {
		return 8192
	}
	return 512
}

// DealiasedMode returns the highest mode at which a quadratic term on n points has no aliasing.
func DealiasedMode(n int) int { return (n - 1) / 3 }

// points returns the size of a level of the ladder of grids: 16, 20, 24, 32, 40, 48, 64 and so on.
func points(level int) int { return (16 + 4*(level%3)) << (level / 3) }

// highestMode is above the third of the points that removes aliasing. The solver keeps the outer
// modes small, and then what aliases is smaller than what is cut off.
func highestMode(level int) int { return points(level) * 9 / 20 }

// firstOuterMode is where the modes begin that tell whether a grid is fine enough.
func firstOuterMode(level int) int { return highestMode(level)*4/5 + 1 }

// lowestLevel returns the coarsest grid whose outer modes can be trusted as a warning. They must
// span the gap between harmonics of the strongest initial wave, and lie beyond every mode that
// grows by itself, however small it starts.
func lowestLevel(p Problem) int {
	var gap, unstable int
	var strongest float64
	for i, c := range p.Initial.V {
		if size := squared(c); size > strongest && p.Initial.ring(i) > 0 {
			gap, strongest = p.Initial.ring(i), size
		}
	}
	axes, neutral := p.Initial.Axes, max(real(p.Linear(0, 0)), 0)
	directions := [][2]float64{{1, 0}, {0, 1}, {1, 1}, {1, -1}}[:axes*axes]
	for m := 1; m < MaxPoints(axes)/2; m++ {
		for _, d := range directions {
			if k := p.wavenumber(m); real(p.Linear(k*d[0], k*d[1])) > neutral {
				unstable = m
			}
		}
	}
	level := 0
	for points(level) < MaxPoints(axes) &&
		(points(level) < p.MinPoints || highestMode(level)-firstOuterMode(level)+1 < gap || firstOuterMode(level) <= unstable) {
		level++
	}
	return level
}
