package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// ErrNotFinite is the cause of an error when a tensor or a metric holds NaN or an infinity.
var ErrNotFinite = errors.New("NaN and infinite values are never stored")

// A Tensor is an array in row-major order. An empty Shape means one value.
type Tensor struct {
	Shape []int
	Data  []float32
}

// An Artifact is what a computation produces, or has produced so far.
type Artifact struct {
	Tensors map[string]Tensor
	// State is the owner's small structured data, such as a grid or a step count. It comes back
	// with every number as it was written; only white space is lost.
	State   json.RawMessage
	Metrics map[string]float64
}

func (a Artifact) validate() error {
	for name, t := range a.Tensors {
		if name == "__metadata__" || !utf8.ValidString(name) {
			return fmt.Errorf("safetensors does not allow the tensor name %q; choose another", name)
		}
		if err := t.validate(); err != nil {
			return fmt.Errorf("tensor %q %w", name, err)
		}
	}
	for name, v := range a.Metrics {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("metric %q is %g: %w", name, v, ErrNotFinite)
		}
	}
	if len(a.State) > 0 && !json.Valid(a.State) {
		return errors.New("its State is not JSON; make it with json.Marshal")
	}
	return nil
}

func (t Tensor) validate() error {
	size := 1.0 // A float cannot wrap around.
	for _, n := range t.Shape {
		size *= float64(n)
	}
	if size != float64(len(t.Data)) || slices.ContainsFunc(t.Shape, func(n int) bool { return n < 0 }) {
		return fmt.Errorf("has %d values, which do not fill its shape %v", len(t.Data), t.Shape)
	}
	for i, v := range t.Data {
		if v-v != 0 { // True of NaN and ±Inf alone.
			return fmt.Errorf("is %g at index %d: %w", v, i, ErrNotFinite)
		}
	}
	return nil
}
