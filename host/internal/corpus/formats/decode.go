package formats

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// NewReader reads a file without its byte order mark, and as UTF-8 if that says UTF-16.
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for a file in memory.
func Decode(file []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	return text, err
}

// Encoding is how text that is not UTF-8 is to be read. The zero value refuses it.
type Encoding struct {
	// Name is the same whichever of its labels found it.
	Name   string
	legacy encoding.Encoding
}

// EncodingNamed finds an encoding by any label that a web browser knows. An
// empty label gives the zero value.
func EncodingNamed(label string) (e Encoding, err error) {
	if label == "" {
		return e, nil
	}
	if e.legacy, err = htmlindex.Get(label); err != nil {
		return e, hint.Wrap(fmt.Errorf("there is no encoding %.80q", label), "name one such as windows-1252, iso-8859-2, shift_jis or gbk")
	}
	e.Name, err = htmlindex.Name(e.legacy)
	return e, err
}

// Text returns a file as UTF-8, or else why it cannot be read.
func (e Encoding) Text(file []byte) ([]byte, record.UnreadCode) {
	if isText(file) {
		return bytes.TrimPrefix(file, []byte("\uFEFF")), ""
	}
	text, err := Decode(file)
	if !isText(text) && e.legacy != nil && bytes.Equal(text, file) { // it has no byte order mark
		text, err = e.legacy.NewDecoder().Bytes(file)
		if bytes.ContainsRune(text, utf8.RuneError) { // the decoder's sign of a byte that it does not know
			return nil, record.UnreadEncoding
		}
	}
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return nil, record.UnreadBinary
	case err != nil || !utf8.Valid(text):
		return nil, record.UnreadEncoding
	}
	return text, ""
}

func isText(data []byte) bool { return bytes.IndexByte(data, 0) < 0 && utf8.Valid(data) }
