package kernelsetup_test

import (
	"context"
	"fmt"

	"github.com/goursat-lab/goursat/kernelsetup"
)

// A misspelled knob is refused before anything runs.
func ExampleRun() {
	err := kernelsetup.Run(context.Background(), "testdata/knobs.ipynb", kernelsetup.RunOptions{
		Set: []kernelsetup.Knob{{Name: "rate", Value: "0.05"}, {Name: "sead", Value: "2"}},
	})
	fmt.Println(err)
	// Output: testdata/knobs.ipynb: no knob is named "sead"; the knobs are rate, seed, budget
}
