package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ErrNotRun is the cause of an error when a folder is not one that [Do] made.
var ErrNotRun = errors.New("it is not a run of this store")

var namePattern = regexp.MustCompile(`^([A-Za-z0-9][\w-]{0,99})-([0-9a-f]{16})$`)

// An Entry describes a run's folder, as far as that can be done without reading its tensors.
type Entry struct {
	Dir string
	// Manifest is that of the result, or else of the checkpoint. Without a readable one it holds the
	// kind and the key that the folder is named for, and the time of its last change. It has no State.
	Manifest Manifest
	Tensors  string // The path of the file that Manifest names, if any.
	Size     int64  // Of the result, the checkpoint and what killed writers left, in bytes.
	Busy     bool   // It is unfinished, and a process holds its lock.
	Err      error  // Why it cannot be loaded, such as ErrDamaged or ErrNewer.
}

// List describes the runs in the store whose folder names match, in the order of those names.
// It passes over everything else that the store's folder holds.
func List(ctx context.Context, match func(kind, key string) bool) ([]Entry, error) {
	root, err := Dir(ctx)
	if err != nil {
		return nil, err
	}
	folders, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("store: %w; set GOURSAT_RUNS to the folder that holds the runs", err)
	}
	var entries []Entry
	for _, folder := range folders {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if name := namePattern.FindStringSubmatch(folder.Name()); name == nil || !match(name[1], name[2]) {
			continue
		}
		if e, ok := inspect(filepath.Join(root, folder.Name())); ok {
			e.Busy = !e.Manifest.Complete && isLocked(e.Dir)
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// inspect describes the run in dir. It reports false of a link, of a copy under another name, and of
// a folder that only has a run's name.
func inspect(dir string) (Entry, bool) {
	name := namePattern.FindStringSubmatch(filepath.Base(dir))
	info, err := os.Lstat(dir)
	if name == nil || err != nil || !info.IsDir() {
		return Entry{}, false
	}
	e := Entry{Dir: dir, Manifest: Manifest{Kind: name[1], Key: name[2], Created: info.ModTime().UTC().Truncate(time.Second)}}
	files := ownFiles(dir)
	e.Size = totalSize(files)
	// Other programs write a manifest.json too, so an unreadable one proves nothing.
	ours := slices.ContainsFunc(files, func(path string) bool { return filepath.Base(path) != manifestName })
	for _, part := range slices.Backward(parts(dir)) { // The result comes last, and prevails.
		m, _, err := readManifest(os.DirFS(part))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case errors.Is(err, ErrNewer):
			e.Err, e.Size = err, totalSize(allFiles(dir))
			return e, true
		case err != nil:
			e.Err = err
		case m.Kind != name[1] || m.Key != name[2]:
			return Entry{}, false
		default:
			m.State = nil
			ours, e.Manifest, e.Tensors, e.Err = true, m, filepath.Join(part, m.Tensors), nil
			if _, err := os.Stat(e.Tensors); err != nil && !isLocked(dir) { // A writer may be replacing them.
				e.Err = fmt.Errorf("%w: %s is missing", ErrDamaged, m.Tensors)
			}
		}
	}
	return e, ours
}

// parts returns dir, and then its checkpoint's folder if it has one that is not a link.
func parts(dir string) []string {
	checkpoint := filepath.Join(dir, checkpointName)
	if info, err := os.Lstat(checkpoint); err == nil && info.IsDir() {
		return []string{dir, checkpoint}
	}
	return []string{dir}
}

// ownFiles returns the paths of the files in a run's folder that this package wrote.
func ownFiles(dir string) (paths []string) {
	for _, part := range parts(dir) {
		entries, _ := os.ReadDir(part)
		for _, entry := range entries {
			name := entry.Name()
			if !entry.IsDir() && (name == manifestName || tensorsPattern.MatchString(name) || temporaryPattern.MatchString(name)) {
				paths = append(paths, filepath.Join(part, name))
			}
		}
	}
	return paths
}

func allFiles(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func totalSize(paths []string) (bytes int64) {
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// Size returns the bytes that the run in dir takes, with its checkpoint.
func Size(dir string) int64 { return totalSize(ownFiles(dir)) }

// Named reports whether a run is the one that text names: by its folder's name or its key, either
// of which may stop short after four digits of the key.
func Named(text, kind, key string) bool {
	digits := strings.TrimPrefix(text, kind+"-")
	return len(digits) >= 4 && strings.HasPrefix(key, digits)
}
