package corpus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

func messagesOf(s *Snapshot) string {
	var messages []string
	for _, unread := range s.Listing().Unread {
		messages = append(messages, unread.Message())
	}
	return strings.Join(messages, "\n")
}

func TestExtractionGoesByRangesAndNamesWhatItLost(t *testing.T) {
	extractor := pager("\n")
	dir := files{
		"askew.pages": "askew",
		"long.PAGES":  book(1200, map[int]string{2: "scan", 3: "scan", 1199: "scan", 600: "trap"}),
		"scan.pages":  "scan",
		"trap.pages":  "trap",
		"wrong.pages": "garbage",
	}.write(t, t.TempDir())
	s := pin(t, Source{Path: dir}, Options{Extractors: offer(&extractor.Extractor)})

	const want = `"askew.pages" was not read: its text could not be extracted: "invalid_output: the outline does not fit the text"
"long.PAGES" (pages 471-616) was not read: its text could not be extracted: "trap: unreachable"
"long.PAGES" (pages 2-3, 1199) was not read: there is content but no text, as in a scan; run it through OCR
"scan.pages" was not read: there is content but no text, as in a scan; run it through OCR
"trap.pages" was not read: its text could not be extracted: "trap: unreachable"
"wrong.pages" was not read: its text could not be extracted: "invalid_output: the text is not UTF-8"`
	if got := messagesOf(s); got != want {
		t.Errorf("unread:\n%s", got)
	}
	at := strings.Index(textOf(t, s, "long.PAGES"), "Page 200.")
	if d := must.Get(s.Document("long.PAGES")); d.SectionAt(at).Page != 200 || d.SectionAt(at-1).Page != 199 || d.Title != "Pages" {
		t.Errorf("byte %d of %q is on page %d", at, d.Title, d.SectionAt(at).Page)
	}
	if got := s.Listing().Extraction; got.Calls != 13 || got.Fuel != 13*7 || extractor.calls.Load() != 13 || len(s.Blobs()) != 5 {
		t.Errorf("summary %+v, blobs %v", got, s.Blobs())
	}

	must.OK(t, s.Reextract(t.Context(), everything()))
	if err := s.Reextract(t.Context(), []*Extractor{&pager(" ").Extractor}); !errors.Is(err, ErrDiffers) || !strings.Contains(err.Error(), `"long.PAGES" from page 1`) {
		t.Errorf("another extractor gave %v", err)
	}
	if err := s.Reextract(t.Context(), nil); !errors.Is(err, ErrDiffers) {
		t.Errorf("no extractor gave %v", err)
	}
}

func TestHeadingsGovernLaterRanges(t *testing.T) {
	special := map[int]string{1: "# Book", 2: "## One", 40: "footer", 50: "## Two", 100: "# Annex", 140: "trap"}
	s := pin(t, Source{Path: files{"b.pages": book(200, special)}.write(t, t.TempDir())}, Options{Extractors: offer(everything()...)})
	for quote, want := range map[string]string{
		"Page 39.":  "heading(# Book)-1 heading(## One)0 paragraph(Page 39.)1",
		"footer":    "furniture(footer)-1",
		"Page 51.":  "heading(# Book)-1 heading(## Two)0 paragraph(Page 51.)1",
		"Page 99.":  "heading(# Book)-1 heading(## Two)0 paragraph(Page 99.)1",
		"Page 101.": "heading(# Annex)-1 paragraph(Page 101.)0",
		"Page 200.": "paragraph(Page 200.)-1", // the lost pages may have had a heading
	} {
		if got := around(t, s, "b.pages", quote); got != want {
			t.Errorf("around %q: %s", quote, got)
		}
	}
}

func TestTextThatIsTooLargeStopsTheCalls(t *testing.T) {
	text := []byte(strings.Repeat("a", 100<<20))
	endless := &Extractor{Function: "endless.extract", Extensions: []string{".pages"}}
	endless.Call = func(context.Context, Request) (record.Call, abi.Result, error) {
		return record.Call{Created: []record.Digest{record.Sum(nil)}}, abi.Result{Output: []byte(`{"text":1,"pages":100000}`), Blobs: [][]byte{text}}, nil
	}
	s := pin(t, Source{Path: files{"a.pages": "x"}.write(t, t.TempDir())}, Options{Extractors: offer(endless)})
	if unreadOf(s) != "a.pages=file_too_large" || s.Listing().Extraction.Calls != 3 {
		t.Errorf("unread %s after %d calls", unreadOf(s), s.Listing().Extraction.Calls)
	}
}

