// Command text is the plugin that reads Markdown, plain text, CSV and TSV.
package main

import (
	"errors"
	"runtime/debug"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/internal/markup"
	"github.com/spanseal/spanseal/sdk/go/guest"
)

// A call's memory is dropped when it ends, so few need the collector.
func init() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(512 << 20) // half of what a plugin has by default
	// Every call starts from this state, so none has to build the parsers' tables.
	markup.Markdown([]byte("~a~"))
}

//go:wasmexport extract
func extract() int32 { return guest.Extract(read) }

// outliners are for the formats whose own bytes are the text.
var outliners = map[string]func([]byte) (string, abi.Outline){
	".md": markup.Markdown, ".markdown": markup.Markdown, ".mdx": markup.Markdown,
	".txt": markup.Plain, ".text": markup.Plain, ".rst": markup.ReStructuredText, ".adoc": markup.AsciiDoc,
}

func read(in abi.ExtractInput) (abi.ExtractOutput, error) {
	out := abi.ExtractOutput{Text: in.File, Pages: 1}
	file := guest.Blob(in.File).Bytes()
	if !utf8.Valid(file) {
		return out, errors.New("the text is not UTF-8")
	}
	var blocks abi.Outline
	switch outliner := outliners[in.Extension]; {
	case outliner != nil:
		out.Title, blocks = outliner(file)
	case in.Extension == ".csv" || in.Extension == ".tsv":
		sheet, err := readSheet(file, in.Extension == ".tsv")
		if err != nil {
			return out, err
		}
		var text []byte
		text, blocks, _ = sheet.text.Finish()
		out.Text, out.Title = int(guest.BlobOf(text)), sheet.title
	default:
		return out, errors.New(in.Extension + " files are not supported")
	}
	out.Outline = int(guest.BlobOf(blocks))
	return out, nil
}

func main() {}
