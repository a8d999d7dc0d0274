package main

import (
	"cmp"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
)

// maxAttached bounds the bytes of the attachments that one call unpacks.
const maxAttached = 256 << 20

// attachments returns the files that are pinned to some pages. Those of the
// document as a whole go with its first page.
func attachments(file *object.File, first, last int) (parts []abi.Part) {
	var described []object.Value
	if first == 1 {
		described = file.Attachments()
	}
	for number := first; number <= last; number++ {
		for _, note := range file.Page(number).Get("Annots").List() {
			if note.Get("Subtype").Name() == "FileAttachment" {
				described = append(described, note.Get("FS"))
			}
		}
	}
	seen, size := map[int]bool{}, 0
	for _, description := range described {
		content := description.Get("EF").Get("F")
		if !content.Exists() {
			content = description.Get("EF").Get("UF")
		}
		if seen[content.ID] || !description.Get("EF").Exists() { // without it, this is only a link
			continue
		}
		seen[content.ID] = true
		path := cmp.Or(description.Get("UF").Text(), description.Get("F").Text())
		part := abi.Part{Name: cmp.Or(path[strings.LastIndexAny(path, `/\`)+1:], "attachment")}
		if size > maxAttached {
			part.Cause = "the PDF's attachments are too large together"
		} else if data, err := content.Bytes(); err != nil {
			part.Cause = err.Error()
		} else {
			part.File, size = newBlob(data), size+len(data)
		}
		parts = append(parts, part)
	}
	return parts
}
