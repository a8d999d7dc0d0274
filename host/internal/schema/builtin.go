package schema

import (
	"bytes"
	"encoding/json" // what lowering expects of the library's values
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/spanseal/spanseal/schemas"
)

var (
	builtins sync.Map
	// embedded is shared, so that a definition which many use is read once.
	embedded = embeddedReader{
		read: map[string]*jsonschema.Schema{}, patterns: map[string]*regexp.Regexp{},
		lowering: lowering{nodes: map[*jsonschema.Schema]*node{}, plainIntegers: true},
	}
)

// Builtin returns a schema of package schemas by its name, such as "run/plan".
// In these, an integer has neither a fraction nor an exponent, so that it
// decodes into a Go integer. It panics if there is no such schema.
func Builtin(name string) *Schema {
	known, ok := builtins.Load(name)
	if !ok {
		embedded.Lock()
		defer embedded.Unlock()
		known, _ = builtins.LoadOrStore(name, &Schema{root: embedded.lower(embedded.resolve("", name+".schema.json"))})
	}
	return known.(*Schema)
}

// embeddedReader stands in for the library's compiler, which would spend most
// of a short process on checking our own schemas against their draft. A test
// does that instead, and requires the same result from both.
type embeddedReader struct {
	sync.Mutex
	lowering
	read     map[string]*jsonschema.Schema
	patterns map[string]*regexp.Regexp
}

// resolve follows a reference that stands in a file.
func (r *embeddedReader) resolve(file, reference string) *jsonschema.Schema {
	target, pointer, _ := strings.Cut(reference, "#")
	if target != "" {
		file = path.Join(path.Dir(file), target)
	}
	key := file + "#" + pointer
	if r.read[key] != nil {
		return r.read[key]
	}
	text, err := schemas.FS.ReadFile(file)
	if err != nil {
		panic(err)
	}
	v := value(bytes.TrimSpace(text))
	for token := range jsontext.Pointer(pointer).Tokens() {
		if v = v.member(token); v == nil {
			panic("schema: there is no " + key)
		}
	}
	r.read[key] = new(jsonschema.Schema)
	return r.fill(r.read[key], file, v)
}

func (r *embeddedReader) fill(s *jsonschema.Schema, file string, v value) *jsonschema.Schema {
	if v.kind() == kindBoolean {
		s.Always = new(string(v) == "true")
		return s
	}
	s.MinProperties, s.MaxProperties, s.MinItems, s.MaxItems, s.MinLength, s.MaxLength = -1, -1, -1, -1, -1, -1
	s.MinContains, s.MaxContains, s.ContainsEval = 1, -1, true
	child := func(v value) *jsonschema.Schema { return r.fill(new(jsonschema.Schema), file, v) }
	for keyword, v := range v.children {
		switch string(keyword) {
		case "$schema", "$defs", "$comment", "title", "default", "examples", "format":
		case "description":
			s.Description = textOf(v)
		case "$ref":
			s.Ref = r.resolve(file, textOf(v))
		case "type":
			s.Types = listOf(v, textOf)
		case "const":
			s.Constant = []any{rawOf(v)}
		case "enum":
			s.Enum = listOf(v, rawOf)
		case "minimum":
			s.Minimum = v.rational()
		case "maximum":
			s.Maximum = v.rational()
		case "minLength":
			s.MinLength = countOf(v)
		case "maxLength":
			s.MaxLength = countOf(v)
		case "pattern":
			if r.patterns[string(v)] == nil {
				r.patterns[string(v)] = regexp.MustCompile(textOf(v))
			}
			s.Pattern = r.patterns[string(v)]
		case "required":
			s.Required = listOf(v, textOf)
		case "properties":
			s.Properties = map[string]*jsonschema.Schema{}
			for name, property := range v.children {
				s.Properties[string(name)] = child(property)
			}
		case "additionalProperties":
			s.AdditionalProperties = child(v)
		case "propertyNames":
			s.PropertyNames = child(v)
		case "minProperties":
			s.MinProperties = countOf(v)
		case "maxProperties":
			s.MaxProperties = countOf(v)
		case "items":
			s.Items2020 = child(v)
		case "prefixItems":
			s.PrefixItems = listOf(v, child)
		case "minItems":
			s.MinItems = countOf(v)
		case "maxItems":
			s.MaxItems = countOf(v)
		case "uniqueItems":
			s.UniqueItems = string(v) == "true"
		case "allOf":
			s.AllOf = listOf(v, child)
		case "anyOf":
			s.AnyOf = listOf(v, child)
		case "oneOf":
			s.OneOf = listOf(v, child)
		case "not":
			s.Not = child(v)
		case "if":
			s.If = child(v)
		case "then":
			s.Then = child(v)
		case "else":
			s.Else = child(v)
		default:
			panic(fmt.Sprintf("schema: %s uses %q, which embeddedReader.fill has to learn", file, keyword))
		}
	}
	return s
}

func textOf(v value) string { return string(v.text()) }
func rawOf(v value) any     { return json.RawMessage(v) }

func countOf(v value) int {
	count, _ := strconv.Atoi(string(v)) // the test has checked the schema
	return count
}

// listOf reads an array, or one value as an array of one.
func listOf[T any](v value, read func(value) T) (list []T) {
	if v.kind() != kindArray {
		return []T{read(v)}
	}
	for _, item := range v.children {
		list = append(list, read(item))
	}
	return list
}
