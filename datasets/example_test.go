package datasets_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/goursat-lab/goursat/datasets"
	"github.com/goursat-lab/goursat/field"
)

func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "speed.npy")

	// Two frames of three points, in a file that has one row per position.
	f := &field.Field{
		Grid:   field.Grid{field.Span("t", 0, 1, 2), field.Span("x", 0, 1, 3)},
		Values: []float64{1, 2, 3, 4, 5, 6},
	}
	byPosition := datasets.Selection{Axes: []string{"x", "t"}}
	if err := datasets.Save(path, f, byPosition); err != nil {
		log.Fatal(err)
	}

	contents, err := datasets.Describe(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("in the file:", contents.Variables[0].Shape, contents.Variables[0].Type)

	loaded, err := datasets.Load(path, byPosition)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("loaded:", loaded.Grid.Shape(), loaded.Values)
	// Output:
	// in the file: [3 2] float64
	// loaded: [2 3] [1 2 3 4 5 6]
}

func ExampleLoad() {
	// Air temperature by time, level, latitude and longitude, as packed integers.
	const path = "testdata/grids/packed3.nc"
	row, err := datasets.Load(path, datasets.Selection{Y: datasets.Index(1), Frames: datasets.Range{Step: 2}})
	if err != nil {
		log.Fatal(err)
	}
	for _, axis := range row.Grid {
		fmt.Println(axis.Name, axis.Coords, axis.Unit)
	}
	fmt.Println(row.Channels[0].Name, row.Values, row.Channels[0].Unit)
	// Output:
	// time [0 1] days since 2000-01-01
	// lon [0 0.25 0.5 0.75] degrees_east
	// air [30 130 230 330 2030 2130 2230 2330] K
}
