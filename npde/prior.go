package npde

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/goursat-lab/goursat/internal/nn"
	"github.com/goursat-lab/goursat/internal/store"
)

// A prior is a Gaussian over a trajectory's codes in which each window depends on the lag windows
// before it. It is learned from the training codes, and stands in for the paper's two penalties.
type prior struct {
	windows, latent, lag int
	mean                 []float64 // [windows, latent]
	// whiten [windows, latent, (lag+1) × latent] maps the centred codes of windows b−lag to b onto window
	// b's innovation, which is standard normal. Columns before the first window are zero.
	whiten []float64
}

// block returns window b's rows of whiten, without the zero columns, and the first code that they read.
func (p prior) block(b int) (rows *mat.Dense, first int) {
	width, skip := (p.lag+1)*p.latent, max(p.lag-b, 0)*p.latent
	all := mat.NewDense(p.latent, width, p.whiten[b*p.latent*width:][:p.latent*width])
	return all.Slice(0, p.latent, skip, width).(*mat.Dense), max(b-p.lag, 0) * p.latent
}

// energy returns half the squared Mahalanobis distance of codes from the mean.
func (p prior) energy(codes []float64) float64 {
	centred := floats.SubTo(make([]float64, len(codes)), codes, p.mean)
	var sum float64
	for b := range p.windows {
		rows, first := p.block(b)
		for i := range p.latent {
			innovation := floats.Dot(rows.RawRowView(i), centred[first:(b+1)*p.latent])
			sum += innovation * innovation / 2
		}
	}
	return sum
}

// logDensity is correct up to a constant that depends on the size alone.
func (p prior) logDensity(codes []float64) float64 {
	sum := -p.energy(codes)
	for b := range p.windows {
		rows, first := p.block(b)
		for i := range p.latent {
			sum += math.Log(rows.At(i, b*p.latent-first+i))
		}
	}
	return sum
}

// precision returns the inverse covariance.
func (p prior) precision() *mat.SymBandDense {
	precision := mat.NewSymBandDense(p.windows*p.latent, (p.lag+1)*p.latent-1, nil)
	for b := range p.windows {
		rows, first := p.block(b)
		addGram(precision, first, rows)
	}
	return precision
}

// addGram adds rowsᵀ rows to the diagonal block of a band matrix that starts at index first.
func addGram(band *mat.SymBandDense, first int, rows *mat.Dense) {
	var gram mat.Dense
	gram.Mul(rows.T(), rows)
	raw := band.RawSymBand() // Row i starts at its diagonal element.
	for i := range gram.RawMatrix().Rows {
		upper := gram.RawRowView(i)[i:]
		floats.Add(raw.Data[(first+i)*raw.Stride:][:len(upper)], upper)
	}
}

// learnPrior fits a prior to the codes of the training trajectories. A few trajectories cannot fix so
// many covariances, so these shrink toward ones pooled over time, as far as predicts held-out codes best.
func learnPrior(codes [][]float32, latent int) (prior, error) {
	shrink := 1.0
	if held := min(len(codes)/5, 200); held > 0 {
		m, best := momentsOf(codes[held:], latent), math.Inf(-1)
		for _, candidate := range []float64{1, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-5} {
			p, err := m.prior(candidate)
			if err != nil {
				break
			}
			var score float64
			for _, c := range codes[:held] {
				score += p.logDensity(nn.Convert[float64](c))
			}
			if score < best {
				break
			}
			shrink, best = candidate, score
		}
	}
	return momentsOf(codes, latent).prior(shrink)
}

// moments holds the statistics of codes about their overall mean, the centre.
type moments struct {
	windows, latent, lag int
	centre               []float64      // [latent]
	mean                 []float64      // [windows, latent]
	products             [][]*mat.Dense // [b][k] is the mean of code[b−k] code[b]ᵀ.
	pooled               []*mat.Dense   // [k] is products[·][k] over all windows, tapered so that it stays a covariance.
}

