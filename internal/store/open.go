package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Open reads the run in dir. Of an unfinished run it returns the last checkpoint, whose
// Manifest.Complete is false. If there is no run, the error wraps fs.ErrNotExist.
func Open(dir string) (*Result, error) {
	if dir == "" {
		return nil, errors.New("store: the path is empty; give the folder of a run")
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("store: %s is a file; give the run's folder, which holds %s", dir, manifestName)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	result, err := open(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("store: opening %s: %w", dir, err)
	}
	result.Dir = dir
	return result, nil
}

// OpenFS is like [Open] for a run at the root of fsys, such as an embedded model.
func OpenFS(fsys fs.FS) (*Result, error) {
	result, err := open(fsys)
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	return result, nil
}

func open(fsys fs.FS) (*Result, error) {
	// The third try finds a run that finished, and dropped its checkpoint, after the first.
	for _, within := range []string{".", checkpointName, "."} {
		folder, err := fs.Sub(fsys, within)
		if err != nil {
			return nil, err
		}
		switch result, err := read(folder); {
		case err == nil:
			result.within = within
			return result, nil
		case errors.Is(err, ErrDamaged):
			return nil, fmt.Errorf("%w; copy it or compute it again", err)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s: %w; give the folder of a run", manifestName, fs.ErrNotExist)
}
