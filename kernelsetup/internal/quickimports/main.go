// Command quickimports stands in front of goimports on the kernel's PATH.
//
// GoNB runs goimports for each cell, which searches the whole module cache for any package outside the
// standard library. That takes half a second, and more as the cache grows. This command first adds the
// checkout's own packages, so that most cells leave nothing to search for.
//
// It lives in CHECKOUT/.tools/bin/quick, under the name goimports.
package main

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

func main() {
	fmt.Fprintln(os.Stderr, "goimports:", run(os.Args[1:]))
	os.Exit(1)
}

// run returns only if it could not become the real goimports.
func run(args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	bin := filepath.Dir(filepath.Dir(self))
	if len(args) == 2 && args[0] == "-w" { // As GoNB calls it. The real one reports a file that cannot be read.
		if source, err := os.ReadFile(args[1]); err == nil {
			checkout := os.DirFS(filepath.Join(bin, "..", ".."))
			if err := os.WriteFile(args[1], addImports(source, checkout), 0o666); err != nil {
				return err
			}
		}
	}
	goimports := filepath.Join(bin, "goimports")
	return syscall.Exec(goimports, append([]string{goimports}, args...), os.Environ())
}

// addImports imports the checkout's packages that source uses without an import. They go on the line
// of the package clause, so that errors keep their line numbers.
func addImports(source []byte, checkout fs.FS) []byte {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		return source
	}
	var imports []byte
	uses := undeclaredUses(file)
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if dir := findPackage(checkout, name, uses[name]); dir != "" {
			imports = fmt.Appendf(imports, "; import %q", path.Join(kernel.Module, dir))
		}
	}
	end := file.Name.End() - file.FileStart
	return slices.Concat(source[:end], imports, source[end:])
}

// undeclaredUses maps each x of an x.Exported that is neither declared nor imported to one such Exported.
func undeclaredUses(file *ast.File) map[string]string {
	uses := map[string]string{}
	imported := func(name string) bool {
		return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			if spec.Name != nil {
				return spec.Name.Name == name
			}
			// Other modules' names need not be the ends of their paths, so any in doubt are left to goimports.
			own := strings.Contains(spec.Path.Value, kernel.Module)
			return strings.HasSuffix(spec.Path.Value, "/"+name+`"`) || !own && strings.Contains(spec.Path.Value, name)
		})
	}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.IsExported() {
			if x, ok := selector.X.(*ast.Ident); ok && x.Obj == nil && !imported(x.Name) {
				uses[x.Name] = selector.Sel.Name
			}
		}
		return true
	})
	return uses
}

// findPackage returns the folder of the public package that has this name and declares symbol, at the top
// of the checkout or one below, or "". The symbol tells ours from a namesake, such as GoMLX's datasets.
func findPackage(checkout fs.FS, name, symbol string) string {
	for _, pattern := range []string{name + "/*.go", "[^._]*/" + name + "/*.go"} {
		matches, _ := fs.Glob(checkout, pattern) // An identifier is never a bad pattern.
		for _, match := range matches {
			source, _ := fs.ReadFile(checkout, match)
			if strings.HasPrefix(match, "internal/") || strings.HasSuffix(match, "_test.go") || !bytes.Contains(source, []byte(symbol)) {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
			if err == nil && file.Name.Name == name && file.Scope.Lookup(symbol) != nil {
				return path.Dir(match)
			}
		}
	}
	return ""
}
