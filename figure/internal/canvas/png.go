package canvas

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"io"
	"math"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

type pngCanvas struct {
	*vgimg.Canvas
	small bool
}

// PNG returns a white canvas with dpi pixels to the inch.
func PNG(size vg.Point, dpi int) vg.CanvasWriterTo {
	return pngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dpi))}
}

// SmallPNG is like PNG, but writes 256 colours at most. That is hard to see and halves the file.
func SmallPNG(size vg.Point, dpi int) vg.CanvasWriterTo {
	c := PNG(size, dpi).(pngCanvas)
	c.small = true
	return c
}

// Pixels returns what has been drawn on a canvas from PNG.
func Pixels(c vg.Canvas) *image.RGBA { return c.(pngCanvas).Image().(*image.RGBA) }

// place copies an image to r if that lies on as many whole pixels, and reports whether it does. DrawImage would
// interpolate, which takes ten times as long.
func (c pngCanvas) place(r vg.Rectangle, img image.Image) bool {
	pixels, whole := Pixels(c), true
	dots := func(l vg.Length) int {
		exact := l.Dots(c.DPI())
		whole = whole && math.Abs(exact-math.Round(exact)) < 1e-6
		return int(math.Round(exact))
	}
	to := image.Rect(dots(r.Min.X), pixels.Rect.Dy()-dots(r.Max.Y), dots(r.Max.X), pixels.Rect.Dy()-dots(r.Min.Y))
	if whole = whole && to.Size() == img.Bounds().Size(); whole {
		draw.Draw(pixels, to, img, img.Bounds().Min, draw.Over)
	}
	return whole
}

func (c pngCanvas) WriteTo(w io.Writer) (int64, error) {
	var img image.Image = c.Image()
	if c.small {
		img = reduce(img.(*image.RGBA))
	}
	var b bytes.Buffer
	if err := png.Encode(&b, img); err != nil {
		return 0, err
	}
	return b.WriteTo(w)
}

// FillString fills the outlines of the glyphs, which stay sharp at any position and angle.
func (c pngCanvas) FillString(f font.Face, at vg.Point, text string) {
	var buf sfnt.Buffer
	var path vg.Path
	ppem, unit := fontUnits(f)
	for g := range glyphs(f, text) {
		place := func(p fixed.Point26_6) vg.Point {
			return at.Add(vg.Point{X: g.x + vg.Length(p.X)*unit, Y: -vg.Length(p.Y) * unit})
		}
		segments, _ := f.Face.LoadGlyph(&buf, g.index, ppem, nil) // Nothing is drawn without an outline.
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(place(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(place(s.Args[0]))
			case sfnt.SegmentOpQuadTo:
				path.QuadTo(place(s.Args[0]), place(s.Args[1]))
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(place(s.Args[0]), place(s.Args[1]), place(s.Args[2]))
			}
		}
	}
	c.Fill(path)
}
