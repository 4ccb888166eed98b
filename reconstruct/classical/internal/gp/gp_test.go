package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// covariance is the textbook's, which shares no code with the package.
func covariance(m Model, p, q Point) (sum float64) {
	for _, t := range m.Terms {
		r := (p[0] - q[0]) / t.Length[0]
		for k := 1; k < len(p); k++ {
			switch {
			case k == t.Ring: // The law of cosines.
				a, b := math.Hypot(p[k], p[last]), math.Hypot(q[k], q[last])
				angle := math.Atan2(p[k], p[last]) - math.Atan2(q[k], q[last]) - 2*math.Pi*t.Drift[k]*(p[0]-q[0])
				r = math.Hypot(r, math.Sqrt((a-b)*(a-b)+2*a*b*(1-math.Cos(angle)))/t.Length[k])
			case k != last || t.Ring == 0:
				r = math.Hypot(r, (p[k]-q[k]-t.Drift[k]*(p[0]-q[0]))/t.Length[k])
			}
		}
		s := math.Sqrt(float64(2*t.Order+1)) * math.Abs(r)
		if lag := 2 * math.Pi * (p[0] - q[0]) / t.Period; t.Period > 0 {
			t.Variance *= 0.8*math.Cos(lag) + 0.16*math.Cos(2*lag) + 0.04*math.Cos(3*lag)
		}
		sum += t.Variance * math.Exp(-s) * []float64{1, 1 + s, 1 + s + s*s/3, 1 + s + 2*s*s/5 + s*s*s/15}[t.Order]
	}
	return sum
}

func dense(m Model, data []Datum) *mat.SymDense {
	k := mat.NewSymDense(len(data), nil)
	for i := range data {
		for j := range i + 1 {
			var sum float64
			for a, wa := range meanWeights {
				for b, wb := range meanWeights {
					p, q := data[i].At, data[j].At
					p[0], q[0] = p[0]+data[i].Span*meanTimes[a][0], q[0]+data[j].Span*meanTimes[b][0]
					if data[i].Span+data[j].Span > 0 {
						sum += wa * wb * covariance(m, p, q)
					} else if a+b == 0 {
						sum = covariance(m, p, q)
					}
				}
			}
			k.SetSym(i, j, sum)
		}
		k.SetSym(i, i, k.At(i, i)+m.Noise(&data[i]))
	}
	return k
}

// sample returns a draw of m at random points, of which some repeat, some state their noise and, on four axes, some are means.
// The loss is minus its log likelihood, less the constant.
func sample(m Model, n, axes int, seed uint64) (data []Datum, loss float64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	data = make([]Datum, n)
	for i := range data {
		for k := range axes {
			data[i].At[k] = rng.Float64()
		}
		if i%25 == 24 {
			data[i].At, data[i].Noise = data[i-5].At, 0.02
		}
		if axes == 4 && i%7 == 3 {
			data[i].Span = 0.2
		}
	}
	var factor mat.Cholesky
	factor.Factorize(dense(m, data))
	upper := factor.RawU()
	for j := range data {
		z := rng.NormFloat64()
		loss += z*z/2 + math.Log(upper.At(j, j))
		for i := j; i < n; i++ {
			data[i].Value += z * upper.At(j, i)
		}
	}
	return data, loss
}

var (
	single = model(0.01, term(1, Point{0.6, 0.1, 1, 1}, Point{0, -0.8}, 1))
	double = model(0.005, term(1, Point{0.7, 0.5, 0.6, 1}, Point{0, 0.5, -0.3}, 2), term(0.1, Point{3, 0.15, 0.2, 1}, Point{}, 1))
)

func model(nugget float64, terms ...Term) Model { return Model{Terms: terms, Nugget: nugget} }

func term(variance float64, length, drift Point, order int) Term {
	return Term{Variance: variance, Length: length, Drift: drift, Order: order}
}

func TestLikelihoodAndGradient(t *testing.T) {
	t.Run("flat", func(t *testing.T) { testLikelihoodAndGradient(t, 0) })
	t.Run("ring", func(t *testing.T) { testLikelihoodAndGradient(t, 1) })
}

func testLikelihoodAndGradient(t *testing.T, ring int) {
	var m Model
	for order := range maxOrder + 1 {
		x := float64(order)
		m = model(0.05, append(m.Terms, term(1/(1+x), Point{0.5 + x, 0.8, 0.4, 1 - x/5}, Point{0, x - 1, 0.3, -x}, order))...)
		m.Terms[order].Ring = ring
	}
	m.Terms[1].Period = 0.3
	data, want := sample(m, 30, 4, 1)
	f, targets := &fitter{data: data, axes: 4 - ring}, make([]target, len(data))
	for i := range targets {
		targets[i].index = i
		for j := range i {
			targets[i].neighbors = append(targets[i].neighbors, int32(j))
		}
	}
	s := f.score(m, targets, true)
	if got := s.loss(); !(math.Abs(got-want) < 1e-8) {
		t.Errorf("with every neighbour the loss is %g, want %g", got, want)
	}
	for p, got := range s.gradient {
		loss := func(h float64) float64 {
			moved := m.clone()
			moved.parameters(func(i int, value *float64, _ prior) {
				if i == p {
					*value *= math.Exp(h)
				}
			})
			if k := p%perTerm - driftAt; k > 0 {
				term := &moved.Terms[p/perTerm]
				term.Drift[k] += h * term.Length[k] / term.Length[0]
			}
			return f.score(moved, targets, false).loss()
		}
		if p/perTerm == 1 && p%perTerm > driftAt { // A cycle's drift is not fitted.
			continue
		}
		if want := (loss(1e-5) - loss(-1e-5)) / 2e-5; !(math.Abs(got-want) < 1e-6) {
			t.Errorf("derivative %d is %g, want %g", p, got, want)
		}
	}
}

