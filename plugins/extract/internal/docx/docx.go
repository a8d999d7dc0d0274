// Package docx reads the text of a Word document, with its changes accepted.
package docx

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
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
	var title string
	properties := &outline{text: func(path, text string) {
		if path == "title" {
			title += text
		}
	}}
	var sheet styleSheet
	if err := errors.Join(a.scan(properties, top["core-properties"]...), a.scan(&outline{element: sheet.add}, parts["styles"]...)); err != nil {
		return err
	}
	text.SetTitle(title)
	b := &body{text: text, styles: sheet.resolve()}
	if err := a.scan(b, document); err != nil {
		return err
	}
	text.Section(0) // what follows stands under no heading
	return a.scan(b, slices.Concat(parts["footnotes"], parts["endnotes"], parts["header"], parts["footer"])...)
}

// related lists the parts that a part refers to, by the last word of their type.
func (a *archive) related(part string) (map[string][]string, error) {
	dir, base := path.Split(part)
	parts := map[string][]string{}
	list := dir + "_rels/" + base + ".rels"
	if !a.has(list) {
		return parts, nil
	}
	return parts, a.scan(&outline{element: func(element string, relation attributes) {
		target, absolute := strings.CutPrefix(relation.get("Target"), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		if kind := path.Base(relation.get("Type")); element == "Relationship" && a.has(target) {
			parts[kind] = append(parts[kind], target)
		}
	}}, list)
}

func (a *archive) has(name string) bool {
	_, err := fs.Stat(a.files, name)
	return err == nil
}

func (a *archive) scan(h handler, parts ...string) error {
	for _, part := range parts {
		xml, err := a.unpack(part)
		if err == nil {
			err = scan(xml, h)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", part, err)
		}
	}
	return nil
}

func (a *archive) unpack(part string) (string, error) {
	file, err := a.files.Open(part)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	// Package zip fails a part that is longer than it says, so this stops a bomb.
	if info.Size() < 0 || info.Size() > maxUnpacked-a.unpacked {
		return "", fmt.Errorf("it unpacks to more than %d MiB of XML", maxUnpacked>>20)
	}
	a.unpacked += info.Size()
	var content strings.Builder
	content.Grow(int(info.Size()))
	_, err = io.Copy(&content, file)
	return content.String(), err
}
