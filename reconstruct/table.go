package reconstruct

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/goursat-lab/goursat/field"
)

// A Table compares methods on readings that they did not see.
type Table struct {
	HeldOut  string // How the readings were held out, such as "whole sensors, in 8 folds".
	Held     int    // How many were.
	Channels []field.Channel
	Rows     []Row // One per method, in their order.
	// Combined is the weighted mean's own row. Each reading is scored with weights that were chosen without it.
	Combined Row
}

// A Row is one method's result. Its slices have a value per channel, and the errors are NaN where nothing
// was scored. They are errors against readings, so they include the readings' noise.
type Row struct {
	Method string
	RMSE   []float64 // On the held-out readings.
	// Expected is the RMSE foreseen at the unobserved points, which may lie nearer to the readings than the
	// held-out ones did, or further. The weights follow it.
	Expected []float64
	Weight   []float64
	Note     string // What sets its errors apart from the others', if anything.
	Err      error  // Why the method was left out, or nil.
}

func (c *contest) table(b *blend) Table {
	t := Table{HeldOut: c.plan.text, Held: len(c.plan.held()), Channels: c.readings.Channels, Combined: Row{Method: "combined"}}
	for _, e := range c.entries {
		if e.retired != nil {
			t.Rows = append(t.Rows, *e.retired)
			continue
		}
		row, m := Row{Method: e.Name, Err: e.err}, slices.Index(b.entries, e)
		for _, v := range b.channels {
			if m < 0 {
				row.add(math.NaN(), math.NaN(), 0)
			} else {
				row.add(v.heldOut[m], v.expected[m], v.weights[m])
			}
		}
		t.Rows = append(t.Rows, row)
	}
	for _, v := range b.channels {
		t.Combined.add(v.combined[0], v.combined[1], 1)
	}
	return t
}

func (r *Row) add(rmse, expected, weight float64) {
	r.RMSE, r.Expected, r.Weight = append(r.RMSE, rmse), append(r.Expected, expected), append(r.Weight, weight)
}

// String aligns the rows, with a block for each channel and then the reasons of those that failed.
func (t Table) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "held out %d readings: %s\n", t.Held, t.HeldOut)
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for c := range t.Combined.RMSE {
		title, unit := "method", ""
		if c < len(t.Channels) && t.Channels[c].Unit != "" {
			unit = " (" + t.Channels[c].Unit + ")"
		}
		if len(t.Channels) > 1 {
			title = cmp.Or(t.Channels[c].Name, fmt.Sprint("channel ", c))
		}
		line := func(name, rmse, expected, weight string) {
			_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", strings.Join(strings.Fields(name), " "), rmse, expected, weight)
		}
		line(title, "held-out RMSE"+unit, "expected in the gaps", "weight")
		for _, row := range append(slices.Clone(t.Rows), t.Combined) {
			if row.Err == nil {
				line(row.Method, number(row.RMSE[c]), number(row.Expected[c]), fmt.Sprintf("%.2f", row.Weight[c]))
			}
		}
	}
	_ = w.Flush()
	for _, row := range t.Rows {
		if row.Err != nil {
			fmt.Fprintf(&b, "%s was left out: %v\n", row.Method, row.Err)
		} else if row.Note != "" {
			fmt.Fprintln(&b, row.Method, row.Note)
		}
	}
	return b.String()
}

func number(v float64) string {
	if math.IsNaN(v) {
		return "-"
	}
	return fmt.Sprintf("%.4g", v)
}
