package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/field"
	"github.com/goursat-lab/goursat/internal/atomicfile"
)

// checkOutput refuses a file name before the work that would fill it.
func checkOutput(flag, path string, extensions ...string) error {
	if path != "" && !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		return fmt.Errorf("%s is %q, want a name that ends in %s", flag, path, strings.Join(extensions, " or "))
	}
	return nil
}

func checkFigure(path string) error { return checkOutput("--figure", path, ".png", ".svg", ".pdf") }

func checkDistinct(out string, inputs ...string) error {
	target, err := os.Stat(out)
	if err != nil {
		return nil // There is nothing to overwrite.
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("--out would overwrite the input %s; name another file", input)
		}
	}
	return nil
}

// checkWritable rehearses writing a reconstruction's files, and leaves any that exist as they are.
func checkWritable(in *input, out, figure string) error {
	if out != "" {
		if err := checkFormat(in, out); err != nil {
			return fmt.Errorf("--out %s: %w", out, err)
		}
	}
	enough := errors.New("it can be written")
	for _, path := range []string{out, figure} {
		if path == "" {
			continue
		}
		if err := atomicfile.Write(path, func(io.Writer) error { return enough }); !errors.Is(err, enough) {
			return err
		}
	}
	return nil
}

// checkFormat saves one point of a result, elsewhere, which tries the format and the axes.
func checkFormat(in *input, out string) error {
	folder, err := os.MkdirTemp("", "goursat-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	point := &field.Field{Channels: in.readings.Channels, Values: make([]float64, in.readings.NumChannels())}
	for _, a := range in.readings.Grid {
		a.Coords = a.Coords[:1]
		point.Grid = append(point.Grid, a)
	}
	err = in.save(filepath.Join(folder, "point"+filepath.Ext(out)), point)
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named.Err
	}
	return err
}
