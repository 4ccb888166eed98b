package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/kernelsetup"
)

// goursat runs one command line.
func goursat(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, log strings.Builder
	status = execute(t.Context(), args, &out, &log)
	return out.String(), log.String(), status
}

// bareMachine hides the checkout, Go and Jupyter.
func bareMachine(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
}

func TestBadInputGetsOneMessage(t *testing.T) {
	notebook, err := filepath.Abs("../../kernelsetup/testdata/knobs.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	bareMachine(t)
	for want, args := range map[string][]string{
		"unknown command":          {"nonsense"},
		`see "goursat run --help"`: {"run", "--nonsense"},
		"the model is missing":     {"train"},
		"one notebook":             {"run"},
		"absent.ipynb":             {"run", "absent.ipynb"},
		"want NAME=VALUE":          {"run", notebook, "--set", "rate"},
		"the knobs are rate, seed": {"run", notebook, "--set", "rates=[]int{1,2}"},
		"make setup":               {"run", notebook},
		"the port is 70000":        {"lab", "--port", "70000"},
		"install Go":               {"setup"},
		"want an IP address":       {"lab", "--ip", "everywhere"},
		"not a folder":             {"lab", notebook},
	} {
		stdout, stderr, status := goursat(t, args...)
		if status == 0 || stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q: got status %d, output %q and message %q; want one line with %q", args, status, stdout, stderr, want)
		}
	}
}

func TestDoctorNeedsNeitherGoNorJupyter(t *testing.T) {
	bareMachine(t)
	stdout, stderr, status := goursat(t, "doctor", "--json")
	var report struct {
		OK     bool
		Checks []kernelsetup.Check
	}
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != 0 || !report.OK {
		t.Fatalf("got status %d, error %v and\n%s%s", status, err, stdout, stderr)
	}
	var names []string
	for _, check := range report.Checks {
		names = append(names, check.Name)
	}
	if got := strings.Join(names, " "); strings.Replace(got, " numbers", "", 1) != "backend SIMD GPU HDF5 kernel" {
		t.Fatalf("the checks are %s", got)
	}
	if kernel := report.Checks[len(names)-1]; kernel.Status != kernelsetup.Warning || kernel.Fix == "" {
		t.Errorf("got %+v, want a warning with a fix", kernel)
	}
}

func TestDoctorFailsOnABrokenPart(t *testing.T) {
	var out strings.Builder
	err := reportChecks(&out, []kernelsetup.Check{{Name: "HDF5", Status: kernelsetup.Failed, Detail: "gone", Fix: "mend it"}}, false)
	if err == nil || !strings.Contains(err.Error(), "HDF5") || !strings.Contains(out.String(), "fix: mend it") {
		t.Errorf("got error %v and\n%s", err, &out)
	}
}
