package corpus

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

// oldPager is the extractor that testdata/format1 was pinned with.
func oldPager(name string) *Extractor {
	return &newNative(name, "", []string{".pages"}, func(in abi.ExtractInput, file string, out *reading) {
		pages := strings.Split(file, "\n")
		var text []byte
		for page := in.FirstPage; page < in.FirstPage+in.MaxPages && page <= len(pages); page++ {
			switch content := pages[page-1]; content {
			case "scan":
				out.Unread = append(out.Unread, page)
			case "trap":
				out.fault = &abi.Fault{Code: abi.Trap, Detail: "unreachable"}
			case "garbage":
				text = append(text, 0xFF)
			default:
				text = append(text, content...)
			}
		}
		out.Pages, out.Title, out.Text = len(pages), "Pages", out.create(text)
	}).Extractor
}

// openFormat1 opens a corpus that the release of format 1 wrote, after an edit
// of its extraction record. Never pin those files again.
func openFormat1(t *testing.T, edit func(long *format1File)) *Snapshot {
	t.Helper()
	blobs := record.Blobs{}
	read := func(name string) []byte { return must.Get(os.ReadFile(filepath.Join("testdata", "format1", name))) }
	blobs.Add(read("text.bin"))
	blobs.Add(read("originals.bin"))
	var listing record.Corpus
	var all format1Record
	must.OK(t, record.Unmarshal(read("listing.json"), &listing))
	must.OK(t, record.Unmarshal(read("extractions.json"), &all))
	edit(&all.Files[0])
	listing.Extraction.Record = blobs.Add(must.Get(record.Marshal(all)))
	return must.Get(Open(blobs.Add(must.Get(record.Marshal(listing))), blob.FromMap(blobs)))
}

func TestFormat1IsCheckedAndReplayedByItsOwnRules(t *testing.T) {
	s := openFormat1(t, func(*format1File) {})
	if s.Digest() != record.Sum(must.Get(os.ReadFile("testdata/format1/listing.json"))) {
		t.Fatal("the models no longer give the stored bytes")
	}
	must.OK(t, s.Check(t.Context()))
	if d := must.Get(s.Document("a.md")); d.SectionAt(5).Heading != "Title" || around(t, s, "a.md", "text") != "" {
		t.Errorf("document %+v", d)
	}
	if got := must.Get(s.Extractors()); !slices.Equal(got, []record.Ref{"pager.extract"}) {
		t.Errorf("extractors %v", got)
	}
	must.OK(t, s.Reextract(t.Context(), []*Extractor{oldPager("extract"), oldPager("pager"), oldPager("z")}))
	for _, others := range [][]*Extractor{nil, {oldPager("a"), oldPager("pager")}, {&pager("").Extractor}} {
		if err := s.Reextract(t.Context(), others); !errors.Is(err, ErrDiffers) {
			t.Errorf("other extractors gave %v", err)
		}
	}
}

func TestForgeriesOfFormat1AreFound(t *testing.T) {
	for name, edit := range map[string]func(*format1File){
		"fuel":      func(f *format1File) { f.Ranges[0].Call.Fuel++ },
		"budget":    func(f *format1File) { f.Ranges[0].Call.Budget = 1 },
		"output":    func(f *format1File) { f.Ranges[0].Call.Output.Text += " " },
		"input":     func(f *format1File) { f.Ranges[1].Call.Input = f.Ranges[0].Call.Input },
		"file":      func(f *format1File) { f.Ranges[1].Call.Blobs[0] = record.Sum(nil) },
		"text":      func(f *format1File) { f.Ranges[0].Call.Created[0] = record.Sum(nil) },
		"text size": func(f *format1File) { *f.Ranges[0].TextSize = -1 },
		"no ranges": func(f *format1File) { f.Ranges = nil },
	} {
		if err := openFormat1(t, edit).Check(t.Context()); !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