func momentsOf(codes [][]float32, latent int) moments {
	n, windows := len(codes), len(codes[0])/latent
	// The lag covers the paper's 14 windows, and shortens for longer records to bound the cost.
	m := moments{windows: windows, latent: latent, lag: min(windows-1, max(1, min(512/latent-1, 256/windows)))}
	m.centre, m.mean = make([]float64, latent), make([]float64, windows*latent)
	for _, c := range codes {
		for j, v := range c {
			m.centre[j%latent] += float64(v) / float64(n*windows)
		}
	}
	all := mat.NewDense(n, windows*latent, nil)
	for i, c := range codes {
		for j, v := range c {
			all.Set(i, j, float64(v)-m.centre[j%latent])
		}
		floats.AddScaled(m.mean, 1/float64(n), all.RawRowView(i))
	}
	window := func(b int) mat.Matrix { return all.Slice(0, n, b*latent, (b+1)*latent) }
	m.products = make([][]*mat.Dense, windows)
	for k := range m.lag + 1 {
		pooled := mat.NewDense(latent, latent, nil)
		for b := k; b < windows; b++ {
			var product mat.Dense
			product.Mul(window(b-k).T(), window(b))
			product.Scale(1/float64(n), &product)
			m.products[b] = append(m.products[b], &product)
			pooled.Add(pooled, &product)
		}
		pooled.Scale(math.Pow(0.9, float64(k))/float64(windows), pooled)
		m.pooled = append(m.pooled, pooled)
	}
	return m
}

// prior returns the Gaussian with the moments of a mixture: the training codes, and with weight shrink
// a stationary process with the pooled covariance and some independent noise.
func (m moments) prior(shrink float64) (prior, error) {
	d := m.latent
	p := prior{m.windows, d, m.lag, make([]float64, m.windows*d), make([]float64, m.windows*d*(m.lag+1)*d)}
	mean := floats.ScaleTo(make([]float64, len(m.mean)), 1-shrink, m.mean)
	for j, v := range mean {
		p.mean[j] = v + m.centre[j%d]
	}
	noise := shrink * (0.01*mat.Trace(m.pooled[0])/float64(d) + 1e-4)
	for b := range m.windows {
		rows, first := p.block(b)
		size := (b+1)*d - first
		covariance := mat.NewSymDense(size, nil)
		for i := first; i < first+size; i++ {
			for j := i; j < first+size; j++ {
				k := j/d - i/d
				v := (1-shrink)*m.products[j/d][k].At(i%d, j%d) + shrink*m.pooled[k].At(i%d, j%d) - mean[i]*mean[j]
				if i == j {
					v += noise
				}
				covariance.SetSym(i-first, j-first, v)
			}
		}
		// With covariance = UᵀU, the last rows of U⁻ᵀ give the last window's innovation.
		var cholesky mat.Cholesky
		var inverse mat.TriDense
		if !cholesky.Factorize(covariance) || inverse.InverseTri(cholesky.RawU()) != nil {
			return prior{}, errors.New("the covariance of the training codes is singular; raise CodePenalty or lower LearningRate")
		}
		for i := range d {
			mat.Col(rows.RawRowView(i), size-d+i, &inverse)
		}
	}
	return p, nil
}

const priorMeanName, priorWhitenName = "prior/mean", "prior/whiten"

func (p prior) addTo(tensors map[string]store.Tensor) {
	tensors[priorMeanName] = store.Tensor{Shape: []int{p.windows, p.latent}, Data: nn.Convert[float32](p.mean)}
	tensors[priorWhitenName] = store.Tensor{Shape: []int{p.windows, p.latent, (p.lag + 1) * p.latent}, Data: nn.Convert[float32](p.whiten)}
}

func priorFrom(tensors map[string]store.Tensor, windows, latent int) (prior, error) {
	mean, whiten := tensors[priorMeanName].Data, tensors[priorWhitenName].Data
	block := windows * latent * latent
	if len(mean) != windows*latent || len(whiten) == 0 || len(whiten)%block != 0 || len(whiten)/block > windows {
		return prior{}, errors.New("its prior does not fit its network")
	}
	return prior{windows, latent, len(whiten)/block - 1, nn.Convert[float64](mean), nn.Convert[float64](whiten)}, nil
}
