package main

import (
	"fmt"
	"strings"

	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/pretrained"
)

// shippedNeuralPDEs opens the embedded Neural PDEs, by the names of their recipes.
var shippedNeuralPDEs = map[string]func() (*npde.Model, error){"advection": pretrained.Advection, "burgers": pretrained.Burgers}

// openModel takes a shipped Neural PDE's name, or a folder.
func openModel(name string) (*npde.Model, error) {
	if open, ok := shippedNeuralPDEs[strings.ToLower(name)]; ok {
		return open()
	}
	model, err := npde.Open(name, npde.Hooks{})
	if err != nil {
		return nil, fmt.Errorf("--model takes %s or a model's folder: %w", sortedNames(shippedNeuralPDEs), err)
	}
	return model, nil
}
