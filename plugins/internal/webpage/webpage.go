// Package webpage reads an HTML page as a browser shows it, without running scripts.
package webpage

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/spanseal/spanseal/plugins/internal/webpage/style"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// MaxSize is that of the largest page, in bytes.
const MaxSize = 128 << 20

// Reader writes one page after another into a text. The zero value is ready.
type Reader struct {
	Text outline.Text
	// Title is the first that a page had.
	Title string
	// HasPictures means that a page had content that is not text, or scripts
	// that may make some.
	HasPictures bool
	// Rank is added to that of each heading.
	Rank int
	// cells and repeated count what tables have made, since merged cells
	// multiply a page's size.
	cells, repeated int
}

// Page is a file, and what is known about it from elsewhere.
type Page struct {
	File []byte
	// XML means XHTML. A page that starts with an XML declaration is that too.
	XML bool
	// Charset outranks the page's own declaration.
	Charset string
	// StyleSheet, if set, returns one that the page links to, if it can be had.
	StyleSheet func(href string) ([]byte, bool)
}

// Read adds the words and blocks that a page shows.
func (r *Reader) Read(page Page) error {
	if len(page.File) > MaxSize {
		return errors.New("the page is larger than 128 MiB")
	}
	text, err := decode(page.File, page.Charset)
	if err != nil {
		return err
	}
	s := scan(text, page)
	w := walker{Reader: r, sheet: &s.sheet, frames: []frame{{look: style.Canvas()}}}
	return s.parse(w.walk)
}

// decode returns a page in UTF-8.
func decode(file []byte, named string) ([]byte, error) {
	// The library would judge by the first kilobyte alone. An escape may start
	// ISO-2022-JP, which is valid UTF-8 too.
	if encoding, _ := charset.Lookup(named); encoding == nil {
		named = xmlEncoding(file)
		if utf8.Valid(file) && !bytes.Contains(file, []byte("\x1B$")) {
			named = "utf-8"
		}
	}
	encoding, name, _ := charset.DetermineEncoding(file, "text/html; charset="+cmp.Or(named, "unknown"))
	var err error
	if name != "utf-8" || !utf8.Valid(file) {
		file, err = encoding.NewDecoder().Bytes(file)
	}
	if name == "replacement" {
		return nil, errors.New("the page's encoding is not supported")
	}
	if err != nil || bytes.IndexByte(file[:min(len(file), 1024)], 0) >= 0 {
		return nil, errors.New("the file is not HTML but binary data")
	}
	return bytes.TrimPrefix(file, []byte("\uFEFF")), nil
}

func hasXMLDeclaration(file []byte) bool { return bytes.HasPrefix(file, []byte("<?xml")) }

func xmlEncoding(file []byte) string {
	if !hasXMLDeclaration(file) {
		return ""
	}
	declaration, _, _ := strings.Cut(string(file[:min(len(file), 200)]), "?>")
	_, value, _ := strings.Cut(declaration, "encoding")
	words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(`="' `, r) })
	return append(words, "")[0]
}
