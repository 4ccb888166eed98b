package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/vg"
)

// A Venue gives the sizes of a figure in print.
type Venue struct {
	Width float64 // Of the whole figure, in inches.
	// TitleSize and TickSize are in points. Axis labels and legends are halfway between them.
	TitleSize, TickSize float64
	// PanelHeight is the height of each panel's axes, in inches; 0 chooses one from their width.
	// Panels that are drawn to scale keep their shape.
	PanelHeight float64
}

// texPica is TeX's unit pc, in inches.
const texPica = 12 / 72.27

// The usual venues. Widths are their style files' \columnwidth or \textwidth, titles are in their
// \footnotesize, and ticks in their \scriptsize.
var (
	NeurIPS    = Venue{Width: 5.5, TitleSize: 9, TickSize: 7}
	ICLR       = Venue{Width: 5.5, TitleSize: 9, TickSize: 7}
	ICMLColumn = Venue{Width: 3.25, TitleSize: 9, TickSize: 7}
	ICMLPage   = Venue{Width: 6.75, TitleSize: 9, TickSize: 7} // Both columns, for figure*.
	IEEEColumn = Venue{Width: 21 * texPica, TitleSize: 8, TickSize: 7}
	IEEEPage   = Venue{Width: 43 * texPica, TitleSize: 8, TickSize: 7} // Both columns, for figure*.
)

// For returns f at a venue's width and in its type sizes, so that LaTeX need not scale it.
func (f *Figure) For(v Venue) *Figure {
	if err := f.check(); err != nil {
		return &Figure{err: err}
	}
	if err := v.check(); err != nil {
		return failed("For", err)
	}
	sized := *f
	sized.venue, sized.recipe = v, step{Kind: "For", Venue: (*storedVenue)(&v)}.of(f)
	return &sized
}

func (v Venue) check() error {
	switch {
	case !(v.Width >= 1 && v.Width <= 24):
		return fmt.Errorf("the venue's Width is %g, want 1 to 24 inches; start from one such as figure.NeurIPS", v.Width)
	case !(min(v.TitleSize, v.TickSize) >= 4 && max(v.TitleSize, v.TickSize) <= 36):
		return fmt.Errorf("the venue's TitleSize is %g and its TickSize %g, want 4 to 36 points", v.TitleSize, v.TickSize)
	case v.PanelHeight != 0 && !(v.PanelHeight >= 0.4 && v.PanelHeight <= 24):
		return fmt.Errorf("the venue's PanelHeight is %g, want 0.4 to 24 inches, or 0 to have it chosen", v.PanelHeight)
	}
	return nil
}

// style returns the venue's sizes, or the default ones if it is the zero Venue.
func (v Venue) style() style {
	s := paperStyle
	if v != (Venue{}) {
		s.title, s.label, s.tick = vg.Length(v.TitleSize), vg.Length(v.TitleSize+v.TickSize)/2, vg.Length(v.TickSize)
		s.page, s.height = vg.Length(math.Floor(72*v.Width+1e-6)), whole(vg.Length(v.PanelHeight)*vg.Inch)
	}
	return s
}
