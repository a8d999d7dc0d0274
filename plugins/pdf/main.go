// Command pdf is the plugin that reads a PDF as its reader sees it.
package main

import (
	"runtime/debug"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/pdf/internal/layout"
	"github.com/spanseal/spanseal/plugins/pdf/internal/object"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

// A call's memory is dropped when it ends, so few need the collector. With one
// thread it stays at work for long, and slows each write of a pointer meanwhile.
func init() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(512 << 20) // half of what a plugin has by default
}

//go:wasmexport extract
func extract() int32 { return guest.Extract(extractPages) }

func extractPages(in abi.ExtractInput) (out abi.ExtractOutput, err error) {
	blob := guest.Blob(in.File)
	file, err := object.Open(blob, blob.Size())
	if err != nil {
		return out, err
	}
	out.Pages, out.Title = file.Pages(), outline.Title(file.Info().Get("Title").Text())
	first, last := in.FirstPage, min(in.FirstPage+in.MaxPages-1, out.Pages)

	var written outline.Text
	if out.Unread, err = layout.Read(&written, file, first, last); err != nil {
		return out, err
	}
	text, blocks, sections := written.Finish()
	out.Text, out.Outline, out.Sections = newBlob(text), newBlob(blocks), sections
	out.Parts = attachments(file, first, last)
	return out, nil
}

func newBlob(data []byte) int {
	created := guest.NewBlob()
	created.Append(data)
	return int(created)
}

func main() {}
