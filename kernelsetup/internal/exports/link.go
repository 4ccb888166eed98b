package exports

import (
	"context"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Link builds the main package in dir from the packages that are loaded, with these flags for the linker, and
// returns the program's path. An error means only that "go build" must decide.
//
// That command checks every package before it links, which is a quarter of its time. Here the check runs beside the link.
func (s *Set) Link(ctx context.Context, dir string, flags ...string) (program string, err error) {
	var config strings.Builder
	for path, p := range s.compiled {
		if p.Export != "" {
			fmt.Fprintf(&config, "packagefile %s=%s\n", path, p.Export)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "importcfg"), []byte(config.String()), 0o600); err != nil {
		return "", err
	}
	sources, _ := filepath.Glob(filepath.Join(dir, "*.go")) // With none the compiler fails.
	program = filepath.Join(dir, "program")
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.checkCurrent(ctx, dir) })
	group.Go(func() error {
		if err := runTool(ctx, dir, "compile", append([]string{"-p", "main", "-complete", "-pack", "-o", "main.a"}, sources...)); err != nil {
			return err
		}
		return runTool(ctx, dir, "link", slices.Concat(flags, []string{"-o", program, "main.a"}))
	})
	return program, group.Wait()
}

// checkCurrent returns an error unless the go command accepts the package in dir, and would build it from what is loaded.
func (s *Set) checkCurrent(ctx context.Context, dir string) error {
	packages, err := s.list(ctx, "-export -deps", dir)
	for _, p := range packages {
		switch was, loaded := s.compiled[p.ImportPath]; {
		case p.Error != nil:
			return errors.New(p.Error.Err)
		case loaded && p.Export != was.Export: // Without one that is not loaded, the link fails.
			s.forget()
			return fmt.Errorf("%s has changed since it was loaded", p.ImportPath)
		}
	}
	return err
}

func runTool(ctx context.Context, dir, name string, args []string) error {
	cmd := exec.CommandContext(ctx, filepath.Join(build.ToolDir, name), append([]string{"-importcfg", "importcfg"}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOGC=off") // The linker keeps most of what it allocates.
	return cmd.Run()
}