// exact returns the posterior's mean and covariance by dense linear algebra.
func exact(m Model, data []Datum, points []Point) (mean *mat.VecDense, cov *mat.Dense) {
	var factor mat.Cholesky
	factor.Factorize(dense(m, data))
	cross, y := mat.NewDense(len(data), len(points), nil), mat.NewVecDense(len(data), nil)
	cross.Apply(func(i, j int, _ float64) float64 { return covariance(m, data[i].At, points[j]) }, cross)
	for i, d := range data {
		y.SetVec(i, d.Value)
	}
	var weights mat.Dense
	if err := factor.SolveTo(&weights, cross); err != nil {
		panic(err)
	}
	mean, cov = new(mat.VecDense), new(mat.Dense)
	mean.MulVec(weights.T(), y)
	cov.Mul(weights.T(), cross)
	cov.Apply(func(i, j int, v float64) float64 { return covariance(m, points[i], points[j]) - v }, cov)
	return mean, cov
}

func TestPosteriorMatchesDense(t *testing.T) {
	for _, tc := range []struct {
		model     Model
		n, axes   int
		tolerance float64 // For the root mean square deviation of the mean, in standard deviations.
	}{{single, 100, 2, 1e-6}, {single, 600, 2, 0.1}, {double, 600, 3, 0.3}} {
		data, _ := sample(tc.model, tc.n, tc.axes, 2)
		points := make([]Point, 120)
		for i := range points { // A curve, so that the errors are correlated.
			s := float64(i) / 119
			copy(points[i][:tc.axes], []float64{s, 0.5 + 0.4*math.Sin(5*s), s * s})
		}
		mean, cov := exact(tc.model, data, points)
		p := tc.model.Given(data)
		means, variances := p.Mean(points), p.Variance(points)
		errors := p.Errors(points, 4000, rand.New(rand.NewPCG(1, 1)))
		var off float64
		for i := range points {
			sd := math.Sqrt(cov.At(i, i))
			off = math.Hypot(off, (means[i]-mean.AtVec(i))/sd/math.Sqrt(float64(len(points))))
			if !(math.Abs(math.Sqrt(variances[i])-sd) < tc.tolerance*sd/2) {
				t.Fatalf("%d data, point %d: got %g ± %g, want %g ± %g", tc.n, i, means[i], math.Sqrt(variances[i]), mean.AtVec(i), sd)
			}
			for _, j := range []int{i, max(i-1, 0), max(i-4, 0), i / 2} {
				if got, want := stat.Covariance(errors[i], errors[j], nil), cov.At(i, j); !(math.Abs(got-want) < 0.35*sd*math.Sqrt(cov.At(j, j))) {
					t.Fatalf("%d data: the draws at %d and %d have covariance %g, want %g", tc.n, i, j, got, want)
				}
			}
		}
		if t.Logf("%d data: the mean is off by %.2g", tc.n, off); !(off < tc.tolerance) {
			t.Errorf("want below %g", tc.tolerance)
		}
	}
}

func TestFitFindsAPlantedModel(t *testing.T) {
	data, _ := sample(single, 800, 2, 3)
	m, err := Fit(t.Context(), data, Search{Terms: 2, Thorough: true})
	if err != nil || len(m.Terms) != 1 {
		t.Fatalf("got %+v, %v; want one term", m, err)
	}
	got, want := m.Terms[0], single.Terms[0]
	within := func(a, b float64) bool { return a < 1.6*b && b < 1.6*a }
	if got.Order != want.Order || !(math.Abs(got.Drift[1]-want.Drift[1]) < 0.05) ||
		!within(got.Length[0], want.Length[0]) || !within(got.Length[1], want.Length[1]) || !within(m.Nugget, single.Nugget) {
		t.Errorf("got %+v, want %+v", m, single)
	}
}

func TestFitSeparatesTwoWaves(t *testing.T) {
	data, _ := sample(model(1e-3, term(0.7, Point{3, 0.1, 1, 1}, Point{0, -0.6}, 2), term(0.3, Point{3, 0.1, 1, 1}, Point{0, 0.9}, 2)), 500, 2, 4)
	m, err := Fit(t.Context(), data, Search{Terms: 4})
	if err != nil || len(m.Terms) != 2 {
		t.Fatalf("got %+v, %v; want two terms", m, err)
	}
	a, b := m.Terms[0].Drift[1], m.Terms[1].Drift[1]
	if !(math.Abs(min(a, b)+0.6) < 0.05 && math.Abs(max(a, b)-0.9) < 0.05) {
		t.Errorf("the drifts are %g and %g, want -0.6 and 0.9", a, b)
	}
}

