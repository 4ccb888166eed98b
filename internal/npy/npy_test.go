package npy

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strings"
	"testing"
)

// file returns a .npy file with the given dictionary and data.
func file(major byte, dictionary string, data []byte) []byte {
	b := binary.LittleEndian.AppendUint32(append([]byte(magic), major, 0), uint32(len(dictionary)))
	if major == 1 {
		b = b[:len(b)-2]
	}
	return slices.Concat(b, []byte(dictionary), data)
}

func dictionary(descr, shape string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n"
}

func read(b []byte) (Header, []float64, error) {
	r := bytes.NewReader(b)
	h, err := ReadHeader(r, r.Size())
	if err != nil {
		return h, nil, err
	}
	values := make([]float64, h.Len())
	return h, values, h.Type.Read(r, values)
}

func TestTypes(t *testing.T) {
	for _, tc := range []struct {
		code, bigEndian string
		want            float64
	}{
		{"b1", "01", 1},
		{"u1", "fe", 254},
		{"i1", "fe", -2},
		{"u2", "fffe", 65534},
		{"i2", "fffe", -2},
		{"u4", "fffffffe", 1<<32 - 2},
		{"i4", "fffffffe", -2},
		{"u8", "8000000000000000", 1 << 63},
		{"i8", "fffffffffffffffe", -2},
		{"f2", "c100", -2.5},
		{"f2", "0001", 0x1p-24},
		{"f2", "7c00", math.Inf(1)},
		{"f4", "c0200000", -2.5},
		{"f8", "c004000000000000", -2.5},
	} {
		element, err := hex.DecodeString(tc.bigEndian)
		if err != nil {
			t.Fatal(err)
		}
		for _, order := range []string{">", "<"} {
			_, got, err := read(file(1, dictionary("'"+order+tc.code+"'", "(3,)"), bytes.Repeat(element, 3)))
			if err != nil || !slices.Equal(got, []float64{tc.want, tc.want, tc.want}) {
				t.Errorf("%s%s: got %v, %v; want three of %g", order, tc.code, got, err, tc.want)
			}
			slices.Reverse(element)
		}
	}
}

func TestHeaderSpellings(t *testing.T) {
	for _, text := range []string{
		"{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }   \n",
		`{"shape":(2,3),"fortran_order":True,"descr":"u1"}`,
		"{'descr' : '<u1', 'fortran_order' : True, 'shape' : (2L, 3L,)}\n",
	} {
		for major := byte(1); major <= 3; major++ {
			h, values, err := read(file(major, text, []byte{1, 2, 3, 4, 5, 6}))
			if err != nil || !h.Fortran || !slices.Equal(h.Shape, []int{2, 3}) || values[5] != 6 {
				t.Errorf("version %d, %q: got %+v, %v, %v", major, text, h, values, err)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, tc := range []struct {
		file []byte
		want string
	}{
		{[]byte("t,x,u\n0,0,1\n"), "not a .npy"},
		{[]byte("1"), "not a .npy"},
		{file(4, dictionary("'<f8'", "()"), nil), "version is 4.0"},
		{file(1, dictionary("'<c16'", "(1,)"), nil), "complex"},
		{file(1, dictionary("'|O'", "(1,)"), nil), "Python objects"},
		{file(1, dictionary("'<U3'", "(1,)"), nil), "real numbers"},
		{file(1, dictionary("''", "(1,)"), nil), "real numbers"},
		{file(1, dictionary("'<f16'", "(1,)"), nil), "longdouble"},
		{file(1, dictionary("[('a', '<f8', (2,))]", "(1,)"), nil), "structured"},
		{file(1, dictionary("'<f8'", "(-1, 2)"), nil), "damaged"},
		{file(1, dictionary("'<f8'", "(4294967296, 4294967296)"), nil), "damaged"},
		{file(1, dictionary("'<f8'", "(1000000, 1000000)"), nil), "truncated"},
		{file(1, "{}", nil), "damaged"},
		{[]byte(magic + "\x02\x00\xff\xff\xff\xff"), "damaged"},
	} {
		if _, _, err := read(tc.file); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%q: got %v, want an error with %q", tc.file, err, tc.want)
		}
	}
	whole := file(1, dictionary("'<f4'", "(2,)"), make([]byte, 8))
	for n := range whole {
		if _, _, err := read(whole[:n]); err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Errorf("first %d of %d bytes: got %v, want it called truncated", n, len(whole), err)
		}
	}
}

func TestWriteMatchesNumPy(t *testing.T) {
	var b bytes.Buffer
	if err := WriteHeader(&b, []int{1}); err != nil {
		t.Fatal(err)
	}
	if err := WriteValues(&b, []float64{-2.5}); err != nil {
		t.Fatal(err)
	}
	// What numpy.save writes for [-2.5].
	want := "\x93NUMPY\x01\x00v\x00{'descr': '<f8', 'fortran_order': False, 'shape': (1,), }" +
		strings.Repeat(" ", 60) + "\n\x00\x00\x00\x00\x00\x00\x04\xc0"
	if b.String() != want {
		t.Errorf("got  %q\nwant %q", b.String(), want)
	}
}

// FuzzRead checks that a header is accepted only if all of its values can be read.
func FuzzRead(f *testing.F) {
	f.Add(file(1, dictionary("'<f2'", "(2, 3)"), make([]byte, 12)))
	f.Add(file(2, dictionary("'>i8'", "()"), make([]byte, 8)))
	f.Fuzz(func(t *testing.T, b []byte) {
		r := bytes.NewReader(b)
		if h, err := ReadHeader(r, r.Size()); err == nil {
			if err := h.Type.Read(r, make([]float64, h.Len())); err != nil {
				t.Errorf("accepted %+v, but: %v", h, err)
			}
		}
	})
}
