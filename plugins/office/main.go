// Command office is the plugin that reads the documents, workbooks and
// presentations of Microsoft Office and of OpenDocument.
package main

import (
	"cmp"
	"errors"
	"io"
	"runtime/debug"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/office/internal/archive"
	"github.com/spanseal/spanseal/plugins/office/internal/docx"
	"github.com/spanseal/spanseal/plugins/office/internal/layout"
	"github.com/spanseal/spanseal/plugins/office/internal/odf"
	"github.com/spanseal/spanseal/plugins/office/internal/pptx"
	"github.com/spanseal/spanseal/plugins/office/internal/xlsx"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// A call's memory is dropped when it ends, so the collector waits until it runs short.
func init() {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(640 << 20) // a plugin has 1 GiB by default, with its results
}

//go:wasmexport extract
func extract() int32 { return guest.Extract(extractText) }

func extractText(in abi.ExtractInput) (abi.ExtractOutput, error) {
	blob := guest.Blob(in.File)
	var document layout.Document
	if err := read(&document, io.NewSectionReader(blob, 0, int64(blob.Size()))); err != nil {
		return abi.ExtractOutput{}, err
	}
	text, blocks, sections := document.Finish()
	if err := document.Err(); err != nil {
		return abi.ExtractOutput{}, err
	}
	out := abi.ExtractOutput{Text: create(text), Outline: create(blocks), Pages: 1, Title: outline.Title(document.Title), Sections: sections}
	if document.Scanned() {
		out.Unread = []int{1}
	}
	for _, part := range document.Parts {
		listed := abi.Part{Name: part.Name, Cause: part.Cause}
		if part.Cause == "" {
			listed.File = create([]byte(part.Content))
		}
		out.Parts = append(out.Parts, listed)
	}
	return out, nil
}

func create(content []byte) int {
	blob := guest.NewBlob()
	blob.Append(content)
	return int(blob)
}

// read goes by what a file holds, since people rename them.
func read(document *layout.Document, content *io.SectionReader) error {
	file, err := archive.Open(content)
	if err != nil {
		return err
	}
	if odf.Is(file) {
		odf.Read(document, file)
		return file.Err()
	}
	top := file.Root()
	if properties := top.Related("core-properties"); properties.Exists() {
		document.Title = properties.XML().Child("title").Text()
	}
	main := top.Related("officeDocument")
	switch root := main.XML(); root.Name() {
	case "document":
		docx.Read(document, main, root)
	case "workbook":
		xlsx.Read(document, main, root)
	case "presentation":
		pptx.Read(document, main, root)
	default:
		return cmp.Or(file.Err(), errors.New("the file holds no document, workbook or presentation"))
	}
	return file.Err()
}

func main() {}
