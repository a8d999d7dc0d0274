package schema

import (
	"io"
	"io/fs"
	"reflect"
	"regexp"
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

func compileWithLibrary(t testing.TB, file string) *node {
	compiler := jsonschema.NewCompiler()
	compiler.ExtractAnnotations = true
	compiler.LoadURL = func(url string) (io.ReadCloser, error) { return schemas.FS.Open(strings.TrimPrefix(url, "schema:///")) }
	compiled, err := compiler.Compile("schema:///" + file)
	if err != nil {
		t.Fatal(err)
	}
	l := lowering{nodes: map[*jsonschema.Schema]*node{}, plainIntegers: true}
	return l.lower(compiled)
}

func TestBuiltinsAreWhatTheLibraryCompiles(t *testing.T) {
	for _, file := range builtinFiles(t) {
		text, _ := schemas.FS.ReadFile(file)
		if violation := checkText(text); violation != nil {
			t.Fatalf("%s: %v", file, violation)
		}
		if !reflect.DeepEqual(Builtin(strings.TrimSuffix(file, ".schema.json")).root, compileWithLibrary(t, file)) {
			t.Errorf("%s differs", file)
		}
	}
}

func BenchmarkReadAllBuiltins(b *testing.B) {
	files := builtinFiles(b)
	b.Run("embedded", func(b *testing.B) {
		for b.Loop() {
			r := embeddedReader{read: map[string]*jsonschema.Schema{}, patterns: map[string]*regexp.Regexp{}, lowering: lowering{nodes: map[*jsonschema.Schema]*node{}}}
			for _, file := range files {
				r.lower(r.resolve("", file))
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			for _, file := range files {
				compileWithLibrary(b, file)
			}
		}
	})
}
