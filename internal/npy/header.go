// Package npy reads and writes NumPy's .npy format, versions 1 to 3, for arrays of real numbers.
// The format is specified in the documentation of numpy.lib.format.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// magic begins every .npy file.
const magic = "\x93NUMPY"

const (
	maxHeader = 1 << 20 // Bytes. NumPy's own reader stops at 10,000.
	maxRank   = 64      // NumPy's limit.
)

// A Header describes the array that follows it.
type Header struct {
	Shape   []int // Empty for a scalar.
	Fortran bool  // The first axis is fastest in the file, rather than the last.
	Type    Type
}

// Len returns the number of elements.
func (h Header) Len() int {
	n := 1
	for _, size := range h.Shape {
		n *= size
	}
	return n
}

// The header is a Python dictionary. Writers differ in its order, quotes and spacing.
var (
	descrEntry   = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|(\[))`)
	fortranEntry = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeEntry   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^()]*)\)`)
)

var errDamaged = errors.New("the .npy header is damaged; save the array again with numpy.save")

// ReadHeader reads up to the first element of a file of size bytes, and checks that every element
// is there.
func ReadHeader(r io.Reader, size int64) (Header, error) {
	rest := &io.LimitedReader{R: r, N: size}
	text, err := readDictionary(rest)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Header{}, errors.New("the file is truncated inside its header; copy or save it again")
	} else if err != nil {
		return Header{}, err
	}
	h, err := parseDictionary(text)
	if err != nil {
		return Header{}, err
	}
	if want := int64(h.Len()) * int64(h.Type.size); want > rest.N {
		return Header{}, fmt.Errorf("the file is truncated: a %s array of shape %v takes %d bytes, but there are %d; copy or save it again",
			h.Type, h.Shape, want, rest.N)
	}
	return h, nil
}

func readDictionary(r io.Reader) (string, error) {
	var start [len(magic) + 2]byte
	n, err := io.ReadFull(r, start[:])
	if !strings.HasPrefix(magic, string(start[:min(n, len(magic))])) {
		return "", errors.New("it is not a .npy file; save the array with numpy.save")
	} else if err != nil {
		return "", err
	}
	var length [4]byte
	width := 4
	switch major, minor := start[len(magic)], start[len(magic)+1]; {
	case major < 1 || major > 3:
		return "", fmt.Errorf("the .npy version is %d.%d, want 1.0 to 3.0; save the array again with numpy.save", major, minor)
	case major == 1:
		width = 2
	}
	if _, err := io.ReadFull(r, length[:width]); err != nil {
		return "", err
	}
	size := binary.LittleEndian.Uint32(length[:])
	if size > maxHeader {
		return "", errDamaged
	}
	text := make([]byte, size)
	_, err = io.ReadFull(r, text)
	return string(text), err
}

func parseDictionary(text string) (Header, error) {
	descr, fortran, shape := descrEntry.FindStringSubmatch(text), fortranEntry.FindStringSubmatch(text), shapeEntry.FindStringSubmatch(text)
	if descr == nil || fortran == nil || shape == nil {
		return Header{}, errDamaged
	}
	if descr[2] != "" {
		return Header{}, errors.New("the array is structured; save one of its fields, as in numpy.save(path, a['name'])")
	}
	typ, err := parseType(descr[1])
	if err != nil {
		return Header{}, err
	}
	h := Header{Shape: []int{}, Fortran: fortran[1] == "True", Type: typ}
	bytes := float64(typ.size)
	for word := range strings.FieldsSeq(strings.ReplaceAll(shape[1], ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 wrote 3L.
		bytes *= float64(max(n, 1))
		if err != nil || n < 0 || len(h.Shape) == maxRank || bytes > math.MaxInt/2 {
			return Header{}, errDamaged
		}
		h.Shape = append(h.Shape, n)
	}
	return h, nil
}

// WriteHeader begins a file of float64 values in C order, which [WriteValues] then fills.
func WriteHeader(w io.Writer, shape []int) error {
	sizes := make([]string, len(shape))
	for i, n := range shape {
		sizes[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(sizes, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s), }", tuple)
	const before, align = len(magic) + 4, 64
	text += strings.Repeat(" ", align-1-(before+len(text))%align) + "\n"
	start := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	_, err := w.Write(append(start, text...))
	return err
}
