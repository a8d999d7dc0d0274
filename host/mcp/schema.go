package mcp

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// keywords is a JSON Schema, one level deep.
type keywords map[string]jsontext.Value

// objectSchema returns schema if every client takes it at the top of a tool,
// and else that of an object whose one member satisfies it.
func objectSchema(schema abi.JSON, format abi.Format, member string) (_ abi.JSON, wrapped bool, err error) {
	inner := keywords{}
	switch jsontext.Value(schema).Kind() {
	case '{':
		if err := json.Unmarshal(schema, &inner); err != nil {
			return nil, false, err
		}
	case 'f':
		inner["not"] = jsontext.Value("{}")
	}
	if format == abi.FormatText {
		inner["type"] = jsontext.Value(`"string"`)
	}
	if inner.plainObject() {
		return schema, false, nil
	}
	// An id keeps references that start with # within the inner schema.
	if inner["$id"] == nil && bytes.Contains(schema, []byte(`"$ref"`)) {
		inner["$id"] = jsontext.Value(`"https://spanseal.invalid/` + record.Sum(schema) + `"`)
	}
	schema, err = json.Marshal(map[string]any{
		"type": "object", "properties": map[string]keywords{member: inner}, "required": []string{member}, "additionalProperties": false,
	}, json.Deterministic(true))
	return schema, true, err
}

// plainObject rules out a choice at the top, which models refuse, and true or
// false as a property's schema, for which the TypeScript client drops every tool.
func (k keywords) plainObject() bool {
	if string(k["type"]) != `"object"` || k["oneOf"] != nil || k["anyOf"] != nil || k["allOf"] != nil {
		return false
	}
	var properties map[string]keywords
	return k["properties"] == nil || json.Unmarshal(k["properties"], &properties) == nil
}
