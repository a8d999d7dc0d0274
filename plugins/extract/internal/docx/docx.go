// Package docx reads the text of a Word document, with its changes accepted.
package docx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/spanseal/spanseal/plugins/internal/prose"
)

// maxUnpacked bounds the XML of one file, in bytes.
const maxUnpacked = 128 << 20

// compoundFile starts an encrypted DOCX, and also the older DOC format.
const compoundFile = "\xD0\xCF\x11\xE0"

// Read writes a document's body, then its notes, headers and footers.
func Read(text *prose.Text, file *io.SectionReader) error {
	var magic [len(compoundFile)]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) == compoundFile {
		return errors.New("the file is encrypted, or in the old DOC format; save it as DOCX without a password")
	}
	files, err := zip.NewReader(file, file.Size())
	if err == nil {
		err = (&archive{files: files}).read(text)
	}
	if err != nil {
		return fmt.Errorf("the DOCX cannot be read: %w", err)
	}
	return nil
}

type archive struct {
	files    *zip.Reader
	unpacked int64
}

func (a *archive) read(text *prose.Text) error {
	top, err := a.related("")
	if err != nil {
		return err
	}
	if len(top["officeDocument"]) == 0 {
		return errors.New("it holds no document")
	}
	document := top["officeDocument"][0]
	parts, err := a.related(document)
	if err != nil {
		return err
	}
	var properties struct {
		Title string `xml:"title"`
	}
	var sheet styleSheet
	if err := errors.Join(a.decodeFirst(top["core-properties"], &properties), a.decodeFirst(parts["styles"], &sheet)); err != nil {
		return err
	}
	text.SetTitle(properties.Title)
	b := &body{text: text, styles: sheet.resolve()}
	readBody := func(xml string) error { return scan(xml, b) }
	if err := a.parse(document, readBody); err != nil {
		return err
	}
	text.Section(0) // what follows stands under no heading
	for _, kind := range []string{"footnotes", "endnotes", "header", "footer"} {
		for _, part := range parts[kind] {
			if err := a.parse(part, readBody); err != nil {
				return err
			}
		}
	}
	return nil
}

// related lists the parts that a part refers to, by the last word of their type.
func (a *archive) related(part string) (map[string][]string, error) {
	dir, base := path.Split(part)
	var list struct {
		Relationship []struct {
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if name := dir + "_rels/" + base + ".rels"; a.has(name) {
		if err := a.decodeFirst([]string{name}, &list); err != nil {
			return nil, err
		}
	}
	parts := map[string][]string{}
	for _, r := range list.Relationship {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		if a.has(target) {
			parts[path.Base(r.Type)] = append(parts[path.Base(r.Type)], target)
		}
	}
	return parts, nil
}

func (a *archive) has(name string) bool {
	_, err := fs.Stat(a.files, name)
	return err == nil
}

func (a *archive) decodeFirst(parts []string, model any) error {
	if len(parts) == 0 {
		return nil
	}
	return a.parse(parts[0], func(part string) error { return xml.NewDecoder(strings.NewReader(part)).Decode(model) })
}

func (a *archive) parse(part string, read func(string) error) error {
	file, err := a.files.Open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Package zip fails a part that is longer than it says, so this stops a bomb.
	if info.Size() < 0 || info.Size() > maxUnpacked-a.unpacked {
		return fmt.Errorf("it unpacks to more than %d MiB of XML", maxUnpacked>>20)
	}
	a.unpacked += info.Size()
	var content strings.Builder
	content.Grow(int(info.Size()))
	if _, err = io.Copy(&content, file); err == nil {
		err = read(content.String())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	return nil
}
