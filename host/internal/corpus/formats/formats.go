// Package formats reads the files that need no extractor: JSON Lines, text
// and Markdown. It drops a byte order mark and changes nothing else.
package formats

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	Other Format = iota
	Text
	Markdown
	JSONLines
)

// Extension returns a file's extension in lower case, with its dot.
func Extension(name string) string { return strings.ToLower(path.Ext(name)) }

// Of returns the format of the file with that name.
func Of(name string) Format {
	switch Extension(name) {
	case ".txt", ".text", ".rst", ".adoc":
		return Text
	case ".md", ".markdown", ".mdx":
		return Markdown
	case ".jsonl", ".ndjson":
		return JSONLines
	}
	// Any other file without an extension might be a key or a password.
	switch strings.ToUpper(path.Base(name)) {
	case "README", "FAQ", "LICENSE", "LICENCE", "COPYING", "NOTICE", "CHANGELOG", "CHANGES", "NEWS":
		return Text
	}
	return Other
}

// NewReader reads a file without its byte order mark, and as UTF-8 if that says UTF-16.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for a file in memory.
func Decode(file []byte) ([]byte, error) { return io.ReadAll(NewReader(bytes.NewReader(file))) }
