package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/kernelsetup/internal/ipynb"
	"github.com/goursat-lab/goursat/kernelsetup/internal/jupyter"
)

// matches reports whether text is the pattern, in which "…" stands for anything.
func matches(pattern, text string) bool {
	quoted := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(pattern)), "…", ".*")
	return regexp.MustCompile(`(?s)^` + quoted + `$`).MatchString(strings.TrimSpace(text))
}

// Each file in testdata is a notebook: under each title is a cell, and then its whole output in the lines that start with ">".
func TestNotebooks(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			check(t, err)
			c := newClient(t)
			for i, part := range regexp.MustCompile(`(?m)^-- `).Split(string(data), -1)[1:] {
				title, part, _ := strings.Cut(part, " --\n")
				code, want, _ := strings.Cut(part, "\n> ")
				want = strings.ReplaceAll(want, "\n> ", "\n")
				got := c.run(strings.TrimSpace(code))
				if failed := strings.Contains(want, "error: "); !matches(want, got.text) || failed != (got.Status == "error") {
					t.Errorf("cell %d, %s: %s with\n%s\nwant\n%s", i+1, title, got.Status, got.text, want)
				}
			}
		})
	}
}

func TestRunAllStops(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	first, second := c.start(`panic("boom")`), c.start(`"second"`)
	if a, b := c.await(first, nil), c.await(second, nil); a.Status != "error" || b.Status != "aborted" || b.text != "" {
		t.Errorf("after a panic: got %+v and %+v", a, b)
	}
	for name, code := range map[string]string{
		"a sleep":              `fmt.Println("at work"); time.Sleep(time.Hour)`,
		"work that returns":    `done := Ctx.Done(); fmt.Println("at work"); _, _ = <-done`,
		"work that is stopped": `func work() error { done := Ctx.Done(); fmt.Println("at work"); <-done; return Ctx.Err() }; work()`,
	} {
		first, second = c.start(code), c.start(`"second"`)
		sent := false
		a := c.await(first, func(text string) {
			if text != "" && !sent {
				sent = true
				c.send(c.Control, "interrupt_request", jupyter.Object{})
			}
		})
		if b := c.await(second, nil); a.Status != "error" || a.text != "at work\nInterrupted.\n" || b.Status != "aborted" {
			t.Errorf("after interrupting %s: got %+v and %+v", name, a, b)
		}
	}
	if got := c.run("1 + 1"); got.text != "2\n" {
		t.Errorf("the next cell gives %+v", got)
	}
}

func TestALateCellNamesTheOneToRunFirst(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	cells := []string{"const size = 3", "unrelated := 1", "grid := make([]int, size)", "len(grid) + size"}
	data, err := ipynb.New(cells...).Encode()
	check(t, err)
	check(t, os.WriteFile(filepath.Join(c.dir, "mine.ipynb"), data, 0o600))
	const want = "error: this cell needs grid and size: first run code cell 1 (const size = 3) and code cell 3 (grid := make([]int, size))"
	if got := c.run(cells[3]); got.text != want {
		t.Errorf("got %q, want %q", got.text, want)
	}
}

func TestTabAndHelp(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	c.run("// twice doubles x.\nfunc twice(x int) int { return 2 * x }\nvar µ field.Field")
	for code, want := range map[string][]string{
		"figure.‸":                                {"Comparison", "Panel"},
		"x := Must(field.Sam‸":                    {"Sample"},
		"µ.‸":                                     {"Values", "NumChannels"},
		"m := Must(pretrained.Burgers())\nm.‸":    {"Reconstruct"},
		"field.Random{‸":                          {"Rate", "Seed"},
		"for i := range 3 {\n\tif µ.Gr‸":          {"Grid"},
		"func f(grid field.Grid) { grid[0].Co‸ }": {"Coords"},
		"tw‸":    {"twice"},
		"pretr‸": {"pretrained"},
		"fmt.Println(1, strings.ToUp‸(\"a\"), 3)\n1": {"ToUpper"},
	} {
		got := c.ask("complete_request", code).Matches
		missing := slices.ContainsFunc(want, func(name string) bool { return !slices.Contains(got, name) })
		tests := slices.ContainsFunc(got, regexp.MustCompile(`^(Test|Example|Benchmark)[A-Z]`).MatchString)
		if missing || tests || len(slices.Compact(slices.Sorted(slices.Values(got)))) < len(got) {
			t.Errorf("Tab in %q offers %q, want %q, each once", code, got, want)
		}
	}
	for code, want := range map[string]string{
		"field.‸":                  "Package field",
		"field.Sample(‸":           "func Sample(",
		"field.Sample(f(1), ‸":     "func Sample(",
		"x := field.Sam‸ple(1)":    "func Sample(",
		"µ.NumChannels‸":           "NumChannels() int",
		"twice(‸":                  "twice doubles x.",
		"Must(‸":                   "func Must[",
		"field.Random{Rate‸: 0.1}": "Rate ",
	} {
		if got := c.ask("inspect_request", code).Data["text/plain"]; !strings.Contains(got, want) {
			t.Errorf("help in %q is %q, want %q", code, got, want)
		}
	}
}

func TestACellFollowsItsPackagesAndItsFlags(t *testing.T) {
	t.Parallel()
	c := newClient(t)
	for _, step := range [][2]string{
		{`!*mkdir mine && printf 'package mine\nimport _ "embed"\n//go:embed data/text\nvar Text string\nvar Stamp string' >mine/mine.go && mkdir mine/data && printf old >mine/data/text`, ""},
		{"import \"" + cellModule + "/mine\"\nfmt.Println(mine.Text)", "old"},
		{"!*printf new >mine/data/text", ""}, // No Go file changes.
		{"fmt.Println(mine.Text, 2)", "new 2"},
		{"%goflags -ldflags=-X=" + cellModule + "/mine.Stamp=set\nfmt.Println(mine.Stamp)", "…\nset"},
	} {
		if got := c.run(step[0]); !matches(step[1], got.text) {
			t.Errorf("%s gives %q, want %q", step[0], got.text, step[1])
		}
	}
}
