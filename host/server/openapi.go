package server

import (
	"path"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/schemas"
)

func describe(x *exchange) error {
	document, err := bundled()
	if err != nil {
		return err
	}
	return x.send("application/json", document)
}

// bundled is the OpenAPI document with a copy of each schema that it refers to,
// since few tools would bring the token along to fetch them.
var bundled = sync.OnceValues(func() ([]byte, error) {
	var document map[string]any
	if err := json.Unmarshal([]byte(schemas.OpenAPI), &document); err != nil {
		return nil, err
	}
	copies := bundle{}
	if err := copies.link(document, ""); err != nil {
		return nil, err
	}
	components := document["components"].(map[string]any)["schemas"].(map[string]any)
	for name, schema := range copies {
		components[name] = schema
	}
	return json.Marshal(document, json.Deterministic(true), jsontext.WithIndent("  "))
})

// bundle holds schema files by their names as components: run/parts.schema.json
// is run.parts.
type bundle map[string]map[string]any

// link points the references in a part of a schema file at the bundle. The
// file is "" for the document itself.
func (b bundle) link(part any, file string) (err error) {
	switch part := part.(type) {
	case []any:
		for i := 0; i < len(part) && err == nil; i++ {
			err = b.link(part[i], file)
		}
	case map[string]any:
		for key, value := range part {
			if ref, isText := value.(string); isText && key == "$ref" {
				part[key], err = b.resolve(ref, file)
			} else {
				err = b.link(value, file)
			}
			if err != nil {
				break
			}
		}
	}
	return err
}

func (b bundle) resolve(ref, file string) (string, error) {
	target, pointer, _ := strings.Cut(ref, "#")
	if target != "" {
		file = path.Join(path.Dir(file), target)
	}
	if file == "" {
		return ref, nil
	}
	name := strings.ReplaceAll(strings.TrimSuffix(file, ".schema.json"), "/", ".")
	ref = "#/components/schemas/" + name + pointer
	if b[name] != nil {
		return ref, nil
	}
	var schema map[string]any
	text, err := schemas.FS.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		return "", err
	}
	delete(schema, "$schema")
	b[name] = schema
	return ref, b.link(schema, file)
}