func TestPoolsMatchTheDensePosterior(t *testing.T) {
	m := model(0.5, term(1, Point{0.6, 0.4, 1, 1}, Point{0, 0.5}, 3))
	data, _ := sample(m, 1200, 2, 5)
	var points []Point
	for i := range 50 {
		points = append(points, Point{float64(i) / 49, float64(i*7%50) / 49})
	}
	p := m.Given(data)
	mean, cov := exact(m, data, points)
	means, variances := p.Mean(points), p.Variance(points)
	for i := range points {
		if sd := math.Sqrt(cov.At(i, i)); !(math.Abs(means[i]-mean.AtVec(i)) < sd && math.Abs(math.Sqrt(variances[i])/sd-1) < 0.25) {
			t.Errorf("point %d: got %g ± %g, want %g ± %g", i, means[i], math.Sqrt(variances[i]), mean.AtVec(i), sd)
		}
	}
	if m.Nugget = 1e-8; len(p.data) > len(data)/3 || len(m.Given(data).data) < len(m.merge(data))*9/10 {
		t.Errorf("%d noisy data make %d pools, and as many exact ones %d", len(data), len(p.data), len(m.Given(data).data))
	}
}

// Nine sites have independent levels, so the best guess at a new one is their mean, however many readings each has.
func TestLevelsDoNotOvershoot(t *testing.T) {
	var misses, widths []float64 // In units of the levels' spread.
	for seed := range uint64(16) {
		rng := rand.New(rand.NewPCG(seed, 6))
		var data []Datum
		weather, levels := make([]float64, 150), make([]float64, 9)
		for i := range weather {
			weather[i] = 0.5*weather[max(i-1, 0)] + 0.7*rng.NormFloat64()
		}
		for s := range levels {
			levels[s] = 0.5 * rng.NormFloat64()
			x, y := rng.Float64(), rng.Float64()
			for i, w := range weather {
				data = append(data, Datum{At: Point{float64(i) / 149, x, y}, Value: w + levels[s] + 0.2*rng.NormFloat64(), Sensor: int32(s + 1)})
			}
		}
		rng.Shuffle(len(data), func(i, j int) { data[i], data[j] = data[j], data[i] })
		m, _ := Fit(t.Context(), data, Search{Terms: 4, Levels: true})
		corner := []Point{{75.0 / 149, -0.3, 1.3}}
		level, sd := m.Given(data).Mean(corner)[0]-weather[75], math.Sqrt(m.Given(data).Variance(corner)[0])
		mean, spread := stat.MeanStdDev(levels, nil)
		misses, widths = append(misses, math.Abs(level-mean)/spread), append(widths, sd/spread)
	}
	if !(stat.Mean(misses, nil) < 0.7 && slices.Min(widths) > 0.8 && stat.Mean(widths, nil) < 1.5) {
		t.Errorf("a new site's level is %.2f spreads from the mean, give or take %.2f", misses, widths)
	}
}

// The slight term differs from frame to frame and is level within one, so its neighbours are those of a whole frame.
func TestASlightTermDoesNotShapeThePatches(t *testing.T) {
	m := model(1e-3, term(1, Point{0.5, 0.01, 1, 1}, Point{}, 1), term(0.003, Point{0.004, 3, 1, 1}, Point{}, 3))
	rng := rand.New(rand.NewPCG(1, 7))
	data, points := make([]Datum, 1200), make([]Point, 200)
	for i := range data {
		data[i].At = Point{float64(rng.IntN(12)) / 11, rng.Float64()}
		data[i].Value = math.Sin(150*data[i].At[1] + data[i].At[0])
	}
	for i := range points {
		points[i] = Point{float64(i%12) / 11, rng.Float64()}
	}
	want, _ := exact(m, data, points)
	if off := floats.Distance(m.Given(data).Mean(points), want.RawVector().Data, 2) / math.Sqrt(200); !(off < 0.01) {
		t.Errorf("the mean is off by %g", off)
	}
}

func TestASmoothProfileIsNotTakenForOwnLevels(t *testing.T) {
	var sites []Datum
	for s := range 8 {
		sites = append(sites, Datum{At: Point{0, float64(s) / 7}, Value: 3*math.Exp(-3*float64(s)/7) - 1})
	}
	start := Term{Variance: 0.05, Length: Point{lengthPrior.most, 0.06, 0.06, 0.06}, Level: true}
	p, between := model(1e-8, fitLevels(t.Context(), sites, start)...).Given(sites), []Point{{0, 1.5 / 7}}
	if miss, sd := p.Mean(between)[0]-(3*math.Exp(-4.5/7)-1), math.Sqrt(p.Variance(between)[0]); !(math.Abs(miss) < 0.02 && sd < 0.1) {
		t.Errorf("between two sites it misses by %.3f ± %.3f", miss, sd)
	}
}
