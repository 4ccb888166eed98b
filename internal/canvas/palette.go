package canvas

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"
)

// reduce returns img in at most 256 colours. The commonest colours are kept exactly, and every
// other moves to a kept one that is within the smallest distance that allows it.
func reduce(img *image.RGBA) *image.Paletted {
	// runs visits each stretch of pixels of one colour, which saves most look-ups in a figure.
	runs := func(visit func(c color.RGBA, from, to int)) {
		at := func(i int) [4]uint8 { return [4]uint8(img.Pix[4*i:]) }
		for from, to, n := 0, 0, len(img.Pix)/4; from < n; from = to {
			c := at(from)
			for to < n && at(to) == c {
				to++
			}
			visit(color.RGBA{c[0], c[1], c[2], c[3]}, from, to)
		}
	}
	counts := map[color.RGBA]int{}
	runs(func(c color.RGBA, from, to int) { counts[c] += to - from })
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B))
	})
	var palette color.Palette
	for limit := 0; palette == nil; limit += 2 + limit/3 {
		palette = spread(colours, limit)
	}
	indices := make(map[color.RGBA]uint8, len(colours))
	for _, c := range colours {
		indices[c] = uint8(palette.Index(c))
	}
	reduced := image.NewPaletted(img.Rect, palette)
	runs(func(c color.RGBA, from, to int) {
		for index := indices[c]; from < to; from++ {
			reduced.Pix[from] = index
		}
	})
	return reduced
}

// spread keeps each colour whose squared distance from all that were kept before it is over the
// limit. It returns nil if there are more than 256.
func spread(colours []color.RGBA, limit int) color.Palette {
	var kept color.Palette
	for _, c := range colours {
		near := func(other color.Color) bool {
			k := other.(color.RGBA)
			r, g, b := int(c.R)-int(k.R), int(c.G)-int(k.G), int(c.B)-int(k.B)
			return r*r+g*g+b*b <= limit
		}
		if !slices.ContainsFunc(kept, near) {
			if kept = append(kept, c); len(kept) > 256 {
				return nil
			}
		}
	}
	return kept
}
