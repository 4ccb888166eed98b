//go:build hdf5 && cgo

package hdf5file

// #include "shim.h"
import "C"

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"gonum.org/v1/hdf5"

	"github.com/goursat-lab/goursat/internal/arrayfile"
)

type writer struct {
	root   *hdf5.File
	arrays []arrayfile.Array
	sets   map[string]*hdf5.Dataset
}

// Create starts a file at path, over any that is there. Its dimensions follow NetCDF-4's conventions.
func Create(path string) (arrayfile.Writer, error) {
	defer enter()()
	root, err := hdf5.CreateFile(path, hdf5.F_ACC_TRUNC)
	if err != nil {
		return nil, writeError("the file")
	}
	return &writer{root: root, sets: map[string]*hdf5.Dataset{}}, nil
}

func writeError(what string) error {
	return fmt.Errorf("cannot write %s (HDF5: %.300s); check that the disk has room", what, cause())
}

func (w *writer) Define(a arrayfile.Array) error {
	defer enter()()
	w.arrays = append(w.arrays, a)
	return w.create(a.Name, a.Shape)
}

func (w *writer) create(name string, shape []int) error {
	space, err := newSpace(shape)
	if err != nil {
		return writeError(name)
	}
	defer release(space)
	set, err := w.root.CreateDataset(name, hdf5.T_NATIVE_DOUBLE, space)
	if err != nil {
		return writeError(name)
	}
	w.sets[name] = set
	return nil
}

func (w *writer) Write(name string, slab []arrayfile.Range, values []float64) error {
	defer enter()()
	set := w.sets[name]
	return withSlab(set, slab, len(values), func(memory, file *hdf5.Dataspace) error {
		// Dataset.WriteSubset would clear the cause of a failure.
		if C.H5Dwrite(id(set), id(hdf5.T_NATIVE_DOUBLE), id(memory), id(file), C.H5P_DEFAULT, unsafe.Pointer(&values[0])) < 0 {
			return writeError(name)
		}
		return nil
	})
}

func (w *writer) SetAttributes(name string, attributes arrayfile.Attributes) error {
	defer enter()()
	object := id(w.root)
	if name != "" {
		object = id(w.sets[name])
	}
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		if !writeAttribute(object, key, attributes[key]) {
			return writeError("the attribute " + key)
		}
	}
	return nil
}

func (w *writer) Close() error {
	defer enter()()
	err := w.attachDimensions()
	for name, set := range w.sets {
		if set.Close() != nil {
			err = cmp.Or(err, writeError(name))
		}
	}
	if w.root.Close() != nil {
		err = cmp.Or(err, writeError("the file"))
	}
	return err
}

// attachDimensions makes each dimension a scale: the array of that name, or else one without values.
func (w *writer) attachDimensions() error {
	scales := map[string]bool{}
	for _, a := range w.arrays {
		for k, dimension := range a.Dimensions {
			if !scales[dimension] {
				if err := w.makeScale(dimension, a.Shape[k]); err != nil {
					return err
				}
				scales[dimension] = true
			}
			if dimension != a.Name && C.H5DSattach_scale(id(w.sets[a.Name]), id(w.sets[dimension]), C.uint(k)) < 0 {
				return writeError("the dimensions of " + a.Name)
			}
		}
	}
	return nil
}

func (w *writer) makeScale(dimension string, size int) error {
	title := dimension
	if w.sets[dimension] == nil {
		title = fmt.Sprintf("%s%10d", bareDimension, size)
		if err := w.create(dimension, []int{size}); err != nil {
			return err
		}
	}
	if C.H5DSset_scale(id(w.sets[dimension]), cString(title)) < 0 {
		return writeError("the dimension " + dimension)
	}
	return nil
}
