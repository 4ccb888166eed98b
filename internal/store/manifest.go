package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Format is the version of the layout that this package writes, and the newest that it reads.
const Format = 1

var (
	// ErrDamaged is the cause of an error when a run's files are not as they were written.
	ErrDamaged = errors.New("the run is damaged")
	// ErrNewer is the cause of an error when a run's format is newer than [Format].
	ErrNewer = errors.New("the run was written by a newer version of Goursat")
)

// A Manifest describes a run. Its file ends with one more member, "checksum", which covers the rest.
type Manifest struct {
	Format   int                `json:"format"`
	Kind     string             `json:"kind"`
	Version  int                `json:"version"`
	Key      string             `json:"key"`
	Complete bool               `json:"complete"` // False in a checkpoint.
	Created  time.Time          `json:"created"`
	Backend  string             `json:"backend,omitempty"`
	Config   json.RawMessage    `json:"config,omitempty"`
	Inputs   []string           `json:"inputs,omitempty"`
	Code     string             `json:"code,omitempty"`
	Metrics  map[string]float64 `json:"metrics,omitempty"`
	Tensors  string             `json:"tensors"` // The name of the safetensors file, which holds its checksum.
	State    json.RawMessage    `json:"state,omitempty"`
}

// Expect returns an error unless the run is complete, of the given kind and at most of the given version.
// what names that kind for a user.
func (m Manifest) Expect(kind string, version int, what string) error {
	switch {
	case m.Kind != kind:
		return fmt.Errorf("it is a run of kind %q, not %s", m.Kind, what)
	case m.Version > version:
		return fmt.Errorf("it has version %d, and this Goursat reads up to %d; upgrade Goursat", m.Version, version)
	case !m.Complete:
		return errors.New("its training has not finished; run that again to resume it")
	}
	return nil
}

const checksumMember = `,"checksum":`

// seal closes the compact text of a manifest, given up to its last brace, with its checksum.
func seal(body []byte) []byte {
	return fmt.Appendf(bytes.Clone(body), "%s%q}", checksumMember, checksum(body))
}

func encodeManifest(m Manifest) ([]byte, error) {
	var compact, indented bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(m); err != nil {
		return nil, err
	}
	if err := json.Indent(&indented, seal(bytes.TrimSuffix(compact.Bytes(), []byte("}\n"))), "", "  "); err != nil {
		return nil, err
	}
	return append(indented.Bytes(), '\n'), nil
}

// formatOf returns the format that a manifest states, or 0. Nothing else is assumed of a newer one.
func formatOf(text []byte) int {
	var head struct{ Format int }
	if json.Unmarshal(text, &head) != nil {
		return 0
	}
	return head.Format
}

// decodeManifest ignores white space, so a manifest survives a change of line endings.
func decodeManifest(text []byte) (Manifest, error) {
	if format := formatOf(text); format > Format {
		return Manifest{}, fmt.Errorf("%w (format %d; this one reads up to %d); update Goursat, or use another folder", ErrNewer, format, Format)
	}
	var buffer bytes.Buffer
	if err := json.Compact(&buffer, text); err != nil {
		return Manifest{}, fmt.Errorf("%w: %s is not JSON (%w)", ErrDamaged, manifestName, err)
	}
	compact := buffer.Bytes()
	if end := bytes.LastIndex(compact, []byte(checksumMember)); end < 0 || !bytes.Equal(compact, seal(compact[:end])) {
		return Manifest{}, fmt.Errorf("%w: %s does not match its checksum", ErrDamaged, manifestName)
	}
	var m Manifest
	if err := json.Unmarshal(compact, &m); err != nil {
		return Manifest{}, fmt.Errorf("%w: %s: %w", ErrDamaged, manifestName, err)
	}
	if !tensorsPattern.MatchString(m.Tensors) {
		return Manifest{}, fmt.Errorf("%w: %s names no tensors file", ErrDamaged, manifestName)
	}
	return m, nil
}
