// Package archive reads the zip file that every office format is.
//
// A [File] remembers its first error and gives nothing after it, so that a
// reader can walk on without checks, and ask [File.Err] at the end.
package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/spanseal/spanseal/plugins/office/internal/xmltree"
)

// maxUnpacked bounds all that is read from one file, in bytes.
const maxUnpacked = 384 << 20

// compoundFile starts an encrypted file of Microsoft Office, and its older formats.
const compoundFile = "\xD0\xCF\x11\xE0"

// File is an open office file.
type File struct {
	files    []*zip.File
	byKey    map[string]*zip.File
	unpacked uint64
	err      error
}

// Open reads the list of a file's entries.
func Open(content *io.SectionReader) (*File, error) {
	var magic [len(compoundFile)]byte
	if _, err := content.ReadAt(magic[:], 0); err == nil && string(magic[:]) == compoundFile {
		return nil, errors.New("the file is encrypted, or in a format from before 2007; save it again without a password")
	}
	list, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	f := &File{files: list.File, byKey: map[string]*zip.File{}}
	for _, entry := range list.File {
		f.byKey[key(entry.Name)] = entry
	}
	return f, nil
}

// key evens out what the programs that write these files disagree on.
func key(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// Err returns the first error.
func (f *File) Err() error { return f.err }

// Fail records an error, unless there is one already.
func (f *File) Fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// Has reports whether there is an entry of that name.
func (f *File) Has(name string) bool { return f.byKey[key(name)] != nil }

// Read returns the content of an entry, which must exist.
func (f *File) Read(name string) string {
	entry := f.byKey[key(name)]
	if entry == nil {
		f.Fail(fmt.Errorf("the file is damaged: it lacks %s", name))
		return ""
	}
	if entry.Flags&1 != 0 {
		f.Fail(errors.New("the file is encrypted; save it again without a password"))
	}
	// Package zip fails an entry that is longer than it says, so this stops a bomb.
	if entry.UncompressedSize64 > maxUnpacked-f.unpacked {
		f.Fail(fmt.Errorf("the file is too large: it unpacks to more than %d MiB", maxUnpacked>>20))
	}
	if f.err != nil {
		return ""
	}
	f.unpacked += entry.UncompressedSize64
	var content strings.Builder
	content.Grow(int(entry.UncompressedSize64))
	stream, err := entry.Open()
	if err == nil {
		_, err = io.Copy(&content, stream)
	}
	if err != nil {
		f.Fail(fmt.Errorf("the file is damaged: %s: %w", name, err))
		return ""
	}
	return content.String()
}

// XML returns the root element of an entry, which must exist.
func (f *File) XML(name string) xmltree.Node {
	root, err := xmltree.Parse(fromUTF16(f.Read(name)))
	if err != nil {
		f.Fail(fmt.Errorf("the file cannot be read: %s: %w", name, err))
	}
	return root
}

// OptionalXML is like [File.XML] for an entry that need not exist.
func (f *File) OptionalXML(name string) xmltree.Node {
	if !f.Has(name) {
		return xmltree.Node{}
	}
	return f.XML(name)
}

// fromUTF16 converts a text that starts with that encoding's byte order mark.
func fromUTF16(text string) string {
	var order binary.ByteOrder
	switch {
	case strings.HasPrefix(text, "\xFF\xFE"):
		order = binary.LittleEndian
	case strings.HasPrefix(text, "\xFE\xFF"):
		order = binary.BigEndian
	default:
		return text
	}
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = order.Uint16([]byte(text[2*i : 2*i+2]))
	}
	return string(utf16.Decode(units))
}

// Folder returns what lies in a folder as a zip file of its own.
func (f *File) Folder(name string) string {
	var packed bytes.Buffer
	list := zip.NewWriter(&packed)
	for _, entry := range f.files {
		if inner, ok := strings.CutPrefix(entry.Name, name+"/"); ok && !strings.HasSuffix(entry.Name, "/") {
			stream, err := list.CreateHeader(&zip.FileHeader{Name: inner})
			if err == nil {
				_, err = io.WriteString(stream, f.Read(entry.Name))
			}
			f.Fail(err)
		}
	}
	f.Fail(list.Close())
	return packed.String()
}
