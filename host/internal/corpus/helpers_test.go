package corpus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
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

// pager extracts ".pages" files, whose pages are lines. A page may say "scan",
// "trap" or "garbage", and is then treated so.
type pager struct {
	suffix string // what ends each page's text
	calls  atomic.Int64
}

func (*pager) Extensions() []string      { return []string{".pages"} }
func (p *pager) Identity() record.Digest { return record.Sum([]byte(p.suffix)) }

func (p *pager) Extract(_ context.Context, in abi.ExtractInput, file blob.Blob) (record.Call, abi.Result, error) {
	p.calls.Add(1)
	pages := strings.Split(string(must.Get(blob.ReadAll(file))), "\n")
	out := abi.ExtractOutput{Text: 1, Pages: len(pages), Title: "Pages"}
	result := abi.Result{Fuel: 7}
	var text []byte
	for page := in.FirstPage; page < in.FirstPage+in.MaxPages && page <= len(pages); page++ {
		switch content := pages[page-1]; content {
		case "scan":
			out.Unread = append(out.Unread, page)
		case "trap":
			result.Fault = &abi.Fault{Code: abi.Trap, Detail: "unreachable"}
		case "garbage":
			text = append(text, 0xFF)
		default:
			out.Sections = append(out.Sections, abi.Section{Start: len(text), Page: page, Heading: strings.Repeat("h", 300)})
			text = fmt.Append(text, content, p.suffix)
		}
	}
	if result.Fault == nil {
		result.Output, result.Blobs = must.Get(record.Marshal(out)), [][]byte{text}
	}
	blobs := record.Blobs{}
	call := record.NewCall("", "pager.extract", blobs.Payload(must.Get(record.Marshal(in))), []record.Digest{file.Digest()}, 100)
	return call.WithResult(result, blobs), result, nil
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
