package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const module = "github.com/goursat-lab/goursat"

// checkout is the working tree under test.
var checkout, _ = filepath.Abs("..")

// A user is a newcomer: an empty home folder, and none of the checkout's variables.
type user struct {
	t    *testing.T
	home string
	env  []string
}

func newUser(t *testing.T) *user {
	t.Helper()
	// Go's build cache goes by path, so a folder with a fixed name saves minutes of compiling.
	base := filepath.Join(must(os.UserCacheDir())(t), "goursat-e2e")
	check(t, os.MkdirAll(base, 0o777))
	lock := must(os.Create(filepath.Join(base, "lock")))(t)
	t.Cleanup(func() { _ = lock.Close() })
	check(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX))

	u := &user{t: t, home: filepath.Join(base, "new user")}
	check(t, os.RemoveAll(u.home))
	check(t, os.Mkdir(u.home, 0o777))
	t.Cleanup(func() { check(t, os.RemoveAll(u.home)) })

	u.env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"GO", "CGO_", "XDG_", "JUPYTER", "GIT_DIR", "GIT_INDEX", "GIT_WORK", "MAKE", "MFLAGS"}, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	var shared map[string]string
	check(t, json.Unmarshal(must(exec.Command("go", "env", "-json", "GOMODCACHE", "GOCACHE", "GOPATH", "GOPROXY", "GOSUMDB").Output())(t), &shared))
	for name, value := range shared {
		u.env = append(u.env, name+"="+value)
	}
	mamba := cmp.Or(os.Getenv("MAMBA_ROOT_PREFIX"), filepath.Join(os.Getenv("HOME"), ".local/share/mamba"))
	u.env = append(u.env, "HOME="+u.home, "GOBIN="+u.path("bin"), "MAMBA_ROOT_PREFIX="+mamba)
	u.run(".", "go", "telemetry", "off") // Its background process would write to a home that is being deleted.
	return u
}

// path returns the absolute form of a path that starts at the home folder.
func (u *user) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.home, name)
}

func (u *user) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = u.path(dir)
	cmd.Env = append(slices.Clone(u.env), "PWD="+cmd.Dir)
	return cmd
}

// run runs a program that has to succeed, and returns its standard output and error.
func (u *user) run(dir, program string, args ...string) (stdout, stderr string) {
	u.t.Helper()
	var out, log strings.Builder
	cmd := u.command(dir, program, args...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); err != nil {
		u.t.Fatalf("%s: %v\n%s%s", cmd, err, &out, &log)
	}
	return out.String(), log.String()
}

func (u *user) read(name string) string {
	u.t.Helper()
	return string(must(os.ReadFile(u.path(name)))(u.t))
}

func (u *user) write(name, text string) {
	u.t.Helper()
	check(u.t, os.MkdirAll(filepath.Dir(u.path(name)), 0o777))
	check(u.t, os.WriteFile(u.path(name), []byte(text), 0o666))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must(f())(t) is the value of f, whose error ends the test.
func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return v
	}
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
