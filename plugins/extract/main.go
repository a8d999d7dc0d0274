// Command extract is the plugin that reads HTML pages and EPUB books.
package main

import (
	"errors"
	"io"
	"net/url"
	"path"
	"runtime/debug"
	"strings"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/plugins/extract/internal/epub"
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
func extract() int32 { return guest.Extract(read) }

func read(in abi.ExtractInput) (out abi.ExtractOutput, err error) {
	blob := guest.Blob(in.File)
	var reader webpage.Reader
	var unread []abi.Part
	sheets := sheets{handed: in.Links}
	switch in.Extension {
	case ".html", ".htm", ".xhtml":
		err = reader.Read(webpage.Page{File: blob.Bytes(), XML: in.Extension == ".xhtml", StyleSheet: sheets.open})
	case ".epub":
		unread, err = epub.Read(&reader, io.NewSectionReader(blob, 0, int64(blob.Size())))
	default:
		err = errors.New(in.Extension + " files are not supported")
	}
	if err != nil {
		return out, err
	}
	out = reader.Output(unread)
	out.Links = sheets.wanted
	return out, nil
}

// sheets are the style sheets of a page. The host learns which are wanted from one
// call, and hands them to the next.
type sheets struct {
	handed []abi.Part
	wanted []string
}

func (s *sheets) open(href string) ([]byte, bool) {
	address, err := url.Parse(strings.TrimSpace(href))
	if err != nil || address.Scheme != "" || address.Host != "" || address.Path == "" {
		return nil, false
	}
	name := path.Clean(strings.ToValidUTF8(address.Path, "\uFFFD"))
	s.wanted = append(s.wanted, name)
	for _, sheet := range s.handed {
		if sheet.Name == name {
			return guest.Blob(sheet.File).Bytes(), true
		}
	}
	return nil, false
}

func main() {}
