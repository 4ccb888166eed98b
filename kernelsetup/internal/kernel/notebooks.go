package kernel

import (
	"cmp"
	"path/filepath"
)

// Notebooks returns the folder that the lab opens.
func (k *Kernel) Notebooks() string {
	return cmp.Or(k.Metadata.Notebooks, ownNotebooks(k.Metadata.Checkout))
}

// SetNotebooks makes dir, an absolute path, the folder that the lab opens. Later set-ups keep it.
func (k *Kernel) SetNotebooks(dir string) error {
	if dir == ownNotebooks(k.Metadata.Checkout) {
		dir = "" // That one moves with the checkout.
	}
	k.Metadata.Notebooks = dir
	return k.write(dataDir(k.Metadata.Checkout))
}

// ChosenNotebooks returns the folder that was chosen in place of the checkout's own, or "".
func ChosenNotebooks(checkout string) string {
	k, err := read(dataDir(checkout))
	if err != nil {
		return ""
	}
	return k.Metadata.Notebooks
}

func ownNotebooks(checkout string) string { return filepath.Join(checkout, "notebooks") }
