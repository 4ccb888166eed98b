package runs_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/runs"
)

// scores has errors of seed × rate for "ours" and seed × 0.14 for "a|b_c", which fails once.
func scores() *runs.Table {
	table, err := runs.Sweep(context.Background(), config{}, []uint64{1, 2, 3}, func(_ context.Context, c config, seed uint64) ([]runs.Metric, error) {
		if c.Name == "ours" {
			return []runs.Metric{{Name: "error", Value: float64(seed) * c.Rate}, {Name: "weights", Value: 1200}}, nil
		}
		if c.Rate > 0.1 && seed == 2 {
			return nil, errors.New("diverged")
		}
		return []runs.Metric{{Name: "error", Value: float64(seed) * 0.14}, {Name: "weights", Value: 30}}, nil
	}, names("ours", "a|b_c"), rates(0.1, 0.2))
	if err != nil {
		panic(err)
	}
	return table
}

func ExampleSummary_Typeset() {
	table, err := scores().Summary().Typeset(runs.Layout{Metrics: []string{"error"}, Across: "rate", Lowest: []string{"error"}, Digits: 2})
	if err != nil {
		panic(err)
	}
	fmt.Print(table.Markdown(), table.LaTeX())
	// Output:
	// | name    | error, rate = 0.1 | error, rate = 0.2        |
	// | :--     | --:               | --:                      |
	// | ours    | **0.20** ± 0.10   | 0.40 ± 0.20              |
	// | a\|b\_c | 0.28 ± 0.14       | **0.28** ± 0.20 (2 of 3) |
	// % Needs \usepackage{booktabs}.
	// \begin{tabular}{lrr}
	// \toprule
	//  & \multicolumn{2}{c}{error} \\
	// \cmidrule(lr){2-3}
	// name            & rate = 0.1               & rate = 0.2                        \\
	// \midrule
	// ours            & \textbf{0.20} $\pm$ 0.10 & 0.40 $\pm$ 0.20                   \\
	// a\textbar{}b\_c & 0.28 $\pm$ 0.14          & \textbf{0.28} $\pm$ 0.20 (2 of 3) \\
	// \bottomrule
	// \end{tabular}
}

// squeezed returns a table's rows, less its header, with single spaces.
func squeezed(t *runs.PaperTable) string {
	lines := strings.Split(t.String(), "\n")[1:]
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, " / ")
}

func TestTheBestIsBold(t *testing.T) {
	e, w := []string{"error"}, []string{"weights"}
	for want, layout := range map[string]runs.Layout{
		"ours 0.1 0.2* ± 0.1 / ours 0.2 0.4 ± 0.2 / a|b_c 0.1 0.3 ± 0.1 / a|b_c 0.2 0.3 ± 0.2 (2 of 3)":  {Metrics: e, Lowest: e, Digits: 1},
		"ours 0.1 0.2* ± 0.1 / ours 0.2 0.4 ± 0.2 / a|b_c 0.1 0.3 ± 0.1 / a|b_c 0.2 0.3* ± 0.2 (2 of 3)": {Metrics: e, Lowest: e, Digits: 1, Among: "name"},
		"0.1 0.2 ± 0.1 0.3* ± 0.1 / 0.2 0.4* ± 0.2 0.3 ± 0.2 (2 of 3)":                                   {Metrics: e, Highest: e, Digits: 1, Among: "name", Across: "name"},
		"ours 0.1 1200* / ours 0.2 1200* / a|b_c 0.1 30 / a|b_c 0.2 30 (2 of 3)":                         {Metrics: w, Highest: w},
	} {
		table, err := scores().Summary().Typeset(layout)
		check(t, err)
		if got := squeezed(table); got != want {
			t.Errorf("%+v gives\n%s, want\n%s", layout, got, want)
		}
	}
}

