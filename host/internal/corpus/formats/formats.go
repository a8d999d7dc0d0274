// Package formats tells files apart by their names, decodes those that are
// text, and parses JSON Lines.
package formats

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/record"
)

// MaxDocument is the size in bytes of the largest file, line or document.
const MaxDocument = 256 << 20

// Document is what a file or a line holds.
type Document struct {
	ID, Title, Source string
	// Metadata is canonical.
	Metadata abi.JSON
	Sections []abi.Section
	Text     []byte
	Outline  abi.Outline
}

// maxNesting leaves room for the messages and records that carry metadata.
const maxNesting = 64

// Metadata returns a document's metadata in canonical form.
func Metadata(value []byte) (abi.JSON, error) {
	if bytes.Count(value, []byte("{"))+bytes.Count(value, []byte("[")) > maxNesting {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(value))
		for _, err := decoder.ReadToken(); err == nil; _, err = decoder.ReadToken() {
			if decoder.StackDepth() > maxNesting {
				return nil, fmt.Errorf("the metadata nests more than %d deep", maxNesting)
			}
		}
	}
	canonical, err := record.Canonicalize(value)
	if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	}
	return canonical, nil
}

// Format is a way of reading a file.
type Format int

// Formats.
const (
	// Other is handed to an extractor as it is.
	Other Format = iota
	// Text and Markdown are decoded, and are documents even with no extractor.
	Text
	Markdown
	// Table is decoded, and needs an extractor.
	Table
	JSONLines
)

// IsProse reports whether a file of the format can be read as it stands.
func (f Format) IsProse() bool { return f == Text || f == Markdown }

// Extension returns the extension that chooses a file's extractor, in lower
// case with its dot.
func Extension(name string) string {
	if extension := path.Ext(name); extension != "" {
		return strings.ToLower(extension)
	}
	// Any other file without an extension might be a key or a password.
	switch strings.ToUpper(path.Base(name)) {
	case "README", "FAQ", "LICENSE", "LICENCE", "COPYING", "NOTICE", "CHANGELOG", "CHANGES", "NEWS":
		return ".txt"
	}
	return ""
}

// Of returns the format of the file with that name.
func Of(name string) Format {
	switch Extension(name) {
	case ".txt", ".text", ".rst", ".adoc":
		return Text
	case ".md", ".markdown", ".mdx":
		return Markdown
	case ".csv", ".tsv":
		return Table
	case ".jsonl", ".ndjson":
		return JSONLines
	}
	return Other
}
