package figure

import (
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A legend holds all curves of a panel. It lists those with a label, and keeps clear of them all.
type legend []*curve

// A legendBox is a legend with its size settled.
type legendBox struct {
	legend
	size    vg.Point
	entries []legendEntry
}

type legendEntry struct {
	*curve
	text      block
	left, top vg.Length // From the box's top left corner.
}

const (
	sampleLength = 16  // Of the line beside a label.
	labelWidth   = 160 // At which a label is wrapped.
)

// arrange lists the labels in as many columns as they need to stay within the height.
func (l legend) arrange(s style, height vg.Length) legendBox {
	box := legendBox{legend: l}
	var left, top vg.Length
	for _, c := range l {
		text := wrap(c.label, s.label, labelWidth)
		if len(text.lines) == 0 {
			continue
		}
		if top > 0 && top+text.height() > height {
			left, top = box.size.X+gutter, 0
		}
		box.entries = append(box.entries, legendEntry{c, text, left, top})
		box.size = vg.Point{X: max(box.size.X, left+sampleLength+2*pad+text.width()), Y: max(box.size.Y, top+text.height())}
		top += text.height() + pad/2
	}
	return box
}

// freeCorner returns the bottom left corner of a place in f where the box is clear of all curves.
func (b legendBox) freeCorner(f *frame) (corner vg.Point, ok bool) {
	const inset, clearance = 6, 4
	room := f.size.Sub(b.size).Sub(vg.Point{X: 2 * inset, Y: 2 * inset})
	if room.X < 0 || room.Y < 0 {
		return vg.Point{}, false
	}
	var pieces [][]vg.Point
	for _, c := range b.legend {
		pieces = append(pieces, c.place(vg.Rectangle{Max: f.size}, f.Plot)...)
	}
	for _, at := range [][2]vg.Length{{1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 0.5}, {0, 0.5}, {0.5, 1}, {0.5, 0}} {
		corner = vg.Point{X: inset + at[0]*room.X, Y: inset + at[1]*room.Y}
		space := vg.Point{X: clearance, Y: clearance}
		if !crosses(pieces, vg.Rectangle{Min: corner.Sub(space), Max: corner.Add(b.size).Add(space)}) {
			return corner, true
		}
	}
	return vg.Point{}, false
}

// crosses reports whether any of the lines enters r.
func crosses(lines [][]vg.Point, r vg.Rectangle) bool {
	c := draw.Canvas{Rectangle: r}
	for _, line := range lines {
		if c.Contains(line[0]) || len(c.ClipLinesXY(line)) > 0 {
			return true
		}
	}
	return false
}

func (b legendBox) draw(c draw.Canvas) {
	for _, e := range b.entries {
		x, top := c.Min.X+e.left, c.Max.Y-e.top
		y := top - leading*e.text.size/2
		c.StrokeLine2(e.line, x, y, x+sampleLength, y)
		if e.marked {
			c.DrawGlyphNoClip(e.marker, vg.Point{X: x + sampleLength/2, Y: y})
		}
		e.text.draw(c, vg.Point{X: x + sampleLength + 2*pad, Y: top}, draw.XLeft)
	}
}
