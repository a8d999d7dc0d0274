package schema

import (
	"bytes"
	"io"
	"reflect"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/schemas"
)

// builtins compiles the schemas of package schemas, each when it is first
// wanted. They share a compiler, so a definition that many use is read once.
var builtins = struct {
	sync.Mutex // guards compiler and lowering
	compiler   *jsonschema.Compiler
	lowering   lowering
	byName     sync.Map
}{
	compiler: newBuiltinCompiler(uncheckedDraft()),
	lowering: lowering{nodes: map[*jsonschema.Schema]*node{}, plainIntegers: true},
}

// Builtin returns a schema of package schemas by its name, such as "run/plan".
// In these, an integer has neither a fraction nor an exponent, so that it
// decodes into a Go integer. It panics if there is no such schema.
func Builtin(name string) *Schema {
	known, ok := builtins.byName.Load(name)
	if !ok {
		builtins.Lock()
		defer builtins.Unlock()
		compiled := builtins.compiler.MustCompile(baseURL + name + ".schema.json")
		known, _ = builtins.byName.LoadOrStore(name, &Schema{root: builtins.lowering.lower(compiled)})
	}
	return known.(*Schema)
}

// newBuiltinCompiler returns a compiler that reads our schemas under draft.
func newBuiltinCompiler(draft *jsonschema.Draft) *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler()
	compiler.Draft = draft
	compiler.ExtractAnnotations = true // a pattern's description explains a violation
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		text, err := schemas.FS.ReadFile(strings.TrimPrefix(url, baseURL))
		// A file's own "$schema" would overrule draft.
		text = bytes.Replace(text, []byte(`"$schema":`), []byte(`"$comment":`), 1)
		return io.NopCloser(bytes.NewReader(text)), err
	}
	return compiler
}

// uncheckedDraft returns a copy of draft 2020-12 without its metaschema.
// Checking our own schemas against that would add half to the time of a short
// command, so a test does it instead. The library skips the check where a draft
// has no metaschema, but has no option to say so.
func uncheckedDraft() *jsonschema.Draft {
	draft := *jsonschema.Draft2020
	meta := reflect.ValueOf(&draft).Elem().FieldByName("meta")
	reflect.NewAt(meta.Type(), meta.Addr().UnsafePointer()).Elem().SetZero()
	return &draft
}
