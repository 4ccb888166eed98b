package figure

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/janpfeifer/gonb/gonbui/protocol"
)

func ramp(slope float64) *Figure { return Curves(Axes{}, Series{Y: []float64{0, slope}}) }

func TestSliderHoldsEveryFigureAndShowsTheMiddleOne(t *testing.T) {
	const label = `"><img src=x></code> & $w$ %s`
	values := []float64{0, 0.30000000000000004, 1}
	bundle := must(slider(label, values, ramp)).Data
	var page struct {
		Texts []string `xml:"div>code"`
		Input struct {
			Type  string `xml:"type,attr"`
			Max   int    `xml:"max,attr"`
			Value int    `xml:"value,attr"`
			Label string `xml:"aria-label,attr"`
		} `xml:"div>input"`
		Images []struct {
			Source string `xml:"src,attr"`
		} `xml:"img"`
		Script []byte `xml:"script"`
	}
	d := xml.NewDecoder(strings.NewReader(bundle[protocol.MIMETextHTML].(string)))
	d.Strict, d.AutoClose = false, xml.HTMLAutoClose
	if err := d.Decode(&page); err != nil {
		t.Fatal(err)
	}
	if in := page.Input; !slices.Equal(page.Texts, []string{label, "0.3"}) || in.Type != "range" || in.Max != 2 || in.Value != 1 || in.Label != label {
		t.Errorf("the texts are %q, and the input is %+v", page.Texts, in)
	}
	middle := must(ramp(values[1]).cellPNG())
	if len(page.Images) != 1 || page.Images[0].Source != pngURL(middle) || !bytes.Equal(bundle[protocol.MIMEImagePNG].([]byte), middle) {
		t.Error("the middle figure is not the only image")
	}
	var stops []struct{ Text, Source string }
	if err := json.Unmarshal(page.Script, &stops); err != nil || len(stops) != len(values) {
		t.Fatalf("there are %d stops: %v", len(stops), err)
	}
	for i, text := range []string{"0", "0.3", "1"} {
		if stops[i].Text != text || stops[i].Source != pngURL(must(ramp(values[i]).cellPNG())) {
			t.Errorf("stop %d, %q, is not the figure for %s", i, stops[i].Text, text)
		}
	}
}

func TestBadSliders(t *testing.T) {
	_, drawing := slider("w", []float64{2}, func(float64) *Figure { return nil })
	for want, err := range map[string]error{
		"no values":             ShowSlider("w", nil, ramp),
		"over the limit of 101": ShowSlider("w", make([]float64, 102), ramp),
		"value 1 is NaN":        ShowSlider("w", []float64{0, math.NaN()}, ramp),
		"draw is nil":           ShowSlider("w", []float64{0}, nil),
		"characters":            ShowSlider(strings.Repeat("w", maxText+1), []float64{0}, ramp),
		"in a notebook only":    ShowSlider("w", []float64{0}, ramp),
		"slider's value 2":      drawing,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
