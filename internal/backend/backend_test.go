package backend

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// touch makes an empty file under dir and returns its path.
func touch(t *testing.T, dir, name string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestChoice(t *testing.T) {
	if !haveXLA {
		t.Skip("XLA needs cgo")
	}
	lib, site := filepath.Join(t.TempDir(), "go-xla [1]"), t.TempDir()
	m := machine{gpu: true, pluginDirs: []string{lib}, pythonDirs: func() []string { return []string{"/nowhere", site} }}
	expect := func(override, want string) {
		t.Helper()
		if got := choose(override, m); got != want {
			t.Errorf("chose %q, want %q", got, want)
		}
	}
	touch(t, lib, "pjrt_c_api_cuda_plugin.so.lock")
	expect("", "compute")
	touch(t, lib, "pjrt_c_api_cpu_v0.98.0_plugin.so")
	expect("", "xla:cpu")
	jax := touch(t, site, "jax_plugins/xla_cuda13/xla_cuda_plugin.so")
	expect("", "xla:"+jax)
	installed := touch(t, lib, "pjrt_c_api_cuda_plugin.so")
	expect("", "xla:"+installed)
	expect("compute", "compute")
	m.gpu = false
	expect("", "xla:cpu")
}

func TestOpenNamesTheCause(t *testing.T) {
	for choice, want := range map[string]string{"tpu": `no backend is named "tpu"`, "compute:fast": "fast"} {
		if _, err := open(choice); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", choice, err, want)
		}
	}
	if b, err := open("go"); err != nil || b.Name() != "compute" {
		t.Errorf("go: got %v, %v; want the Go backend", b, err)
	}
}
