package datasets_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/goursat-lab/goursat/datasets"
)

// An array called T is a mesh of times in some files, and a temperature in others.
func TestTimesOrTemperatures(t *testing.T) {
	load := func(values ...float64) ([]float64, error) {
		var b bytes.Buffer
		archive := zip.NewWriter(&b)
		for name, values := range map[string][]float64{"T.npy": values, "S.npy": {5, 3, 8, 1, 9, 2, 7, 4, 6}} {
			must(must(archive.Create(name)).Write(npyBytes([]int{3, 3}, values...)))
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		f, err := datasets.Load(writeFile(t, b.Bytes()), datasets.Selection{})
		if err != nil {
			return nil, err
		}
		return f.Grid[0].Coords, nil
	}
	if times, err := load(0, 0, 0, 2, 2, 2, 4, 4, 4); err != nil || times[2] != 4 {
		t.Errorf("got the times %v and %v, want those of the mesh", times, err)
	}
	_, err := load(1, 2, 3, 2, 4, 6, 3, 6, 9)
	wantError(t, err, `"T"`)
	_, err = load(0, 0.1, 1, 0, 0.4, 1, 0, 0.5, 1) // Warming up between two walls.
	wantError(t, err, `"T"`)
	_, err = load(1, 5, 1, 2, 4, 2, 3, 0, 3) // Periodic in space.
	wantError(t, err, `"T"`)
}
