package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A page is a figure with everything in its place.
type page struct {
	size  vg.Point
	parts []part
}

// A part is a frame, a colour bar or a legend. Its labels lie outside its box.
type part struct {
	left, top vg.Length // From the page's top left corner.
	size      vg.Point
	drawer
}

type drawer interface{ draw(draw.Canvas) }

func (p page) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	for _, part := range p.parts {
		corner := vg.Point{X: part.left, Y: p.size.Y - part.top - part.size.Y}
		part.draw(draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(part.size)}})
	}
}

// whole rounds up to whole points, so that images begin and end between pixels.
func whole(l vg.Length) vg.Length { return vg.Length(math.Ceil(float64(l) - 1e-6)) }

// layOut gives all panels one width, and makes the page as large as they and their labels need.
func layOut(rows []row, s style) page {
	columns := 0
	for _, r := range rows {
		if !r.wide {
			columns = max(columns, len(r.panels))
		}
	}
	width := s.curves.X
	if columns > 0 {
		width = whole(min(max(s.width/vg.Length(columns), s.narrowest), s.widest))
	}
	frames := make([][]*frame, len(rows))
	for i, r := range rows {
		if !r.wide {
			frames[i] = frameRow(rows, i, width, s)
		}
	}
	lefts := columnLefts(frames, max(columns, 1), width)
	for i, r := range rows {
		if r.wide {
			frames[i] = frameRow(rows, i, lefts[len(lefts)-1]+width, s)
		}
	}
	var indent vg.Length
	for _, fs := range frames {
		for j, f := range fs {
			if f != nil {
				left, _, _, _ := f.extents()
				indent = max(indent, whole(left-lefts[j]))
			}
		}
	}
	for j := range lefts {
		lefts[j] += margin + indent
	}
	p := page{size: vg.Point{Y: margin}}
	for i, r := range rows {
		if i > 0 {
			p.size.Y += gutter / 2
		}
		p.addRow(r, frames[i], lefts, s)
	}
	p.size = p.size.Add(vg.Point{X: margin, Y: margin})
	return p
}

// frameRow sizes the panels of row i. A vertical axis is numbered unless the panel on the left has
// the same, and the horizontal ones unless all are the same as those below.
func frameRow(rows []row, i int, width vg.Length, s style) []*frame {
	r := rows[i]
	size := vg.Point{X: width}
	for _, p := range r.panels {
		if r.wide {
			size.Y = s.curves.Y
		} else if p != nil && size.Y == 0 {
			size.Y = whole(width * vg.Length(p.aspect))
		}
	}
	frames := make([]*frame, len(r.panels))
	numberX := !repeatedBelow(rows, i)
	for j, p := range r.panels {
		if p == nil {
			continue
		}
		numberY := j == 0 || r.panels[j-1] == nil || !sameAxis(p.Y, r.panels[j-1].Y)
		frames[j] = newFrame(p, size, s, numberX, numberY)
	}
	return frames
}

// repeatedBelow reports whether each panel of row i has the horizontal axis of the next one down
// its column.
func repeatedBelow(rows []row, i int) bool {
	for j, p := range rows[i].panels {
		if p == nil {
			continue
		}
		k := slices.IndexFunc(rows[i+1:], func(r row) bool { return r.wide || j < len(r.panels) && r.panels[j] != nil })
		if k < 0 {
			return false
		}
		if below := rows[i+1+k]; below.wide != rows[i].wide || !sameAxis(p.X, below.panels[j].X) {
			return false
		}
	}
	return true
}

// columnLefts returns where each column starts, from the first. Columns are evenly spaced, and
// further apart only where a numbered vertical axis comes between two panels.
func columnLefts(frames [][]*frame, columns int, width vg.Length) []vg.Length {
	gaps, least := make([]vg.Length, columns), vg.Length(0)
	for _, fs := range frames {
		for j := 1; j < len(fs); j++ {
			if fs[j-1] == nil || fs[j] == nil {
				continue
			}
			_, right, _, _ := fs[j-1].extents()
			left, _, _, _ := fs[j].extents()
			gaps[j] = max(gaps[j], whole(right+gutter/2+left))
			if !fs[j].y.numbered {
				least = max(least, gaps[j])
			}
		}
	}
	lefts := make([]vg.Length, columns)
	for j := 1; j < columns; j++ {
		lefts[j] = lefts[j-1] + width + max(gaps[j], least, gutter+tickLength)
	}
	return lefts
}

// addRow puts a row at the bottom of the page, and enlarges the page to hold it.
func (p *page) addRow(r row, frames []*frame, lefts []vg.Length, s style) {
	var above, below vg.Length
	for _, f := range frames {
		if f != nil {
			_, _, top, bottom := f.extents()
			above, below = max(above, top), max(below, bottom)
		}
	}
	top := p.size.Y + whole(above)
	var last part
	var right vg.Length // Of the ink so far.
	for j, f := range frames {
		if f != nil {
			_, overhang, _, _ := f.extents()
			last, right = part{lefts[j], top, f.size, f}, lefts[j]+f.size.X+overhang
			p.parts = append(p.parts, last)
		}
	}
	height, next := last.size.Y, last.left+last.size.X+gutter
	if r.bar != nil {
		bar := newColourBar(r.bar, height, s)
		p.parts = append(p.parts, part{next, top, vg.Point{X: barWidth, Y: height}, bar})
		right = max(right, next+barWidth+bar.scale.beside())
	}
	if len(r.legend) > 0 {
		box := r.legend.arrange(s, height)
		place := part{next, top, box.size, box}
		if corner, ok := box.freeCorner(frames[0]); ok {
			place.left, place.top = last.left+corner.X, top+height-corner.Y-box.size.Y
		}
		p.parts = append(p.parts, place)
		right, below = max(right, place.left+box.size.X), max(below, box.size.Y-height)
	}
	p.size = vg.Point{X: max(p.size.X, whole(right)), Y: top + height + whole(below)}
}
