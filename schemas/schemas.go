// Package schemas holds the JSON Schemas of spanseal's files and messages.
package schemas

import "embed"

// FS holds every schema as NAME.schema.json, where a name is such as "project"
// or "plugin/check-output". They refer to each other by relative path.
//
//go:embed *.schema.json */*.schema.json
var FS embed.FS

// OpenAPI describes the HTTP API. It refers to the schemas of FS by relative path.
//
//go:embed openapi.json
var OpenAPI string
