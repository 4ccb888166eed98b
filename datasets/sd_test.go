package datasets_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
)

func TestWithSDPutsEachChannelsAfterThem(t *testing.T) {
	f := &field.Field{Grid: field.Grid{field.Span("t", 0, 1, 2)}, Channels: []field.Channel{{Name: "T", Unit: "K"}, {}}, Values: []float64{1, 2, 3, 4}}
	sd := &field.Field{Grid: f.Grid, Channels: f.Channels, Values: []float64{5, 6, 7, 8}}
	both, err := datasets.WithSD(f, sd)
	if err != nil || !slices.Equal(both.Values, []float64{1, 2, 5, 6, 3, 4, 7, 8}) ||
		!slices.Equal(both.Channels, []field.Channel{{Name: "T", Unit: "K"}, {Name: "u1"}, {Name: "T_sd", Unit: "K"}, {Name: "u1_sd"}}) {
		t.Errorf("got %+v and %v", both, err)
	}
	sd.Grid = field.Grid{field.Span("t", 0, 2, 2)}
	if _, err := datasets.WithSD(f, sd); err == nil {
		t.Error("another grid was accepted")
	}
}

func TestReadingsBearTheirSensorsNames(t *testing.T) {
	for text, want := range map[string][]string{
		"t,sensor,x,u\n0,a,0,1\n0,b,1,1\n1,a,0.5,1\n1,b,2,1\n": {"a", "b", "a", "b"},
		"t,id,x,u\n0,r1,0,1\n0,r2,1,1\n1,r3,0,1\n1,r4,1,1\n":   {"", "", "", ""},
		"t,x=0,x=1\n0,1,2\n": {"x=0", "x=1"},
		"t,x,u\n0,0,1\n":     {""},
	} {
		path := filepath.Join(t.TempDir(), "table.csv")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		table, err := datasets.ReadTable(path, datasets.TableOptions{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := table.Readings()
		if err != nil || !slices.EqualFunc(r.Points, want, func(p field.Reading, name string) bool { return p.Sensor == name }) {
			t.Errorf("%q gave %+v and %v, want the sensors %q", text, r.Points, err, want)
		}
	}
}
