package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/npde"
	"github.com/goursat-lab/goursat/reconstruct"
)

var methodTitles = map[string]string{
	"auto": "Auto", "npde": "Neural PDE", "gp": "Gaussian process", "pod": "Gappy POD", "cubic": "Cubic", "linear": "Linear", "nearest": "Nearest",
}

// chooseMethod returns the method and its name. If there is a model, it puts an array without
// coordinates on its grid.
func (f reconstructFlags) chooseMethod(in *input) (name string, method field.Reconstructor, err error) {
	var names []string
	for _, name := range f.methods {
		name = strings.ToLower(strings.TrimSpace(name))
		if _, err := lookUp("method", methodTitles, name); err != nil {
			return "", nil, err
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return "", nil, fmt.Errorf("--method is empty, want one of %s", sortedNames(methodTitles))
	}
	var model *npde.Model
	if f.model != "" {
		if model, err = openModel(f.model); err != nil {
			return "", nil, err
		}
		if err := in.placeOn(model.Grid()); err != nil {
			return "", nil, err
		}
	}
	auto := reconstruct.DefaultAuto(model)
	auto.Trust, auto.Seed = f.trust, f.seed
	if model == nil {
		if err := f.fit.Validate(); err != nil {
			return "", nil, err
		}
		auto.Methods[0].Reconstructor = f.fit
	}
	if slices.Contains(names, "auto") {
		return "auto", auto, nil
	}
	auto.Methods = slices.DeleteFunc(auto.Methods, func(m reconstruct.Method) bool { return !slices.Contains(names, m.Name) })
	switch {
	case len(auto.Methods) < len(names):
		return "", nil, errors.New("--method pod needs a --model that carries POD modes; give one, or use gp")
	case len(names) > 1:
		return "auto", auto, nil
	}
	hasOwnBars := names[0] == "gp" || names[0] == "pod" || names[0] == "npde" && model != nil
	if !hasOwnBars && (f.sdOut != "" || f.samples != "" || f.suggest != 0) {
		auto.Trust = true // The field stays the method's own.
		return names[0], auto, nil
	}
	return names[0], auto.Methods[0].Reconstructor, nil
}
