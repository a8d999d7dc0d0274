package schema

import (
	"io"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/schemas"
)

var builtins sync.Map

// Builtin returns a schema of package schemas by its name, such as "run/plan".
// In these, an integer has neither a fraction nor an exponent, so that it
// decodes into a Go integer. It panics if there is no such schema.
func Builtin(name string) *Schema {
	if known, ok := builtins.Load(name); ok {
		return known.(*Schema)
	}
	compiler := jsonschema.NewCompiler()
	compiler.ExtractAnnotations = true
	compiler.LoadURL = func(url string) (io.ReadCloser, error) {
		return schemas.FS.Open(strings.TrimPrefix(url, "schema:///"))
	}
	l := lowering{nodes: map[*jsonschema.Schema]*node{}, plainIntegers: true}
	known, _ := builtins.LoadOrStore(name, &Schema{root: l.lower(compiler.MustCompile("schema:///" + name + ".schema.json"))})
	return known.(*Schema)
}
