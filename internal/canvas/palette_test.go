package canvas

import (
	"image"
	"image/color"
	"testing"
)

func TestReduceKeepsCommonColoursAndStaysNearTheRest(t *testing.T) {
	white := color.RGBA{255, 255, 255, 255}
	img := image.NewRGBA(image.Rect(0, 0, 256, 8))
	for x := range 256 {
		v := uint8(x)
		for y, c := range []color.RGBA{{v, v, v, 255}, {v, 0, 99, 255}, {0, v, 255 - v, 255}, {255, v, 0, 255}, white, white, white, white} {
			img.SetRGBA(x, y, c)
		}
	}
	reduced := reduce(img)
	for y := range 8 {
		for x := range 256 {
			want, got := img.RGBAAt(x, y), reduced.At(x, y).(color.RGBA)
			r, g, b := int(got.R)-int(want.R), int(got.G)-int(want.G), int(got.B)-int(want.B)
			if r*r+g*g+b*b > 36 || want == white && got != white {
				t.Fatalf("%v became %v", want, got)
			}
		}
	}
}
