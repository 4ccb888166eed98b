package pretrained

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/goursat-lab/goursat/mae"
	"github.com/goursat-lab/goursat/npde"
)

// Advection returns a Neural PDE for the data of equations.DefaultPDEBenchAdvection.
func Advection() (*npde.Model, error) { return open("advection", npde.OpenFS) }

// Burgers returns a Neural PDE for the data of equations.DefaultPDEBenchBurgers.
func Burgers() (*npde.Model, error) { return open("burgers", npde.OpenFS) }

// MAE1D returns a masked autoencoder pretrained on equations.DefaultKdVBurgers, at 50 to 100 points.
func MAE1D() (*mae.Model, error) { return open("mae-1d", mae.OpenFS) }

// MAE2D returns a masked autoencoder pretrained on 2D heat, advection and Burgers, at 24 to 32 points
// along each axis.
func MAE2D() (*mae.Model, error) { return open("mae-2d", mae.OpenFS) }

func open[Model, Hooks any](name string, openFS func(fs.FS, Hooks) (*Model, error)) (*Model, error) {
	dir := "models/" + name
	if _, err := fs.Stat(models, dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("pretrained: the portable build has no models; copy the folder pretrained/%s to that path under the working directory", dir)
	}
	sub, err := fs.Sub(models, dir)
	if err != nil {
		return nil, err
	}
	var none Hooks
	return openFS(sub, none)
}
