// Package figure draws fields and curves, for a notebook cell and for a paper, and shows the
// progress of long computations.
//
// [Comparison], [Fields], [Differences], [Vectors] and [Curves] each make a [Figure], and [Stack]
// puts figures above each other. [Show] displays one in a cell, and [Figure.Save] writes it as PNG,
// SVG or PDF. The constructors return no error, so that calls nest: bad input becomes the error of
// Show or Save.
//
// [Scatter] draws clouds of points, and [ShowSlider] displays one figure of several in a cell.
//
// [Animation] plays fields on time and two space axes as a GIF.
//
// # Conventions
//
// A grid's first axis, which is time where there is one, is horizontal. Axes and colour bars take
// their names and units from the field. Panels that are compared share one colour scale, and grey
// means that there is no value. Titles and labels are plain Unicode text, such as "∂u/∂t, ν = 10⁻²",
// never markup.
package figure
