// Package cellimports names what cells are likely to import.
//
// Cells build offline, so the modules behind these packages have to be in
// go.mod, from where set-up fetches them. Set-up compiles them too.
package cellimports

import (
	_ "github.com/gomlx/gomlx/pkg/ml/layers"
	_ "github.com/gomlx/gomlx/pkg/ml/layers/activations"
	_ "github.com/gomlx/gomlx/pkg/ml/layers/fnn"
	_ "github.com/gomlx/gomlx/pkg/ml/layers/kan"
	_ "github.com/janpfeifer/gonb/gonbui"
	_ "github.com/janpfeifer/gonb/gonbui/widgets"
	_ "gonum.org/v1/gonum/stat"
	_ "gonum.org/v1/plot/plotter"

	_ "github.com/goursat-lab/goursat/datasets/coefficients"
	_ "github.com/goursat-lab/goursat/mae/latent"
)
