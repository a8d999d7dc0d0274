package corpus

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestExtractionGoesByRangesAndNamesWhatItLost(t *testing.T) {
	extractor := &pager{suffix: "\n"}
	dir := files{
		"long.PAGES":  book(1200, map[int]string{2: "scan", 3: "scan", 1199: "scan", 600: "trap"}),
		"scan.pages":  "scan",
		"trap.pages":  "trap",
		"wrong.pages": "garbage",
	}.write(t, t.TempDir())
	s := pin(t, Source{Path: dir}, Options{Extractor: extractor})

	var messages []string
	for _, unread := range s.Listing().Unread {
		messages = append(messages, unread.Message())
	}
	want := []string{
		`"long.PAGES" (pages 513-768) was not read: its text could not be extracted: "trap: unreachable"`,
		`"long.PAGES" (pages 2-3, 1199) was not read: there is content but no text, as in a scan; run it through OCR`,
		`"scan.pages" was not read: there is content but no text, as in a scan; run it through OCR`,
		`"trap.pages" was not read: its text could not be extracted: "trap: unreachable"`,
		`"wrong.pages" was not read: its text could not be extracted: "invalid_output"`,
	}
	if !slices.Equal(messages, want) {
		t.Errorf("unread:\n%s", strings.Join(messages, "\n"))
	}
	at := strings.Index(textOf(t, s, "long.PAGES"), "Page 200.")
	if d := must.Get(s.Document("long.PAGES")); d.SectionAt(at).Page != 200 || d.SectionAt(at-1).Page != 199 || d.Title != "Pages" {
		t.Errorf("byte %d of %q is on page %d", at, d.Title, d.SectionAt(at).Page)
	}
	if got := s.Listing().Extraction; got.Calls != 8 || got.Fuel != 8*7 || extractor.calls.Load() != 8 || len(s.Blobs()) != 4 {
		t.Errorf("summary %+v, blobs %v", got, s.Blobs())
	}

	must.OK(t, s.Reextract(t.Context(), extractor))
	if err := s.Reextract(t.Context(), &pager{suffix: " "}); !errors.Is(err, ErrDiffers) || !strings.Contains(err.Error(), `"long.PAGES" from page 1`) {
		t.Errorf("another extractor gave %v", err)
	}
	if err := s.Reextract(t.Context(), nil); !errors.Is(err, ErrDiffers) {
		t.Errorf("no extractor gave %v", err)
	}
}

func TestTheExtractorIsNotAskedWithoutNeed(t *testing.T) {
	untouchable := struct{ Extractor }{} // any call panics
	s := pin(t, Source{Path: files{"a.md": "a"}.write(t, t.TempDir())}, Options{Extractor: untouchable, CacheDir: t.TempDir()})
	must.OK(t, s.Reextract(t.Context(), untouchable))
}
