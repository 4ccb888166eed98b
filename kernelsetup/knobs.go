package kernelsetup

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// A Knob gives a new value to a constant or variable that a code cell declares
// at top level. If several cells declare the name, it changes them all.
//
// The name "budget" with the value smoke, quick or full sets GOURSAT_BUDGET for
// the cells, whether or not the notebook declares it.
type Knob struct {
	Name  string
	Value string // Bare text for a knob declared as a string, else a Go expression.
}

const budgetKnob = "budget"

var budgets = []string{"smoke", "quick", "full"}

// set rewrites the notebook's declarations, and returns the variables to add
// to the cells' environment.
func (nb *notebook) set(knobs []Knob) (env []string, err error) {
	for _, knob := range knobs {
		isBudget := knob.Name == budgetKnob && slices.Contains(budgets, knob.Value)
		if isBudget {
			env = append(env, "GOURSAT_BUDGET="+knob.Value)
		}
		var names []string
		for i := range nb.Cells {
			c := &nb.Cells[i]
			if c.Type != "code" {
				continue
			}
			decls := declarations(string(c.Source))
			for _, d := range decls {
				if !slices.Contains(names, d.name) {
					names = append(names, d.name)
				}
			}
			at := slices.IndexFunc(decls, func(d declaration) bool { return d.name == knob.Name })
			if at < 0 {
				continue
			}
			if _, isCall := decls[at].value.(*ast.CallExpr); isCall && isBudget {
				continue // It is computed from the environment.
			}
			if c.Source, err = decls[at].rewrite(c.Source, knob.Value); err != nil {
				return nil, fmt.Errorf("cannot set %s: %w", knob.Name, err)
			}
		}
		switch {
		case isBudget || slices.Contains(names, knob.Name):
		case knob.Name == budgetKnob:
			return nil, fmt.Errorf("the budget is %q, want smoke, quick or full", knob.Value)
		default:
			if !slices.Contains(names, budgetKnob) {
				names = append(names, budgetKnob)
			}
			return nil, fmt.Errorf("no knob is named %q; the knobs are %s", knob.Name, strings.Join(names, ", "))
		}
	}
	return env, nil
}

// declaration is one name in a top-level const or var.
type declaration struct {
	name       string
	spec       *ast.ValueSpec
	value      ast.Expr // nil if the name has no expression of its own.
	start, end int      // The bytes of the cell that a new value replaces.
}

// declarations returns what a cell declares before its main program. A cell
// with a syntax error yields what can be read; the kernel reports the error.
func declarations(source string) []declaration {
	const header = "package main\n"
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", header+goCode(source), parser.SkipObjectResolution|parser.AllErrors)
	offset := func(pos token.Pos) int { return files.File(file.Pos()).Offset(pos) - len(header) }

	var found []declaration
	for _, decl := range file.Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			spec, ok := spec.(*ast.ValueSpec)
			if !ok {
				continue
			}
			for i, name := range spec.Names {
				d := declaration{name: name.Name, spec: spec, start: offset(spec.End()), end: offset(spec.End())}
				if len(spec.Values) == len(spec.Names) {
					d.value = spec.Values[i]
					d.start, d.end = offset(d.value.Pos()), offset(d.value.End())
				}
				if d.name != "_" {
					found = append(found, d)
				}
			}
		}
	}
	return found
}

// goCode returns a cell up to its main program, with GoNB's commands blanked
// out so that every byte of Go keeps its offset.
func goCode(source string) string {
	var code strings.Builder
	continued := false
	for line := range strings.Lines(source) {
		command := strings.TrimPrefix(line, "//gonb:")
		// "%%" starts the main program, and "%%bash" and its like a cell in another language.
		if strings.HasPrefix(command, "%%") || strings.HasPrefix(command, "%main") {
			break
		}
		if continued || strings.HasPrefix(command, "%") || strings.HasPrefix(command, "!") {
			continued = strings.HasSuffix(line, "\\\n")
			line = strings.Repeat(" ", len(line)-1) + "\n"
		}
		code.WriteString(line)
	}
	return code.String()
}

// rewrite returns the cell's source with a new value for d.
func (d declaration) rewrite(source multiline, value string) (multiline, error) {
	typeName, _ := d.spec.Type.(*ast.Ident)
	if literalKind(d.value) == token.STRING || (typeName != nil && typeName.Name == "string") {
		value = strconv.Quote(value)
	} else {
		files := token.NewFileSet()
		expr, err := parser.ParseExprFrom(files, "", value, 0)
		if err != nil {
			return "", fmt.Errorf("%q is not a Go expression: %w", value, err)
		}
		// Leave out a trailing comment, which would swallow the rest of the line.
		file := files.File(expr.Pos())
		value = value[file.Offset(expr.Pos()):file.Offset(expr.End())]
		// A whole number must not turn a float into an int, with its division.
		if _, err := strconv.Atoi(value); err == nil && literalKind(d.value) == token.FLOAT {
			value += ".0"
		}
	}
	if d.value == nil {
		if len(d.spec.Names) > 1 || d.spec.Type == nil {
			return "", fmt.Errorf("it has no value of its own to replace; declare it as %s = VALUE", d.name)
		}
		value = " = " + value
	}
	return source[:d.start] + multiline(value) + source[d.end:], nil
}

// literalKind returns the kind of a literal, with or without a sign, else token.ILLEGAL.
func literalKind(expr ast.Expr) token.Token {
	if signed, ok := expr.(*ast.UnaryExpr); ok {
		expr = signed.X
	}
	if literal, ok := expr.(*ast.BasicLit); ok {
		return literal.Kind
	}
	return token.ILLEGAL
}
