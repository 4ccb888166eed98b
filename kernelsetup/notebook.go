package kernelsetup

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

// maxNotebookBytes is far above a notebook that a browser can still open.
const maxNotebookBytes = 256 << 20

// notebook is nbformat 4 without the outputs, which execution replaces.
type notebook struct {
	Cells    []cell                     `json:"cells"`
	Metadata map[string]json.RawMessage `json:"metadata"`
	Major    int                        `json:"nbformat"`
	Minor    int                        `json:"nbformat_minor"`
}

type cell struct {
	Type        string                     `json:"cell_type"`
	ID          string                     `json:"id,omitempty"`
	Metadata    map[string]json.RawMessage `json:"metadata"`
	Attachments json.RawMessage            `json:"attachments,omitempty"`
	Source      multiline                  `json:"source"`
}

// multiline is text that nbformat stores as a string or as a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	*m = multiline(strings.Join(lines, ""))
	return nil
}

// MarshalJSON writes a cell as one that has not been executed.
func (c cell) MarshalJSON() ([]byte, error) {
	type plain cell
	c.Metadata = without(c.Metadata, "execution") // The timestamps of an earlier run.
	if c.Type != "code" {
		return json.Marshal(plain(c))
	}
	return json.Marshal(struct {
		plain
		Count   *int     `json:"execution_count"`
		Outputs []string `json:"outputs"`
	}{plain: plain(c), Outputs: []string{}})
}

// without returns a copy of metadata, never nil, that lacks one key.
func without(metadata map[string]json.RawMessage, key string) map[string]json.RawMessage {
	rest := map[string]json.RawMessage{}
	maps.Copy(rest, metadata)
	delete(rest, key)
	return rest
}

type kernelSpec struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name"`
	Language    string `json:"language"`
}

func readNotebook(path string) (*notebook, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxNotebookBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxNotebookBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for a notebook; clear its outputs", path, maxNotebookBytes>>20)
	}
	nb := new(notebook)
	if err := json.Unmarshal(data, nb); err != nil {
		return nil, fmt.Errorf("%s is not a Jupyter notebook (.ipynb): %w", path, err)
	}
	if nb.Major != 4 || nb.Cells == nil {
		return nil, fmt.Errorf("%s is not a Jupyter notebook of format 4; save it from JupyterLab", path)
	}
	var spec kernelSpec
	if json.Unmarshal(nb.Metadata["kernelspec"], &spec) == nil && spec.Language != "" && !strings.EqualFold(spec.Language, "go") {
		return nil, fmt.Errorf("%s is a notebook in %s, want one in Go", path, spec.Language)
	}
	return nb, nil
}

// encode returns the notebook as JSON, bound to our kernel.
func (nb notebook) encode() ([]byte, error) {
	spec, err := json.Marshal(kernelSpec{kernel.Name, kernel.DisplayName, "go"})
	if err != nil {
		return nil, err
	}
	nb.Metadata = without(nb.Metadata, "widgets") // The state of an earlier run.
	nb.Metadata["kernelspec"] = spec
	return json.Marshal(nb)
}

// newNotebook returns a notebook of code cells.
func newNotebook(sources ...string) *notebook {
	nb := &notebook{Major: 4, Minor: 4}
	for _, source := range sources {
		nb.Cells = append(nb.Cells, cell{Type: "code", Source: multiline(source)})
	}
	return nb
}
