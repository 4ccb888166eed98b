package main

import (
	"os"
	"strings"
	"testing"

	"github.com/goursat-lab/goursat/kernelsetup/internal/kernel"
)

func TestAddsOnlyWhatIsOursAndMissing(t *testing.T) {
	for _, tc := range []struct{ name, source, want string }{
		{"top and nested", "func f() { field.Sample(equations.Generate(), field.Random{}); fmt.Println() }", "datasets/equations field"},
		{"our datasets", "var _ = datasets.Save", "datasets"},
		{"GoMLX's datasets", "var _ = datasets.InMemoryFromData", ""},
		{"a variable", "func f(field T) { runs := g(); _ = field.Grid + runs.Update }", ""},
		{"a variable elsewhere", "func f(runs T) {}\nvar _ runs.Update", "runs"},
		{"imported", `import "` + kernel.Module + `/mae"` + "\nvar _ mae.Config", ""},
		{"only its child imported", `import "` + kernel.Module + `/mae/latent"` + "\nvar _ mae.Config", "mae"},
		{"another module's", "import \"example.com/go-figure/v2\"\nvar _ figure.Figure", ""},
		{"an alias", "import field \"example.com/mesh\"\nvar _ field.Grid", ""},
		{"internal", "var _ library.Module", ""},
		{"a syntax error", "func f() { field.Sample(", ""},
	} {
		want := "package main"
		for dir := range strings.FieldsSeq(tc.want) {
			want += `; import "` + kernel.Module + "/" + dir + `"`
		}
		if got := string(addImports([]byte("package main\n"+tc.source), os.DirFS("../../.."))); got != want+"\n"+tc.source {
			t.Errorf("%s: got\n%s\nwant the first line to be %s", tc.name, got, want)
		}
	}
}
