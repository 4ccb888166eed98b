//go:build hdf5 && cgo

package hdf5file

// #include "shim.h"
import "C"

import (
	"strings"
	"unsafe"

	"gonum.org/v1/hdf5"

	"github.com/goursat-lab/goursat/internal/arrayfile"
)

// maxAttribute is the number of values above which an attribute is left out.
const maxAttribute = 1 << 20

// An attribute is an open one, of n values.
type attribute struct {
	id, typ, space C.hid_t
	n              int
}

// withAttribute passes an attribute to use, unless it is empty or too long. It reports success.
func withAttribute(object C.hid_t, name string, use func(attribute) bool) bool {
	a := attribute{id: C.H5Aopen(object, cString(name), C.H5P_DEFAULT)}
	if a.id < 0 {
		return false
	}
	defer C.H5Aclose(a.id)
	a.typ, a.space = C.H5Aget_type(a.id), C.H5Aget_space(a.id)
	defer C.H5Tclose(a.typ)
	defer C.H5Sclose(a.space)
	a.n = int(C.H5Sget_simple_extent_npoints(a.space))
	return a.n <= 0 || a.n > maxAttribute || use(a)
}

// readAttributes returns those that hold numbers or text. One that cannot be read is an error,
// since it may be the one that marks missing values.
func readAttributes(object C.hid_t) (arrayfile.Attributes, error) {
	entries, ok := collect(func(list C.uintptr_t) C.herr_t { return C.list_attributes(object, list) })
	if !ok {
		return nil, damaged("the list of attributes")
	}
	var all arrayfile.Attributes
	for _, e := range entries {
		var value arrayfile.Attribute
		ok := withAttribute(object, e.name, func(a attribute) (ok bool) {
			switch C.H5Tget_class(a.typ) {
			case C.H5T_INTEGER, C.H5T_FLOAT, C.H5T_ENUM:
				value.Numbers = make([]float64, a.n)
				return C.H5Aread(a.id, id(hdf5.T_NATIVE_DOUBLE), unsafe.Pointer(&value.Numbers[0])) >= 0
			case C.H5T_STRING:
				value.Texts, ok = a.texts()
				return ok
			}
			return true
		})
		if !ok {
			return nil, damaged("the attribute " + e.name)
		}
		if value.Numbers != nil || value.Texts != nil {
			if all == nil {
				all = arrayfile.Attributes{}
			}
			all[e.name] = value
		}
	}
	return all, nil
}

func (a attribute) texts() (texts []string, ok bool) {
	if C.H5Tis_variable_str(a.typ) > 0 {
		pointers := make([]*C.char, a.n)
		if C.H5Aread(a.id, a.typ, unsafe.Pointer(&pointers[0])) < 0 {
			return nil, false
		}
		defer C.free_variable_length(a.typ, a.space, unsafe.Pointer(&pointers[0]))
		for _, p := range pointers {
			texts = append(texts, C.GoString(p))
		}
		return texts, true
	}
	size := int(C.H5Tget_size(a.typ))
	if size == 0 || size*a.n > int(C.H5Aget_storage_size(a.id)) {
		return nil, false
	}
	raw := make([]byte, size*a.n)
	if C.H5Aread(a.id, a.typ, unsafe.Pointer(&raw[0])) < 0 {
		return nil, false
	}
	for i := range a.n {
		text, _, _ := strings.Cut(string(raw[i*size:][:size]), "\x00")
		texts = append(texts, strings.TrimRight(text, " "))
	}
	return texts, true
}

// readScales returns the address of the first dimension scale of each axis, or 0 for an axis that
// has none. H5DSiterate_scales would trust the file about the number of axes.
func readScales(set C.hid_t, rank int) (scales []address) {
	const name = "DIMENSION_LIST"
	if C.H5Aexists(set, cString(name)) <= 0 {
		return nil
	}
	withAttribute(set, name, func(a attribute) bool {
		typ := C.reference_list_type()
		defer C.H5Tclose(typ)
		lists := make([]C.hvl_t, a.n)
		if a.n != rank || C.H5Aread(a.id, typ, unsafe.Pointer(&lists[0])) < 0 {
			return false
		}
		defer C.free_variable_length(typ, a.space, unsafe.Pointer(&lists[0]))
		scales = make([]address, rank)
		for k, list := range lists {
			if list.len > 0 {
				scales[k] = *(*address)(list.p)
			}
		}
		return true
	})
	return scales
}

// writeAttribute stores numbers as float64 and text as UTF-8, and a list of one as a scalar.
func writeAttribute(object C.hid_t, name string, value arrayfile.Attribute) bool {
	n := max(len(value.Numbers), len(value.Texts))
	if n == 0 {
		return true
	}
	var shape []int
	if n > 1 {
		shape = []int{n}
	}
	space, err := newSpace(shape)
	if err != nil {
		return false
	}
	defer release(space)
	typ, data := id(hdf5.T_NATIVE_DOUBLE), unsafe.Pointer(unsafe.SliceData(value.Numbers))
	if len(value.Texts) > 0 {
		typ = C.H5Tcopy(id(hdf5.T_GO_STRING))
		defer C.H5Tclose(typ)
		C.H5Tset_cset(typ, C.H5T_CSET_UTF8)
		pointers := make([]*C.char, n)
		for i, text := range value.Texts {
			pointers[i] = C.CString(strings.ToValidUTF8(text, "\uFFFD"))
			defer C.free(unsafe.Pointer(pointers[i]))
		}
		data = unsafe.Pointer(&pointers[0])
	}
	a := C.H5Acreate2(object, cString(name), typ, id(space), C.H5P_DEFAULT, C.H5P_DEFAULT)
	if a < 0 {
		return false
	}
	written := C.H5Awrite(a, typ, data) >= 0
	return C.H5Aclose(a) >= 0 && written
}
