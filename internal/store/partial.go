package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Has reports whether [Do] would find a result for spec, as far as its manifest tells: the tensors
// are not read. It is false under [WithForce].
func Has(ctx context.Context, spec Spec) bool {
	key, err := spec.Key()
	if err != nil || Forced(ctx) {
		return false
	}
	root, err := Dir(ctx)
	if err != nil {
		return false
	}
	dir := filepath.Join(root, spec.Kind+"-"+key)
	m, _, err := readManifest(os.DirFS(dir))
	if err != nil || m.Key != key || !m.Complete {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, m.Tensors))
	return err == nil
}

// Values reads parts of a stored tensor, and keeps neither memory nor an open file.
type Values struct {
	path  string
	start int64 // Of the tensor in the file, in bytes.
}

// OnDisk returns a reader for a result of [Do] that has one tensor.
func (r *Result) OnDisk() (*Values, error) {
	if len(r.Tensors) != 1 {
		return nil, fmt.Errorf("store: %s has %d tensors, want 1", r.Dir, len(r.Tensors))
	}
	info, err := os.Stat(r.TensorsPath())
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	v := &Values{r.TensorsPath(), info.Size()}
	for _, t := range r.Tensors { // A safetensors file ends with its values.
		v.start -= 4 * int64(len(t.Data))
	}
	return v, nil
}

// ReadAt fills dst with the values from index i on.
func (v *Values) ReadAt(dst []float32, i int) error {
	file, err := os.Open(v.path)
	if err != nil {
		return fmt.Errorf("store: %w", err)
	}
	defer func() { _ = file.Close() }()
	if _, err := file.ReadAt(reinterpret[byte](dst), v.start+4*int64(i)); err != nil {
		return fmt.Errorf("store: reading %s: %w", v.path, err)
	}
	return nil
}
