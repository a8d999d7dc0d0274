package corpus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func TestALogLineAnywhereLeavesOnlyItsFileUnread(t *testing.T) {
	for before, logged := range map[int]string{
		0: `{"text": "user logged in"}`, 1: `{"level": "info"}`, 2: "09:00 INFO started", 3: `{"id": "b", "te`,
		4: `{"id": "b", "text": {"user": 7}}`, 5: "caf\xe9", 20_000: `{"text": "user logged in"}`,
	} {
		log := strings.Repeat(`{"id": "a", "text": "a request came"}`+"\n", before) + logged + "\ntorn {"
		source := Source{Path: files{"app.jsonl": log, "docs.jsonl": `{"id": "a", "text": "Kept."}`}.write(t, t.TempDir())}
		options := Options{Blobs: newStore(t), CacheDir: t.TempDir()}
		s := pin(t, source, options)
		if unreadOf(s) != "app.jsonl=not_documents" || s.Listing().Documents != 1 || textOf(t, s, "a") != "Kept." {
			t.Fatalf("after %d lines: %+v", before, s.Listing())
		}
		if detail := s.Listing().Unread[0].Detail; !strings.HasPrefix(detail, fmt.Sprintf("line %d: ", before+1)) {
			t.Errorf("after %d lines it says %q", before, detail)
		}
		options.Progress = func(int64, int64) { t.Error("the files are read again") }
		pin(t, source, options)
	}
}

func TestAReadingThatWasStoppedGoesOn(t *testing.T) {
	const count, stopAt = 100, 60
	notes := files{}
	for i := range count {
		notes[fmt.Sprint(i, ".md")] = fmt.Sprint("# Note ", i)
	}
	source, lines := Source{Path: notes.write(t, t.TempDir())}, liner()
	options := Options{Blobs: newStore(t), CacheDir: t.TempDir(), Extractors: offer(&lines.Extractor)}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	stopping := options
	stopping.Progress = func(int64, int64) {
		if lines.calls.Load() >= stopAt {
			stop()
		}
	}
	if _, err := Pin(ctx, source, stopping); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	resumed := pin(t, source, options)
	if calls := lines.calls.Load(); calls != count {
		t.Errorf("%d calls read %d files", calls, count)
	}
	if afresh := pin(t, source, Options{Extractors: options.Extractors}); resumed.Digest() != afresh.Digest() {
		t.Error("the corpus is another for having been stopped")
	}
}

// styler extracts ".page" files. They and their sheets are the paths that they link
// to, and the text says which were handed.
func styler() *native {
	n := newNative("styler", "", []string{".page"}, nil)
	n.Call = func(ctx context.Context, request Request) (record.Call, abi.Result, error) {
		return newNative("styler", "", nil, func(in abi.ExtractInput, file string, out *reading) {
			text := "handed:"
			for _, link := range in.Links {
				sheet := make([]byte, request.Links[link.File-1].Size())
				must.Get(request.Links[link.File-1].ReadAt(sheet, 0))
				file, text = file+" "+string(sheet), text+" "+link.Name
			}
			out.Pages, out.Links, out.Text = 1, strings.Fields(file), len(in.Links)+out.create([]byte(text))
		}).Call(ctx, request)
	}
	return n
}

func TestAPageIsHandedTheStyleSheetsOfItsCorpusAndNothingElse(t *testing.T) {
	outer := files{
		"outside.css": "x", "in/site.css": "../deep.css", "in/deep.css": "x", "in/unused.css": "x", "in/.hidden.css": "x", "in/left.css": "x", "in/key": "x", "in/notes.txt": "x",
		"in/a/one.page": "../site.css ../../outside.css ../.hidden.css ../left.css ../key ../notes.txt gone.css", "in/a/two.page": "/deep.css",
	}.write(t, t.TempDir())
	source, extractor := Source{Path: outer + "/in", Exclude: []string{"left.css"}}, &styler().Extractor
	options := Options{Blobs: newStore(t), CacheDir: t.TempDir(), Extractors: offer(extractor)}
	want := func(one string) {
		t.Helper()
		s := pin(t, source, options)
		must.OK(t, s.Reextract(t.Context(), []*Extractor{extractor}))
		got := strings.Join([]string{textOf(t, s, "a/one.page"), textOf(t, s, "a/two.page"), unreadOf(s)}, "; ")
		if want := one + "; handed: /deep.css; key=unsupported_file unused.css=unsupported_file"; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	want("handed: ../site.css ../deep.css")
	files{"in/site.css": "../none.css"}.write(t, outer) // of the same size
	want("handed: ../site.css")
}
