// Package pretrained holds the models that ship with Goursat. `goursat train NAME` makes each from
// nothing, and docs/models.md has their cards.
package pretrained

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/goursat-lab/goursat/npde"
)

// Advection returns a Neural PDE for the data of equations.DefaultPDEBenchAdvection.
func Advection() (*npde.Model, error) { return open("advection") }

// Burgers returns a Neural PDE for the data of equations.DefaultPDEBenchBurgers.
func Burgers() (*npde.Model, error) { return open("burgers") }

func open(name string) (*npde.Model, error) {
	dir := "models/" + name
	if _, err := fs.Stat(models, dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("pretrained: the portable build has no models; copy the folder pretrained/%s here and name that path", dir)
	}
	sub, err := fs.Sub(models, dir)
	if err != nil {
		return nil, err
	}
	return npde.OpenFS(sub, npde.Hooks{})
}
