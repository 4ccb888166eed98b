package canvas

import (
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

type svgCanvas struct{ *vgsvg.Canvas }

// SVG returns a transparent canvas whose text stays editable.
func SVG(size vg.Point) vg.CanvasWriterTo { return svgCanvas{vgsvg.New(size.X, size.Y)} }

// svgRepairs mends vgsvg's markup. Each pattern has a < or a ", which vgsvg escapes in text.
var svgRepairs = strings.NewReplacer(
	`<svg `, `<svg stroke-linejoin="round" `,
	`<image `, `<image preserveAspectRatio="none" `,
	`"data:image/jpg;`, `"data:image/png;`,
	// Verdana has nearly the same widths, and is found where DejaVu Sans is not.
	`"font-family:DejaVu Sans;font-variant:none;`, `"font-family:'DejaVu Sans',Verdana,sans-serif;`,
)

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var b strings.Builder
	if _, err := c.Canvas.WriteTo(&b); err != nil {
		return 0, err
	}
	n, err := io.WriteString(w, svgRepairs.Replace(b.String()))
	return int64(n), err
}
