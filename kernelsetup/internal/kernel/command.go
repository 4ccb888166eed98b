package kernel

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// output runs cmd and returns what it printed. An error carries the end of
// the command's own account of it.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		name := filepath.Base(cmd.Args[0])
		if len(cmd.Args) > 1 {
			name += " " + cmd.Args[1]
		}
		return "", fmt.Errorf("%s: %w\n%s", name, err, Tail(stdout.String()+stderr.String(), 20))
	}
	return strings.TrimSpace(stdout.String()), nil
}

// run is output for a command whose output matters only when it fails.
func run(cmd *exec.Cmd) error {
	_, err := output(cmd)
	return err
}

// Tail returns the last n lines of text.
func Tail(text string, n int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}

// firstOnPath returns the absolute path of the first of the programs that exists, or "".
func firstOnPath(programs ...string) string {
	for _, name := range programs {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}