func TestMarkdownIsItsOwnTextAndIsStoredOnce(t *testing.T) {
	dir := files{"a.md": "\uFEFF# A\none", "README": "Read me", "empty.md": ""}.write(t, t.TempDir())
	s := pin(t, Source{Path: dir}, Options{Extractors: offer(everything()...)})
	if got := around(t, s, "a.md", "one"); got != "heading(# A)-1 paragraph(one)0" || textOf(t, s, "a.md") != "# A\none" {
		t.Errorf("got %s", got)
	}
	if l := s.Listing(); l.Documents != 3 || l.Originals.Bytes != 0 || l.Extraction.Calls != 2 || !slices.Equal(l.Extractors, []record.Ref{"liner.extract"}) {
		t.Errorf("listing %+v", l)
	}
	if title := must.Get(s.Document("README")).Title; title != "Read me" {
		t.Errorf("title %q", title)
	}
	must.OK(t, s.Reextract(t.Context(), everything()))

	files{"b.md": "trap"}.write(t, dir)
	s = pin(t, Source{Path: dir}, Options{Extractors: offer(everything()...)})
	if got := messagesOf(s); got != `"b.md" was not read: its text could not be extracted: "out_of_fuel"` || s.Listing().Documents != 3 {
		t.Errorf("unread %s", got)
	}
	must.OK(t, s.Reextract(t.Context(), everything()))
}

func TestWithoutAPinnedExtractorOnlyProseIsRead(t *testing.T) {
	unpinned := func(context.Context, string) (*Extractor, error) { return nil, ErrNotPinned }
	s := pin(t, Source{Path: files{"a.md": "# A", "b.csv": "a,b"}.write(t, t.TempDir())}, Options{Extractors: unpinned})
	if got := messagesOf(s); !strings.HasPrefix(got, `"b.csv"`) || !strings.HasSuffix(got, "`spanseal lock`") || around(t, s, "a.md", "A") != "" {
		t.Errorf("unread %s", got)
	}
}

func TestSuppliedMarkdownGetsAnOutline(t *testing.T) {
	options := Options{Blobs: newStore(t), Extractors: offer(everything()...)}
	inline := must.Get(PinDocuments(t.Context(), []Document{{ID: "a.md", Title: "Own", Source: "wiki", Text: "# A\none"}, {ID: "b", Text: "# B\ntwo"}}, options))
	lines := `{"id": "a.md", "title": "Own", "source": "wiki", "text": "# A\none"}` + "\n" + `{"id": "b", "text": "# B\ntwo"}`
	dir := files{"c.jsonl": lines}.write(t, t.TempDir())
	s := pin(t, Source{Path: dir}, options)
	if d := must.Get(s.Document("a.md")); s.Digest() != inline.Digest() || d.Title != "Own" || d.Source != "wiki" {
		t.Errorf("document %+v", d)
	}
	if around(t, s, "a.md", "one") != "heading(# A)-1 paragraph(one)0" || around(t, s, "b", "two") != "" {
		t.Error("the outlines are wrong")
	}
	must.OK(t, s.Reextract(t.Context(), everything()))

	for _, unread := range []string{"trap", "\x00"} {
		files{"a.md": unread}.write(t, dir)
		if _, err := Pin(t.Context(), Source{Path: dir}, options); err == nil || !strings.Contains(err.Error(), `two documents have the id "a.md"`) {
			t.Errorf("beside a file of that name: %v", err)
		}
	}
}

func TestOnlyTheExtensionsOfACorpusAreAskedAbout(t *testing.T) {
	dir := files{"a.md": "a", "b.md": "b", "c.jsonl": cleanLines, "m.mail": mail("Hello", "r.pages", "One.")}.write(t, t.TempDir())
	options := Options{Blobs: newStore(t), CacheDir: t.TempDir()}
	for _, suffix := range []string{"\n", "\n", "!"} {
		var asked []string
		options.Extractors = func(ctx context.Context, extension string) (*Extractor, error) {
			asked = append(asked, extension)
			return offer(&liner().Extractor, &mailer().Extractor, &pager(suffix).Extractor)(ctx, extension)
		}
		text := textOf(t, pin(t, Source{Path: dir}, options), "m.mail/r.pages")
		if slices.Sort(asked); fmt.Sprint(asked) != "[.mail .md .pages]" || text != "One."+suffix {
			t.Errorf("asked about %v, and read %q", asked, text)
		}
	}
}
