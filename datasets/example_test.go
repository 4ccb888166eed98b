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
