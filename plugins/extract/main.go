// Command extract is the plugin that turns HTML, PDF and DOCX files into text.
package main

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/extract/internal/docx"
	"github.com/spanseal/spanseal/plugins/extract/internal/epub"
	"github.com/spanseal/spanseal/plugins/extract/internal/pdf"
	"github.com/spanseal/spanseal/plugins/internal/prose"
	"github.com/spanseal/spanseal/plugins/internal/webpage"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// A call's memory is dropped when it ends, so few need the collector. With one
// thread it stays at work for long, and slows each write of a pointer meanwhile.
func init() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(512 << 20) // half of what a plugin has by default
}

//go:wasmexport extract
func extract() int32 { return guest.Extract(extractText) }

func extractText(in abi.ExtractInput) (out abi.ExtractOutput, err error) {
	blob := guest.Blob(in.File)
	file := io.NewSectionReader(blob, 0, int64(blob.Size()))
	var reader webpage.Reader
	switch in.Extension {
	case ".html", ".htm", ".xhtml":
		err = reader.Read(webpage.Page{File: blob.Bytes(), XML: in.Extension == ".xhtml"})
		return reader.Output(nil), err
	case ".epub":
		unread, err := epub.Read(&reader, file)
		return reader.Output(unread), err
	}
	var text prose.Text
	out.Pages = 1
	switch in.Extension {
	case ".pdf":
		out.Pages, out.Unread, err = pdf.Read(&text, file, in.FirstPage, in.MaxPages)
	case ".docx":
		err = docx.Read(&text, file)
	default:
		err = fmt.Errorf("%q files are not supported", in.Extension)
	}
	if err != nil {
		return out, err
	}
	created := guest.NewBlob()
	created.Append(text.Bytes())
	out.Text, out.Title, out.Sections = int(created), text.Title(), text.Sections()
	return out, nil
}

func main() {}
