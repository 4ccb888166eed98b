package figure

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// maxSliderValues keeps a notebook small, for it holds a picture for each value.
const maxSliderValues = 101

// sliderPage holds one image; the others are data that the input's handler reads. Where scripts are
// stripped, that one is left. It has no ids, which a second view of the output would repeat.
// JupyterLab would take the arrow keys, were its shortcuts not suppressed.
const sliderPage = `<div><div style="display:flex;align-items:center;gap:0.5em">%s` +
	`<input type="range" min="0" max="%d" step="1" value="%d" autocomplete="off" aria-label="%s" style="width:18em"
data-lm-suppress-shortcuts="true" oninput="
const box = this.parentNode.parentNode;
box.stops ??= JSON.parse(box.querySelector('script').textContent);
box.querySelector('img').src = box.stops[this.value].Source;
this.nextElementSibling.textContent = box.stops[this.value].Text;
">%s</div><img alt="figure at the chosen value" src="%s"><script type="application/json">%s</script></div>`

// ShowSlider displays in the current notebook cell a slider that switches between the figures that
// draw returns for up to 101 values. It calls draw for each value in turn before it displays
// anything, so the slider needs no running cell or kernel.
//
// The slider starts at the middle value. Viewers that run no scripts, such as JupyterLab with a
// notebook that is not trusted, show that figure alone.
func ShowSlider(label string, values []float64, draw func(value float64) *Figure) error {
	if err := checkSlider(label, values, draw); err != nil {
		return fmt.Errorf("figure: ShowSlider: %w", err)
	}
	if !gonbui.IsNotebook {
		return errors.New("figure: ShowSlider works in a notebook only; elsewhere Save each figure, or a Stack of them")
	}
	data, err := slider(oneLine(label), values, draw)
	if err != nil {
		return err
	}
	gonbui.SendData(data)
	gonbui.Sync() // The cell's process may end at once.
	return gonbui.Error()
}

func checkSlider(label string, values []float64, draw func(float64) *Figure) error {
	switch bad := slices.IndexFunc(values, math.IsNaN); {
	case len(values) == 0:
		return errors.New("there are no values; give one or more")
	case len(values) > maxSliderValues:
		return fmt.Errorf("there are %d values, over the limit of %d; take larger steps", len(values), maxSliderValues)
	case bad >= 0:
		return fmt.Errorf("value %d is NaN, want a number", bad)
	case draw == nil:
		return errors.New("draw is nil; give a function that returns the figure for a value")
	}
	return checkText(label)
}

// slider returns the slider as HTML, with its middle figure as a PNG for other viewers.
func slider(label string, values []float64, draw func(float64) *Figure) (*protocol.DisplayData, error) {
	stops, middle := make([]struct{ Text, Source string }, len(values)), len(values)/2
	var still []byte
	for i, v := range values {
		stops[i].Text = strconv.FormatFloat(v, 'g', 6, 64)
		png, err := draw(v).cellPNG()
		if err != nil {
			return nil, fmt.Errorf("%w (at the slider's value %s)", err, stops[i].Text)
		}
		if stops[i].Source = pngURL(png); i == middle {
			still = png
		}
	}
	data, err := json.Marshal(stops)
	if err != nil {
		return nil, fmt.Errorf("figure: ShowSlider: %w", err)
	}
	name, start := html.EscapeString(label), stops[middle]
	return &protocol.DisplayData{Data: map[protocol.MIMEType]any{
		protocol.MIMETextHTML:  fmt.Sprintf(sliderPage, code(label), len(values)-1, middle, name, code(start.Text), start.Source, data),
		protocol.MIMEImagePNG:  still,
		protocol.MIMETextPlain: label + " = " + start.Text,
	}}, nil
}

// pngURL returns the URL that holds a PNG file.
func pngURL(png []byte) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)
}
