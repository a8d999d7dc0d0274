// Package epub reads a book's pages in the order of its spine.
package epub

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/webpage"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// maxUnpacked bounds all that is read from a book. A file counts each time it is used.
const maxUnpacked = 256 << 20

var errEncrypted = errors.New("the book is encrypted (DRM); use a copy without it")

type book struct {
	files     map[string]*zip.File
	encrypted map[string]bool
	unpacked  uint64
}

// Read writes a book's text and title, and returns the pages that it could not read.
func Read(reader *webpage.Reader, file *io.SectionReader) (unread []abi.Part, err error) {
	b, err := open(file)
	if err != nil {
		return nil, err
	}
	spine, title, err := b.spine()
	if err != nil {
		return nil, err
	}
	for _, page := range spine {
		if b.files[page.name] == nil {
			unread = append(unread, abi.Part{Name: path.Base(page.name), Cause: "the book is damaged: it lacks this page"})
		} else if !strings.Contains(page.mediaType, "html") && !strings.Contains(page.mediaType, "svg") {
			unread = append(unread, abi.Part{Name: path.Base(page.name), Cause: "this page is " + page.mediaType + ", not text"})
		} else if err := b.readPage(reader, page.name); err != nil {
			return nil, err
		}
	}
	reader.Title = cmp.Or(outline.Title(title), reader.Title)
	return unread, nil
}

func open(file *io.SectionReader) (*book, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, fmt.Errorf("the book is damaged: %w", err)
	}
	b := &book{files: map[string]*zip.File{}, encrypted: map[string]bool{}}
	for _, entry := range archive.File {
		b.files[entry.Name] = entry
	}
	// Books without DRM list their fonts here too, so only a page that is listed counts.
	const list = "META-INF/encryption.xml"
	if b.files[list] == nil {
		return b, nil
	}
	return b, b.eachElement(list, func(e element) {
		if e.name == "cipherreference" {
			b.encrypted[resolve("", e.attributes["uri"])] = true
		}
	})
}

func (b *book) readPage(reader *webpage.Reader, name string) error {
	file, err := b.read(name)
	if err != nil {
		return err
	}
	var sheetErr error
	err = reader.Read(webpage.Page{File: file, XML: true, StyleSheet: func(href string) ([]byte, bool) {
		if b.files[resolve(name, href)] == nil || sheetErr != nil {
			return nil, false
		}
		var sheet []byte
		sheet, sheetErr = b.read(resolve(name, href))
		return sheet, true
	}})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return sheetErr
}

func (b *book) read(name string) ([]byte, error) {
	entry := b.files[name]
	switch {
	case entry == nil:
		return nil, fmt.Errorf("the book is damaged: it lacks %s", name)
	case b.encrypted[name] || entry.Flags&1 != 0:
		return nil, errEncrypted
	// Package zip fails an entry that is longer than it says, so this stops a bomb.
	case entry.UncompressedSize64 > maxUnpacked-b.unpacked:
		return nil, errors.New("the book unpacks to more than 256 MiB")
	}
	b.unpacked += entry.UncompressedSize64
	content := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
	stream, err := entry.Open()
	if err == nil {
		_, err = content.ReadFrom(stream)
	}
	if err != nil {
		return nil, fmt.Errorf("the book is damaged: %s: %w", name, err)
	}
	return content.Bytes(), nil
}

// resolve returns the name of the file that a link in another leads to.
func resolve(from, href string) string {
	href, _, _ = strings.Cut(href, "#")
	if unescaped, err := url.PathUnescape(href); err == nil {
		href = unescaped
	}
	return path.Join(path.Dir(from), href)
}
