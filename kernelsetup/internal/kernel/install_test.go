package kernel

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fakeMachine is a checkout, and a PATH that holds nothing but shell scripts.
type fakeMachine struct {
	t             *testing.T
	checkout, bin string
	root          bool
}

func newFakeMachine(t *testing.T) *fakeMachine {
	t.Helper()
	m := &fakeMachine{t: t, checkout: filepath.Join(t.TempDir(), "o'my lab"), bin: t.TempDir()}
	if err := os.MkdirAll(filepath.Join(m.checkout, "tools"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"mkdir", "cp", "sh"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(path, filepath.Join(m.bin, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", m.bin)
	t.Setenv("FAKE", m.bin)
	t.Setenv("MAMBA_EXE", "")
	t.Setenv("CONDA_EXE", "")
	t.Setenv("GOPROXY", "file:///users-own")
	m.program("gcc", "")
	// The HDF5 program runs if its flags name a folder with the header.
	m.program("go", `case $1 in
env) echo "{\"GOROOT\": \"$FAKE/goroot\", \"CC\": \"gcc\"}";;
mod) echo "proxy $GOPROXY" >>"$FAKE/calls";;
run) dir=${CGO_CFLAGS#*\"-I}; [ -e "${dir%\"}/hdf5.h" ] || { echo 'hdf5.h: No such file' >&2; exit 1; };;
esac`)
	if err := os.MkdirAll(filepath.Join(m.bin, "goroot"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(m.bin, filepath.Join(m.bin, "goroot", "bin")); err != nil {
		t.Fatal(err)
	}
	return m
}

func (m *fakeMachine) program(name, script string) {
	m.t.Helper()
	script = "#!/bin/sh\necho \"${0##*/} $*\" >>\"$FAKE/calls\"\n" + script + "\n"
	if err := os.WriteFile(filepath.Join(m.bin, name), []byte(script), 0o777); err != nil {
		m.t.Fatal(err)
	}
}

// calls returns the command lines so far that start with prefix.
func (m *fakeMachine) calls(prefix string) []string {
	log, _ := os.ReadFile(filepath.Join(m.bin, "calls"))
	return slices.DeleteFunc(strings.Split(string(log), "\n"), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

func (m *fakeMachine) install() (*Kernel, error) {
	s := &setup{checkout: m.checkout, log: io.Discard, root: m.root, systemJupyter: filepath.Join(m.bin, "debian-jupyter")}
	err := s.install(m.t.Context())
	return s.kernel, err
}

func (m *fakeMachine) mustInstall() *Kernel {
	m.t.Helper()
	k, err := m.install()
	if err != nil {
		m.t.Fatal(err)
	}
	return k
}

func (m *fakeMachine) mustFail(want string) {
	m.t.Helper()
	if _, err := m.install(); err == nil || !strings.Contains(err.Error(), want) {
		m.t.Fatalf("got error %v, want one with %q", err, want)
	}
	if _, err := read(dataDir(m.checkout)); err == nil {
		m.t.Error("a failed set-up left a kernel")
	}
}

const (
	condaScript     = `mkdir -p "$5/bin" "$5/include"; : >"$5/bin/python"; : >"$5/include/hdf5.h"`
	classicJupyter  = `[ "$1" != lab ]`
	installHDF5     = `mkdir -p "$FAKE/sys tem"; : >"$FAKE/sys tem/hdf5.h"`
	pkgConfigScript = `case $1 in --cflags*) echo "-I$FAKE/sys\\ tem -I/other ";; *) echo "-L$FAKE/lib ";; esac`
)

func (m *fakeMachine) giveHDF5() {
	m.t.Helper()
	m.program("pkg-config", pkgConfigScript)
	if err := exec.Command("sh", "-c", installHDF5).Run(); err != nil {
		m.t.Fatal(err)
	}
}

func TestAnyCondaInstallsOnce(t *testing.T) {
	for _, conda := range []string{"micromamba", "mamba", "conda", "off-path"} {
		t.Run(conda, func(t *testing.T) {
			m := newFakeMachine(t)
			m.program(conda, condaScript)
			m.program("jupyter", "")
			if conda == "off-path" { // As when conda is only a shell function.
				t.Setenv("CONDA_EXE", filepath.Join(m.bin, conda))
			}
			m.mustInstall()
			k := m.mustInstall()
			if calls := m.calls(conda); len(calls) != 1 || !strings.Contains(calls[0], "--override-channels -c conda-forge") {
				t.Errorf("two set-ups called %q, want one call for conda-forge alone", calls)
			}
			if want := filepath.Join(m.checkout, ".tools/env/bin/python"); k.Metadata.Lab[0] != want {
				t.Errorf("the lab is %q, want %s", k.Metadata.Lab, want)
			}
		})
	}
}

func TestEnvironmentIsMadeAgain(t *testing.T) {
	m := newFakeMachine(t)
	m.program("conda", condaScript+"; echo disk full >&2; exit 1")
	m.mustFail("disk full")

	m.program("conda", condaScript)
	for i, damage := range []func() error{
		func() error { return nil }, // It is unfinished.
		func() error { return os.Remove(filepath.Join(m.checkout, ".tools/env/include/hdf5.h")) },
		func() error { old := m.checkout; m.checkout += " moved"; return os.Rename(old, m.checkout) },
	} {
		if err := damage(); err != nil {
			t.Fatal(err)
		}
		m.mustInstall()
		if got := len(m.calls("conda")); got != i+2 {
			t.Fatalf("after damage %d conda has run %d times, want %d", i, got, i+2)
		}
	}
}

func TestSystemPackagesWithoutConda(t *testing.T) {
	m := newFakeMachine(t)
	m.root = true
	m.program("apt-get", "")
	m.program("jupyter", "")
	m.giveHDF5()
	k := m.mustInstall()
	if want := []string{filepath.Join(m.bin, "jupyter"), "lab"}; !slices.Equal(k.Metadata.Lab, want) {
		t.Errorf("the lab is %q, want %q", k.Metadata.Lab, want)
	}
	if want := `"-Wl,-rpath,` + m.bin + `/lib"`; !strings.Contains(k.Env["CGO_LDFLAGS"], want) {
		t.Errorf("CGO_LDFLAGS is %s, want %s in it", k.Env["CGO_LDFLAGS"], want)
	}
	if calls := m.calls("apt-get"); len(calls) > 0 {
		t.Errorf("nothing was missing, yet it ran %q", calls)
	}
}

func TestRootInstallsDebiansPackages(t *testing.T) {
	m := newFakeMachine(t)
	m.root = true
	m.program("jupyter", "exit 1") // One without nbconvert.
	m.program("pkg-config", pkgConfigScript)
	m.program("packaged", classicJupyter)
	m.program("apt-get", "")
	m.mustFail("still does not work")

	m.program("apt-get", `[ $1 = update ] || { cp "$FAKE/packaged" "$FAKE/debian-jupyter"; `+installHDF5+`; }`)
	k := m.mustInstall()
	if want := []string{filepath.Join(m.bin, "debian-jupyter"), "notebook"}; !slices.Equal(k.Metadata.Lab, want) {
		t.Errorf("the lab is %q, want %q", k.Metadata.Lab, want)
	}
	if call := m.calls("apt-get install")[1]; !strings.Contains(call, "jupyter-nbconvert") || !strings.Contains(call, "libhdf5-dev") {
		t.Errorf("ran %q, want Jupyter and HDF5", call)
	}
}

func TestOthersGetTheLineToRun(t *testing.T) {
	for manager, want := range map[string]string{
		"apt-get": "\tsudo apt-get install libhdf5-dev pkg-config",
		"dnf":     "\tsudo dnf install hdf5-devel",
		"brew":    "\tbrew install hdf5 pkgconf",
		"unknown": "cannot find HDF5: install micromamba",
	} {
		t.Run(manager, func(t *testing.T) {
			m := newFakeMachine(t)
			m.program(manager, "")
			m.program("jupyter", "")
			m.mustFail(want)
			if calls := m.calls(manager); len(calls) > 0 {
				t.Errorf("ran %q without being root", calls)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for program, want := range map[string]string{"go": "install Go", "gcc": `C compiler "gcc"`} {
		t.Run(program, func(t *testing.T) {
			m := newFakeMachine(t)
			if err := os.Remove(filepath.Join(m.bin, program)); err != nil {
				t.Fatal(err)
			}
			m.mustFail(want)
		})
	}
	t.Run("comma", func(t *testing.T) {
		m := newFakeMachine(t)
		m.checkout += ", old"
		m.mustFail("contains ','")
	})
}

func TestOnlySetUpUsesTheProxy(t *testing.T) {
	m := newFakeMachine(t)
	m.program("conda", condaScript)
	k := m.mustInstall()
	if got := m.calls("proxy"); !slices.Equal(got, []string{"proxy file:///users-own"}) || k.Env["GOPROXY"] != "off" {
		t.Errorf("modules were fetched with %q, and cells have GOPROXY=%s", got, k.Env["GOPROXY"])
	}
}

func TestShellGetsTheKernelsFlags(t *testing.T) {
	m := newFakeMachine(t)
	m.program("conda", condaScript)
	k := m.mustInstall()
	got, err := output(exec.Command("sh", "-c", `. "$0"; echo "$CGO_LDFLAGS"`, filepath.Join(m.checkout, ".tools/env.sh")))
	if err != nil || got != k.Env["CGO_LDFLAGS"] {
		t.Errorf("the shell has %q (%v), want %q", got, err, k.Env["CGO_LDFLAGS"])
	}
}

func TestSetUpKeepsTheChosenNotebooks(t *testing.T) {
	m := newFakeMachine(t)
	m.program("conda", condaScript)
	k := m.mustInstall()
	for _, dir := range []string{t.TempDir(), filepath.Join(m.checkout, "notebooks")} {
		if err := k.SetNotebooks(dir); err != nil {
			t.Fatal(err)
		}
		if k = m.mustInstall(); k.Notebooks() != dir {
			t.Errorf("the lab would open %s, want %s", k.Notebooks(), dir)
		}
	}
}
