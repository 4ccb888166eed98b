package equations_test

import (
	"context"
	"fmt"
	"log"

	"github.com/goursat-lab/goursat/datasets/equations"
)

func Example() {
	advection := equations.DefaultPDEBenchAdvection()
	advection.Points = 256

	data, err := equations.Generate(context.Background(), advection, 2000, 1)
	if err != nil {
		log.Fatal(err)
	}
	f, err := data.At(0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.Len(), "samples of shape", f.Grid.Shape())
	for _, axis := range f.Grid {
		first, last := axis.Bounds()
		fmt.Printf("%s from %.4f to %.4f\n", axis.Name, first, last)
	}
	// Output:
	// 2000 samples of shape [100 256]
	// t from 0.0000 to 1.9800
	// x from 0.0005 to 0.2495
}
