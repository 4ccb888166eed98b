package datasets

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/goursat-lab/goursat/internal/npy"
)

// An array is an open file, positioned at its first value.
type array struct {
	npy.Header
	values io.Reader
}

// withArray opens the file at path, knowing its format by its content, and passes it to use.
func withArray(path string, use func(array) error) error {
	if err := openArray(path, use); err != nil {
		return fileError("reading", path, err)
	}
	return nil
}

func openArray(path string, use func(array) error) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is a folder, a pipe or a device; name a .npy file")
	case info.Size() == 0:
		return errors.New("the file is empty; copy or save it again")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReader(file)
	start, _ := r.Peek(64) // A failure comes up again in ReadHeader.
	for _, other := range otherFormats {
		if strings.HasPrefix(string(start), other.magic) {
			return errors.New("it is " + other.what)
		}
	}
	header, err := npy.ReadHeader(r, info.Size())
	if err != nil {
		return err
	}
	return use(array{header, r})
}

const saveAsNpy = ", and only .npy is read; save one array with numpy.save"

var otherFormats = []struct{ magic, what string }{
	{"PK\x03\x04", "a zip archive such as .npz, and only .npy is read; unzip it to get one .npy file per array"},
	{"\x89HDF", "an HDF5 or NetCDF-4 file" + saveAsNpy},
	{"CDF", "a NetCDF file" + saveAsNpy},
	{"MATLAB", "a MATLAB file" + saveAsNpy},
	{"version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull"},
}

// each passes all the values to use, a block at a time, in the order of the file.
func (a array) each(use func(block []float64)) error {
	buffer := make([]float64, min(a.Len(), blockSize))
	for left := a.Len(); left > 0; left -= blockSize {
		block := buffer[:min(left, blockSize)]
		if err := a.Type.Read(a.values, block); err != nil {
			return err
		}
		use(block)
	}
	return nil
}

// fileError names the file once.
func fileError(op, path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok && inner.Path == path {
		err = inner.Err
	}
	return &fs.PathError{Op: "datasets: " + op, Path: path, Err: err}
}
