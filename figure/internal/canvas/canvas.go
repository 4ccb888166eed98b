package canvas

import (
	"image"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// PrintDPI is the resolution of images in SVG and PDF, and suits a PNG that will be printed.
// It is a multiple of 72, so that whole points fall between pixels.
const PrintDPI = 360

// inner returns the canvas that c draws on.
func inner(c vg.Canvas) vg.Canvas {
	if c, ok := c.(draw.Canvas); ok {
		return inner(c.Canvas)
	}
	return c
}

// pixel returns the size of a pixel on c.
func pixel(c vg.Canvas) vg.Length {
	if c, ok := inner(c).(pngCanvas); ok {
		return vg.Inch / vg.Length(c.DPI())
	}
	return vg.Inch / PrintDPI
}

// maxPixels bounds an image in SVG and PDF, and so keeps one of 256 colours under a megabyte.
const maxPixels = 900_000

// Paint fills c with the image that paint makes, given c's size in pixels. Viewers then have
// nothing to interpolate, so they all show the same. In SVG and PDF a very large image is coarser.
func Paint(c draw.Canvas, paint func(width, height int) image.Image) {
	size := c.Size().Scale(1 / pixel(c))
	png, raster := inner(c).(pngCanvas)
	if !raster && size.X*size.Y > maxPixels {
		size = size.Scale(vg.Length(math.Sqrt(float64(maxPixels / (size.X * size.Y)))))
	}
	img := paint(int(math.Round(float64(size.X))), int(math.Round(float64(size.Y))))
	if !raster || !png.place(c.Rectangle, img) {
		c.DrawImage(c.Rectangle, img)
	}
}

// Snap moves p to the centre of its pixel, where a thin horizontal or vertical line is sharp.
func Snap(c draw.Canvas, p vg.Point) vg.Point {
	size := pixel(c)
	snap := func(l vg.Length) vg.Length { return size * vg.Length(math.Floor(float64(l/size)+1e-6)+0.5) }
	return vg.Point{X: snap(p.X), Y: snap(p.Y)}
}
