package runs

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
)

// Seeds move every method alike by far more than the methods differ, so only pairing can tell them apart.
func TestCompareIsPairedBySeedAndSetting(t *testing.T) {
	type config struct {
		method string
		size   float64
	}
	gaps := map[string][]float64{"base": {0, 0, 0}, "better": {-0.9, -1, -1.1}, "level": {1, -2, 4}, "flaky": {1}}
	table, err := Sweep(t.Context(), config{}, []uint64{0, 1, 2}, func(_ context.Context, c config, seed uint64) ([]Metric, error) {
		if int(seed) >= len(gaps[c.method]) {
			return nil, errors.New("diverged")
		}
		return []Metric{{"error", 100*float64(seed) + c.size + gaps[c.method][seed]}}, nil
	},
		Vary("method", func(c *config, m string) { c.method = m }, "better", "base", "level", "flaky"),
		Vary("size", func(c *config, n float64) { c.size = n }, 10, 20))
	if err != nil {
		t.Fatal(err)
	}
	c, err := table.Compare("error", "method", "base")
	if err != nil || len(c.Rows) != 6 {
		t.Fatalf("got %v, %v; want 6 rows", c, err)
	}
	reach := 4.302653 * 0.1 / math.Sqrt(3) // From a table of Student's t with two degrees of freedom.
	for _, d := range c.Rows[:2] {
		if !(math.Abs(d.Low+1+reach) < 1e-6 && math.Abs(d.High+1-reach) < 1e-6) || !d.Significant() {
			t.Errorf("got %+v, want a significant -1 ± %g", d, reach)
		}
	}
	if d := c.Rows[2]; d.Mean != 1 || d.Significant() {
		t.Errorf("got %+v, want a mean of 1 that is not significant", d)
	}
	if d := c.Rows[4]; d.Pairs != 1 || !math.IsNaN(d.Low) || d.Significant() {
		t.Errorf("got %+v, want one pair and no interval", d)
	}
	if text := c.String(); strings.Count(text, "yes") != 2 {
		t.Errorf("want two significant rows in\n%s", text)
	}
	for _, bad := range [][3]string{{"eror", "method", "base"}, {"error", "model", "base"}, {"error", "method", "best"}} {
		if _, err := table.Compare(bad[0], bad[1], bad[2]); err == nil || !strings.Contains(err.Error(), "choose from") {
			t.Errorf("Compare%q gave %v, want the known names", bad, err)
		}
	}
}
