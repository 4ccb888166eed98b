package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/goursat-lab/goursat/kernelsetup/internal/jupyter"
	"github.com/goursat-lab/goursat/kernelsetup/internal/session"
)

var (
	buildSetting = regexp.MustCompile(`^%(goflags|env\s+(GOFLAGS|GOEXPERIMENT|GOTOOLCHAIN|GOAMD64|GOWORK|CGO_|CC\b))`)
	runPath      = regexp.MustCompile(`"-Wl,-rpath,([^"]*)"`)
	sourceLine   = regexp.MustCompile(`(\.go|#\d+):\d`)
)

// failedToLink knows the output of a cell's build that names no line.
func failedToLink(output string) bool {
	return strings.Contains(output, "# "+cellModule+"\n") && !sourceLine.MatchString(output)
}

// ownLinking returns the flag by which Go links a cell without the C compiler, which saves a quarter of its time. It
// returns "" where that is untried, or cannot be told where the libraries of cgoFlags lie.
func ownLinking(platform, cgoFlags string) string {
	flag := "-ldflags=-s -linkmode=internal"
	if path := runPath.FindStringSubmatch(cgoFlags); path != nil && !strings.ContainsAny(path[1], ` '\:`) {
		flag += " -r=" + path[1]
	} else if strings.Contains(cgoFlags, "-Wl,") {
		return ""
	}
	if platform != "linux/amd64" {
		return ""
	}
	return flag
}

// chooseLinker takes Go's own if that is wanted and possible, and otherwise the C compiler's.
func (g *gonb) chooseLinker(own bool) {
	flag := ""
	if own {
		flag = ownLinking(runtime.GOOS+"/"+runtime.GOARCH, os.Getenv("CGO_LDFLAGS"))
	}
	g.linkFlags = strings.TrimPrefix(flag, "-ldflags=")
	request := jupyter.Message{Header: jupyter.Header{Username: handshake}}.Child("execute_request", jupyter.Object{})
	g.execute(request, `%goflags "`+flag+`"`, func(jupyter.Message) {})
}

// launcher is a source that turns into the program at a path. It builds in a moment, and is the same for every cell.
const launcher = `package main

import ("os"; "syscall")

func %s() { panic(syscall.Exec(%q, os.Args, os.Environ())) }
`

// prelink returns the source that GoNB should build for a cell's. That is a launcher if the front can link the
// cell itself, which is quicker, and otherwise the cell's own.
func (k *kernel) prelink(ctx context.Context, source string) string {
	files, _ := filepath.Glob(filepath.Join(k.gonb.dir, "*.go")) // The pattern is valid.
	added := slices.ContainsFunc(files, func(path string) bool { return filepath.Base(path) != "main.go" && filepath.Base(path) != cellsFile })
	if k.gonb.linkFlags == "" || k.ownFlags || added {
		return source
	}
	dir := filepath.Join(k.gonb.dir, "linked")
	if os.MkdirAll(dir, 0o700) != nil || os.WriteFile(filepath.Join(dir, cellsFile), []byte(source), 0o600) != nil ||
		os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\n"+mainFunc), 0o600) != nil {
		return source
	}
	program, err := k.packages.Link(ctx, dir, strings.Fields(k.gonb.linkFlags)...)
	if err != nil {
		return source
	}
	return fmt.Sprintf(launcher, session.Entry, program)
}
