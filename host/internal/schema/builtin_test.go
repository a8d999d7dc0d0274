package schema

import (
	"io/fs"
	"reflect"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/schemas"
)

func builtinFiles(t testing.TB) []string {
	top, _ := fs.Glob(schemas.FS, "*.schema.json")
	below, _ := fs.Glob(schemas.FS, "*/*.schema.json")
	if top == nil || below == nil {
		t.Fatal("no schemas are embedded")
	}
	return append(top, below...)
}

// compileChecked holds a schema to its draft, which Builtin does not.
func compileChecked(t testing.TB, file string) *node {
	compiled, err := newBuiltinCompiler(jsonschema.Draft2020).Compile(baseURL + file)
	if err != nil {
		t.Fatal(err)
	}
	l := lowering{nodes: map[*jsonschema.Schema]*node{}, plainIntegers: true}
	return l.lower(compiled)
}

func TestBuiltinsKeepToTheirDraft(t *testing.T) {
	for _, file := range builtinFiles(t) {
		text, _ := schemas.FS.ReadFile(file)
		if violation := checkText(text); violation != nil {
			t.Fatalf("%s: %v", file, violation)
		}
		if !reflect.DeepEqual(Builtin(strings.TrimSuffix(file, ".schema.json")).root, compileChecked(t, file)) {
			t.Errorf("%s differs", file)
		}
	}
}
