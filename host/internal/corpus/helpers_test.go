package corpus

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/sdk/go/outline"
)

type files map[string]string

func (f files) write(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		must.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must.OK(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return dir
}

func newStore(t testing.TB) *blob.Store { return blob.NewStore(t.TempDir()) }

// pin takes a snapshot that must pass its own check and its schemas.
func pin(t testing.TB, source Source, options Options) *Snapshot {
	t.Helper()
	if options.Blobs == nil {
		options.Blobs = newStore(t)
	}
	snapshot, err := Pin(t.Context(), source, options)
	must.OK(t, err)
	must.OK(t, snapshot.Check(t.Context()))
	for name, digest := range map[string]record.Digest{"run/corpus": snapshot.Digest(), "run/extractions": snapshot.Listing().Extraction.Record} {
		if digest != "" {
			must.OK(t, schema.Builtin(name).Validate(must.Get(blob.Reader(options.Blobs).ReadBlob(digest))))
		}
	}
	return snapshot
}

func (f files) pin(t testing.TB) *Snapshot {
	t.Helper()
	return pin(t, Source{Path: f.write(t, t.TempDir())}, Options{})
}

func textOf(t testing.TB, s *Snapshot, id string) string {
	t.Helper()
	document, err := s.Document(id)
	must.OK(t, err)
	return must.Get(s.Cut(id, abi.Span{0, document.Size}))
}

func unreadOf(s *Snapshot) string {
	var entries []string
	for _, unread := range s.Listing().Unread {
		entries = append(entries, unread.Path+"="+string(unread.Code))
	}
	return strings.Join(entries, " ")
}

// offer returns a chooser among extractors. The first for an extension wins.
func offer(extractors ...*Extractor) Chooser {
	return func(_ context.Context, extension string) (*Extractor, error) {
		for _, extractor := range extractors {
			if slices.Contains(extractor.Extensions, extension) {
				return extractor, nil
			}
		}
		return nil, nil
	}
}

// native is an extractor that is written in Go and counts its calls.
type native struct {
	Extractor
	calls atomic.Int64
}

// reading is what a native extractor gives: an output and its blobs, or a fault.
type reading struct {
	abi.ExtractOutput
	blobs [][]byte
	fault *abi.Fault
}

func (r *reading) create(data []byte) int {
	r.blobs = append(r.blobs, data)
	return len(r.blobs)
}

func newNative(name, version string, extensions []string, read func(in abi.ExtractInput, file string, out *reading)) *native {
	n := &native{Extractor: Extractor{Function: record.NewRef(name, "extract"), Extensions: extensions, Identity: record.Sum([]byte(version))}}
	n.Call = func(_ context.Context, request Request) (record.Call, abi.Result, error) {
		n.calls.Add(1)
		var out reading
		read(request.Input, string(must.Get(blob.ReadAll(request.File))), &out)
		result := abi.Result{Fuel: 7, Fault: out.fault}
		if out.fault == nil {
			result.Output, result.Blobs = must.Get(record.Marshal(out.ExtractOutput)), out.blobs
		}
		blobs := record.Blobs{}
		call := record.NewCall("", n.Function, blobs.Payload(must.Get(record.Marshal(request.Input))), []record.Digest{request.File.Digest()}, 100)
		return call.WithResult(result, blobs), result, nil
	}
	return n
}

// addLine outlines a line of Markdown, as far as the tests need it.
func addLine(b *outline.Builder, line string, start int) {
	span := abi.Span{start, start + len(line)}
	switch level := len(line) - len(strings.TrimLeft(line, "#")); {
	case level > 0:
		b.Add(abi.Heading, span, level)
	case line == "footer":
		b.Add(abi.Furniture, span, 0)
	case line != "":
		b.Add(abi.Paragraph, span, 0)
	}
}

// pager extracts ".pages" files, whose pages are lines, and ends each page's text
// with suffix. A page may say "scan", "trap", "garbage" or "askew", and is then
// treated so.
func pager(suffix string) *native {
	return newNative("pager", suffix, []string{".pages"}, func(in abi.ExtractInput, file string, out *reading) {
		pages := strings.Split(file, "\n")
		var text []byte
		var blocks outline.Builder
		for page := in.FirstPage; page < in.FirstPage+in.MaxPages && page <= len(pages); page++ {
			switch content := pages[page-1]; content {
			case "scan":
				out.Unread = append(out.Unread, page)
			case "trap":
				out.fault = &abi.Fault{Code: abi.Trap, Detail: "unreachable"}
			case "garbage":
				text = append(text, 0xFF)
			case "askew":
				blocks.Add(abi.Paragraph, abi.Span{len(text), len(text) + 1}, 0)
				text = append(text, "é"...)
			default:
				out.Sections = append(out.Sections, abi.Section{Start: len(text), Page: page})
				addLine(&blocks, content, len(text))
				text = fmt.Append(text, content, suffix)
			}
		}
		out.Pages, out.Title = len(pages), "Pages"
		out.Text, out.Outline = out.create(text), out.create(blocks.Outline())
	})
}

// liner outlines text where it stands. Its title is the first line.
func liner() *native {
	return newNative("liner", "", []string{".md", ".txt", ".csv"}, func(_ abi.ExtractInput, file string, out *reading) {
		if file == "trap" {
			out.fault = &abi.Fault{Code: abi.OutOfFuel}
		}
		var blocks outline.Builder
		start := 0
		for line := range strings.Lines(file) {
			addLine(&blocks, strings.TrimSuffix(line, "\n"), start)
			start += len(line)
		}
		out.Title, _, _ = strings.Cut(file, "\n")
		out.Pages, out.Outline = 1, out.create(blocks.Outline())
	})
}

// mailer extracts ".mail" files, which [mail] writes.
func mailer() *native {
	return newNative("mailer", "", []string{".mail"}, func(_ abi.ExtractInput, file string, out *reading) {
		fields := strings.Split(file, ",")
		out.Pages, out.Text = 1, out.create([]byte(must.Get(url.QueryUnescape(fields[0]))))
		for pair := range slices.Chunk(fields[1:], 2) {
			part := abi.Part{Name: must.Get(url.QueryUnescape(pair[0])), Cause: "it is sealed"}
			if content := must.Get(url.QueryUnescape(pair[1])); content != "sealed" {
				part.File, part.Cause = out.create([]byte(content)), ""
			}
			out.Parts = append(out.Parts, part)
		}
	})
}

// mail returns a file with a body, and then the name and content of each attachment.
func mail(fields ...string) string {
	for i := range fields {
		fields[i] = url.QueryEscape(fields[i])
	}
	return strings.Join(fields, ",")
}

// everything is one of each of the extractors above.
func everything() []*Extractor {
	return []*Extractor{&liner().Extractor, &mailer().Extractor, &pager("\n").Extractor}
}

// book returns a ".pages" file with some pages replaced.
func book(pages int, special map[int]string) string {
	lines := make([]string, pages)
	for i := range lines {
		if lines[i] = special[i+1]; lines[i] == "" {
			lines[i] = fmt.Sprintf("Page %d.", i+1)
		}
	}
	return strings.Join(lines, "\n")
}

// SectionAt returns the page and heading at an offset; zero if there are none.
func (d Document) SectionAt(offset int) (found abi.Section) {
	for _, section := range d.Sections {
		if section.Start <= offset {
			found = section
		}
	}
	return found
}
