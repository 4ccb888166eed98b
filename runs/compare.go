package runs

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Comparison holds paired differences in one metric: from the trial that has the same seed and other
// settings, and one factor at its baseline.
type Comparison struct {
	Factors          []string // The names of the factors.
	Metric, Baseline string
	Rows             []Difference
}

// A Difference describes the trials at one setting. Its statistics cover the seeds at which both they
// and the baseline's succeeded.
type Difference struct {
	Setting []Level // One per factor.
	Pairs   int
	Mean    float64 // Of the metric less the baseline's; NaN without a pair.
	// Low and High are the ends of Student's 95% interval for that mean; NaN without two pairs.
	Low, High float64
}

// Significant reports whether the interval leaves out zero.
func (d Difference) Significant() bool { return d.Low > 0 || d.High < 0 }

// Compare returns how a metric differs, seed by seed, from that at the factor's value with the label baseline.
func (t *Table) Compare(metric, factor, baseline string) (*Comparison, error) {
	m := slices.Index(t.Metrics, metric)
	if m < 0 {
		return nil, unknown("metric", metric, t.Metrics)
	}
	base, err := t.Where(factor, baseline)
	if err != nil {
		return nil, err
	}
	k := slices.Index(t.Factors, factor)
	pair := func(r Row) string { return fmt.Sprintf("%#v %#v %d", r.Setting[:k], r.Setting[k+1:], r.Seed) }
	baselines := map[string]float64{}
	for _, r := range base.Rows {
		if r.Err == nil {
			baselines[pair(r)] = r.Values[m]
		}
	}
	c := &Comparison{Factors: t.Factors, Metric: metric, Baseline: baseline}
	for _, group := range t.bySetting() {
		if group[0].Setting[k].Label == baseline {
			continue
		}
		var gaps []float64
		for _, r := range group {
			if b, ok := baselines[pair(r)]; ok && r.Err == nil && !math.IsNaN(r.Values[m]-b) {
				gaps = append(gaps, r.Values[m]-b)
			}
		}
		c.Rows = append(c.Rows, newDifference(group[0].Setting, gaps))
	}
	return c, nil
}

func newDifference(setting []Level, gaps []float64) Difference {
	n, reach := float64(len(gaps)), math.NaN()
	mean, stdDev := stat.MeanStdDev(gaps, nil)
	if n > 1 {
		reach = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stdDev / math.Sqrt(n)
	}
	return Difference{Setting: setting, Pairs: len(gaps), Mean: mean, Low: mean - reach, High: mean + reach}
}

// String aligns the columns, like [Table.String].
func (c *Comparison) String() string {
	lines := [][]cell{textCells(append(slices.Clone(c.Factors), "pairs", c.Metric+" − "+c.Baseline, "95% from", "to", "significant"))}
	for _, d := range c.Rows {
		verdict := cell{shown: "no"}
		if d.Significant() {
			verdict.shown = "yes"
		}
		lines = append(lines, append(settingCells(d.Setting), digitsCell(strconv.Itoa(d.Pairs)), numberCell(d.Mean), numberCell(d.Low), numberCell(d.High), verdict))
	}
	return format(lines)
}
