package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/x448/float16"
)

// A Type is the encoding of one element.
type Type struct {
	name   string
	size   int // Bytes.
	decode func(bits uint64) float64
	big    bool // The most significant byte is first.
}

// String returns NumPy's name for the type, such as "float32".
func (t Type) String() string { return t.name }

func unsigned(bits uint64) float64 { return float64(bits) }

var types = map[string]Type{
	"b1": {name: "bool", size: 1, decode: func(b uint64) float64 { return float64(min(b, 1)) }},
	"u1": {name: "uint8", size: 1, decode: unsigned},
	"u2": {name: "uint16", size: 2, decode: unsigned},
	"u4": {name: "uint32", size: 4, decode: unsigned},
	"u8": {name: "uint64", size: 8, decode: unsigned},
	"i1": {name: "int8", size: 1, decode: func(b uint64) float64 { return float64(int8(b)) }},
	"i2": {name: "int16", size: 2, decode: func(b uint64) float64 { return float64(int16(b)) }},
	"i4": {name: "int32", size: 4, decode: func(b uint64) float64 { return float64(int32(b)) }},
	"i8": {name: "int64", size: 8, decode: func(b uint64) float64 { return float64(int64(b)) }},
	"f2": {name: "float16", size: 2, decode: func(b uint64) float64 { return float64(float16.Frombits(uint16(b)).Float32()) }},
	"f4": {name: "float32", size: 4, decode: func(b uint64) float64 { return float64(math.Float32frombits(uint32(b))) }},
	"f8": {name: "float64", size: 8, decode: math.Float64frombits},
}

// parseType reads an array-protocol type string, such as "<f8".
func parseType(descr string) (Type, error) {
	code := strings.TrimLeft(descr, "<>|=")
	if t, ok := types[code]; ok {
		t.big = descr[0] == '>'
		return t, nil
	}
	switch {
	case strings.HasPrefix(code, "c"):
		return Type{}, errors.New("the array is complex; save a.real, a.imag or abs(a)")
	case strings.HasPrefix(code, "O"):
		return Type{}, errors.New("the array holds pickled Python objects; save numbers, as in numpy.save(path, numpy.asarray(a, dtype=float))")
	case code == "f12" || code == "f16":
		return Type{}, errors.New("the array is longdouble, whose encoding depends on the machine that wrote it; save a.astype(float)")
	}
	return Type{}, fmt.Errorf("the array has type %.20q, want real numbers; save a.astype(float)", descr)
}

// Read fills values with the next elements of r.
func (t Type) Read(r io.Reader, values []float64) error {
	// Each element is loaded as 8 bytes, then cut to size.
	raw := make([]byte, len(values)*t.size+8)
	if _, err := io.ReadFull(r, raw[:len(raw)-8]); err != nil {
		return err
	}
	spare := 64 - 8*t.size
	for i := range values {
		if t.big {
			values[i] = t.decode(binary.BigEndian.Uint64(raw[i*t.size:]) >> spare)
		} else {
			values[i] = t.decode(binary.LittleEndian.Uint64(raw[i*t.size:]) << spare >> spare)
		}
	}
	return nil
}

// WriteValues appends elements to a file that [WriteHeader] began.
func WriteValues(w io.Writer, values []float64) error {
	return binary.Write(w, binary.LittleEndian, values)
}
