// Package formats reads the files that need no extractor: JSON Lines, text
// and Markdown. It drops a byte order mark and changes nothing else.
package formats

import (
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spanseal/spanseal/abi"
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
	return Other
}

// Decode returns a file's content as UTF-8, if it is in a known encoding.
func Decode(file []byte) ([]byte, error) {
	text, _, err := transform.Bytes(decoder(), file)
	return text, err
}

func decode(file io.Reader) io.Reader { return transform.NewReader(file, decoder()) }

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }
