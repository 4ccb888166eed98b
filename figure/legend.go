package figure

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A legend holds all curves of a panel. It lists those with a label, and keeps clear of them all.
type legend []*curve

// A legendBox is a legend with its size settled.
type legendBox struct {
	size    vg.Point
	entries []legendEntry
}

type legendEntry struct {
	*curve
	text      block
	left, top vg.Length // From the box's top left corner.
}

const (
	sampleLength = 16 // Of the line beside a label.
	labelWidth   = 20 // At which a label is wrapped, in font sizes.
)

// placeLegend puts the legend in a free corner of f or, if there is none, beside or under it.
func (f *frame) placeLegend(s style, beside bool) {
	width, under := labelWidth*s.label, f.y.beside()+f.size.X // Under the panel it may reach below the vertical axis too.
	if !beside {
		width = min(width, under-sampleLength-2*pad)
	}
	var entries []legendEntry
	for _, c := range f.legend {
		if text := wrap(c.Label, s.label, width); len(text.lines) > 0 {
			entries = append(entries, legendEntry{curve: c, text: text})
		}
	}
	if len(entries) == 0 {
		return
	}
	box := inColumns(entries, f.size.Y)
	corner, free := f.freeCorner(box.size)
	switch {
	case free:
	case beside:
		corner = vg.Point{X: f.size.X + gutter, Y: f.size.Y - box.size.Y}
	default:
		box = inColumns(entries, 0)
		for height := vg.Length(0); box.size.X > under && box.entries[len(entries)-1].left > 0; height += s.label {
			box = inColumns(entries, height)
		}
		corner = vg.Point{X: min((f.size.X-box.size.X)/2, f.size.X-box.size.X), Y: -f.x.below() - pad - box.size.Y}
	}
	f.legendBox, f.legendAt = box, corner
}

// inColumns lists the entries in as many columns as they need to stay within the height.
func inColumns(entries []legendEntry, height vg.Length) (box legendBox) {
	var left, top vg.Length
	for _, e := range entries {
		if top > 0 && top+e.text.height() > height {
			left, top = box.size.X+gutter, 0
		}
		e.left, e.top = left, top
		box.entries = append(box.entries, e)
		box.size = vg.Point{X: max(box.size.X, left+sampleLength+2*pad+e.text.width()), Y: max(box.size.Y, top+e.text.height())}
		top += e.text.height() + pad/2
	}
	return box
}

// freeCorner returns the bottom left corner of a place in f where a box is clear of all curves and bands.
func (f *frame) freeCorner(size vg.Point) (corner vg.Point, ok bool) {
	const inset, clearance = 6, 4
	room := f.size.Sub(size).Sub(vg.Point{X: 2 * inset, Y: 2 * inset})
	if room.X < 0 || room.Y < 0 {
		return vg.Point{}, false
	}
	var lines, bands [][]vg.Point
	for _, c := range f.legend {
		lines = append(lines, c.placeLine(vg.Rectangle{Max: f.size}, f.Plot)...)
		bands = append(bands, c.placeBand(vg.Rectangle{Max: f.size}, f.Plot)...)
	}
	for _, at := range [][2]vg.Length{{1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 0.5}, {0, 0.5}, {0.5, 1}, {0.5, 0}} {
		corner = vg.Point{X: inset + at[0]*room.X, Y: inset + at[1]*room.Y}
		space := vg.Point{X: clearance, Y: clearance}
		if !crosses(lines, bands, vg.Rectangle{Min: corner.Sub(space), Max: corner.Add(size).Add(space)}) {
			return corner, true
		}
	}
	return vg.Point{}, false
}

// crosses reports whether any of the lines or polygons enters r.
func crosses(lines, polygons [][]vg.Point, r vg.Rectangle) bool {
	c := draw.Canvas{Rectangle: r}
	for _, line := range lines {
		if c.Contains(line[0]) || len(c.ClipLinesXY(line)) > 0 {
			return true
		}
	}
	for _, polygon := range polygons {
		if len(c.ClipPolygonXY(polygon)) > 0 {
			return true
		}
	}
	return false
}

func (b legendBox) draw(c draw.Canvas) {
	for _, e := range b.entries {
		x, top := c.Min.X+e.left, c.Max.Y-e.top
		y := top - leading*e.text.size/2
		if half := 0.4 * e.text.size; e.Low != nil {
			c.SetColor(e.bandColour())
			c.Fill(vg.Rectangle{Min: vg.Point{X: x, Y: y - half}, Max: vg.Point{X: x + sampleLength, Y: y + half}}.Path())
		}
		c.StrokeLine2(e.line, x, y, x+sampleLength, y)
		if e.marked() {
			c.DrawGlyphNoClip(e.marker, vg.Point{X: x + sampleLength/2, Y: y})
		}
		e.text.draw(c, vg.Point{X: x + sampleLength + 2*pad, Y: top}, draw.XLeft)
	}
}
