package store

import (
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// Save writes a complete run to a folder of the user's choice. The state and metrics are a's; m
// says where the run came from. With half, tensors are stored as float16, but for those whose
// largest magnitude is too large or too small for it.
//
// Save replaces an earlier run, but never one of a newer format or a folder holding anything else.
func Save(dir string, m Manifest, a Artifact, half bool) error {
	if dir == "" {
		return errors.New("store: the path is empty; give a folder to save in")
	}
	if err := save(dir, m, a, half); err != nil {
		return fmt.Errorf("store: saving to %s: %w", dir, err)
	}
	return nil
}

func save(dir string, m Manifest, a Artifact, half bool) error {
	if err := a.validate(); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY)) // Locking the folder itself leaves no file in it.
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if err := checkReplaceable(dir); err != nil {
		return err
	}
	m.Complete = true
	_, err := write(dir, m, a, half)
	return err
}

// checkReplaceable returns an error unless dir holds only a run that is not newer, or parts of one.
func checkReplaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var foreign string
	var hasTensors, badManifest bool
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == manifestName:
			_, _, err := readManifest(os.DirFS(dir))
			if badManifest = errors.Is(err, ErrDamaged); err != nil && !badManifest {
				return err
			}
		case tensorsPattern.MatchString(name):
			hasTensors = true
		case temporaryPattern.MatchString(name):
		case name == ".ipynb_checkpoints", name == ".DS_Store": // Left by looking at a run; they stay.
		default:
			foreign = name
		}
	}
	if badManifest && !hasTensors { // Other programs use that name too.
		foreign = manifestName
	}
	if foreign != "" {
		return fmt.Errorf("it holds %s, which is not part of a saved run; choose a new or empty folder", foreign)
	}
	return nil
}
