package xlacache

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A compiler turns a program into its text in capitals, and counts how often.
type compiler struct{ calls atomic.Int32 }

func (k *compiler) get(c *cache, program string) (executable string) {
	c.fetch([]byte(program), nil, func(stored []byte) bool { executable = string(stored); return true }, func() []byte {
		k.calls.Add(1)
		executable = strings.ToUpper(program)
		return []byte(executable)
	})
	return executable
}

func (k *compiler) expect(t *testing.T, c *cache, program string, calls int32) {
	t.Helper()
	if got := k.get(c, program); got != strings.ToUpper(program) || k.calls.Load() != calls {
		t.Fatalf("%q gave %q after %d compilations, want %d", program, got, k.calls.Load(), calls)
	}
}

func stored(t *testing.T, c *cache) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(c.dir, "*"+suffix))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestCompilesOnce(t *testing.T) {
	c, k := &cache{dir: t.TempDir(), limit: maxBytes}, new(compiler)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { k.get(c, "add") })
	}
	all.Wait()
	k.expect(t, c, "add", 1)

	path := stored(t, c)[0]
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	data[len(data)-6]++
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	k.expect(t, c, "add", 2)
	k.expect(t, c, "add", 2)
	k.expect(t, c, "multiply", 3)
	k.expect(t, &cache{dir: c.dir, setting: "another card", limit: maxBytes}, "add", 4)
	k.expect(t, &cache{dir: filepath.Join(path, "not a folder")}, "add", 5)
}

func TestDropsTheLeastRecentlyUsed(t *testing.T) {
	c, k := &cache{dir: t.TempDir(), limit: maxBytes}, new(compiler)
	k.expect(t, c, "a", 1)
	k.expect(t, c, "b", 2)
	for _, path := range stored(t, c) {
		info, err := os.Stat(path)
		if err == nil {
			c.limit, err = 2*info.Size(), os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	k.expect(t, c, "a", 2)
	k.expect(t, c, "c", 3)
	k.expect(t, c, "a", 3)
	k.expect(t, c, "b", 4)
}