func TestNumbersAreRounded(t *testing.T) {
	nan := math.NaN()
	for want, values := range map[string][][2]float64{
		"0.0123* ± 0.0040 / 1.5000 ± 0.2500": {{0.01234, 0.004}, {1.5, 0.25}},
		"0.100* / 0.100* / 0.101 / –":        {{0.09999, nan}, {0.1004, nan}, {0.1006, nan}, {nan, nan}},
		"(−3.14* ± 0.20)×10⁻⁷ / 2.00 ± 0.00": {{-3.14159e-7, 2e-8}, {2, 0}},
		"1.00*×10⁻³¹⁰ / 1.00×10³⁰⁰ / ∞":      {{1e-310, nan}, {1e300, nan}, {math.Inf(1), nan}},
		"0.00 ± 0.50 / –":                    {{0, 0.5}, {nan, nan}},
	} {
		s := &runs.Summary{Factors: []string{"f"}, Metrics: []string{"m"}}
		for i, v := range values {
			s.Rows = append(s.Rows, runs.SummaryRow{Setting: []runs.Level{{Label: strings.Repeat(" ", i)}}, Mean: v[:1], StdDev: v[1:]})
		}
		table, err := s.Typeset(runs.Layout{Lowest: []string{"m"}})
		check(t, err)
		if got := squeezed(table); got != want {
			t.Errorf("%v reads %q, want %q", values, got, want)
		}
	}
}

func TestDifferencesAreTypeset(t *testing.T) {
	c := &runs.Comparison{Factors: []string{"f"}, Metric: "m", Baseline: "=old", Rows: []runs.Difference{
		{Setting: []runs.Level{{Label: "a"}}, Pairs: 3, Mean: -0.02, Low: -0.03, High: -0.01},
		{Setting: []runs.Level{{Label: "=b"}}, Pairs: 3, Mean: 1, Low: -1e-9, High: 2},
		{Setting: []runs.Level{{Label: "c"}}, Pairs: 1, Mean: 0.5, Low: math.NaN(), High: math.NaN()},
	}}
	if got, want := squeezed(c.Typeset()), "a 3 −0.0200* −0.0300 −0.0100 / =b 3 1.00 0.00 2.00 / c 1 0.500 – –"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := readCSV(t, c.Typeset().Save)[2], []string{"'=b", "3", "1", "-1e-09", "2"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPaperTableFiles(t *testing.T) {
	table, err := scores().Summary().Typeset(runs.Layout{Metrics: []string{"weights"}, Across: "name"})
	check(t, err)
	if got, want := readCSV(t, table.Save), [][]string{
		{"rate", "weights, ours", "weights, ours sd", "weights, ours seeds", "weights, a|b_c", "weights, a|b_c sd", "weights, a|b_c seeds"},
		{"0.1", "1200", "0", "3", "30", "0", "3"},
		{"0.2", "1200", "0", "3", "30", "0", "2"},
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, want := range map[string]string{"a.tex": table.LaTeX(), "new/a.MD": table.Markdown()} {
		path := filepath.Join(t.TempDir(), name)
		check(t, table.Save(path))
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q (error %v)", name, got, err)
		}
	}
	wantError(t, table.Save(filepath.Join(t.TempDir(), "a.xlsx")), ".tex, .md or .csv")
}

func TestBadLayouts(t *testing.T) {
	e := []string{"error"}
	for want, layout := range map[string]runs.Layout{
		`no metric "rmse"`:        {Lowest: []string{"rmse"}},
		`no factor "error"`:       {Across: "error"},
		`no factor "seed"`:        {Among: "seed"},
		"both Lowest and Highest": {Lowest: e, Highest: e},
		"no Metrics":              {Metrics: []string{}},
		"Digits is 16":            {Digits: 16},
	} {
		_, err := scores().Summary().Typeset(layout)
		wantError(t, err, want)
	}
	row := runs.SummaryRow{Mean: []float64{1}}
	for want, s := range map[string]*runs.Summary{
		"no rows":     nil,
		"row 1":       {Factors: e, Metrics: e, Rows: []runs.SummaryRow{row}},
		"same labels": {Metrics: e, Rows: []runs.SummaryRow{row, row}},
	} {
		_, err := s.Typeset(runs.Layout{})
		wantError(t, err, want)
	}
}
