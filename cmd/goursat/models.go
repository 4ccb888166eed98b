package main

import (
	"fmt"
	"strings"

	"github.com/goursat-lab/goursat/datasets/equations"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/pretrained"
)

// trainingSeed generates the shipped models' training data.
const trainingSeed = 1

// A shippedModel is an embedded model and the recipe that makes it.
type shippedModel struct {
	open         func() (*npde.Model, error)
	equation     equations.Equation
	trajectories int
	config       npde.Config
}

var shippedModels = map[string]shippedModel{
	"advection": {pretrained.Advection, equations.DefaultPDEBenchAdvection(), 20000, shippedConfig(14000)},
	"burgers":   {pretrained.Burgers, equations.DefaultPDEBenchBurgers(), 20000, shippedConfig(16000)},
}

func shippedConfig(steps int) npde.Config {
	c := npde.DefaultConfig()
	c.Dynamics, c.Decoder = npde.MLP{Width: 96, Depth: 2}, npde.MLP{Width: 128, Depth: 3}
	c.Steps, c.Batch = steps, 64
	return c
}

// openModel takes a shipped model's name, or a folder.
func openModel(name string) (*npde.Model, error) {
	if shipped, ok := shippedModels[strings.ToLower(name)]; ok {
		return shipped.open()
	}
	model, err := npde.Open(name, npde.Hooks{})
	if err != nil {
		return nil, fmt.Errorf("--model takes %s or a model's folder: %w", sortedNames(shippedModels), err)
	}
	return model, nil
}
