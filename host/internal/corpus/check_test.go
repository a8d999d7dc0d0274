package corpus

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/record"
)

// forgery is a snapshot taken apart. Sealing it recomputes every digest and size.
type forgery struct {
	listing         record.Corpus
	text, originals []abi.ShardEntry
	files           []record.Extraction
}

func takeApart(s *Snapshot) *forgery {
	entries := func(set record.ShardSet) []abi.ShardEntry {
		return must.Get(decodeShard(must.Get(blob.Reader(s.source).ReadBlob(set.Shards[0].Blob))))
	}
	f := &forgery{text: entries(s.listing.Text), originals: entries(s.listing.Originals), files: must.Get(s.Extractions())}
	if err := readRecord(s.source, s.digest, "run/corpus", &f.listing); err != nil {
		panic(err)
	}
	return f
}

func sealShard(blobs record.Blobs, slot int, entries ...abi.ShardEntry) record.Shard {
	data := abi.AppendShard(nil, entries)
	return record.Shard{Slot: slot, Blob: blobs.Add(data), Size: len(data)}
}

func (f *forgery) seal() (*Snapshot, error) {
	blobs := record.Blobs{}
	f.listing.Text.Shards[0] = sealShard(blobs, f.listing.Text.Shards[0].Slot, f.text...)
	f.listing.Originals.Shards[0] = sealShard(blobs, 0, f.originals...)
	f.listing.Extraction.Record = blobs.Add(must.Get(record.Marshal(record.Extractions{Format: record.CorpusFormat, Files: f.files})))
	return Open(blobs.Add(must.Get(record.Marshal(f.listing))), blob.FromMap(blobs))
}

func forgeable(t testing.TB) *Snapshot {
	dir := files{"a.txt": "one", "b.txt": "two", "c.pages": book(pagesPerCall+6, map[int]string{5: "scan"})}.write(t, t.TempDir())
	return pin(t, Source{Path: dir}, Options{Extractor: &pager{}})
}

func TestCheckFindsForgeries(t *testing.T) {
	s := forgeable(t)
	if same := must.Get(takeApart(s).seal()); same.Digest() != s.Digest() {
		t.Fatal("sealing alone changes the snapshot")
	}
	for name, edit := range map[string]func(*forgery){
		"format":            func(f *forgery) { f.listing.Format++ },
		"slots":             func(f *forgery) { f.listing.Text.Slots = 3 },
		"slot out of range": func(f *forgery) { f.listing.Text.Shards[0].Slot = 1 },
		"wrong slot":        func(f *forgery) { f.listing.Text.Slots = 128 },
		"document count":    func(f *forgery) { f.listing.Documents++ },
		"byte count":        func(f *forgery) { f.listing.Text.Bytes++ },
		"repeated id":       func(f *forgery) { f.text[1].ID = f.text[0].ID },
		"unsorted ids":      func(f *forgery) { f.text[0], f.text[1] = f.text[1], f.text[0] },
		"unsorted part":     func(f *forgery) { f.text[0].ID, f.text[0].Size = "z", 4 },
		"missing part":      func(f *forgery) { f.text[0].Size++ },
		"stray part":        func(f *forgery) { f.text[0].Offset, f.text[0].Size = 1, 4; f.listing.Documents-- },
		"extracted text":    func(f *forgery) { f.text[2].Text[len(f.text[2].Text)-2] = '9' },
		"extracted title":   func(f *forgery) { f.text[2].Title = "Other" },
		"extracted page": func(f *forgery) {
			f.text[2].Extra = bytes.Replace(f.text[2].Extra, []byte(`"page":1,`), []byte(`"page":9,`), 1)
		},
		"extracted id":     func(f *forgery) { f.text[2].ID = "d.pages" },
		"scan hushed up":   func(f *forgery) { f.listing.Unread = nil },
		"unknown code":     func(f *forgery) { f.listing.Unread = append(f.listing.Unread, record.Unread{Path: "z", Code: "new"}) },
		"fuel":             func(f *forgery) { f.files[0].Ranges[0].Call.Fuel++ },
		"output":           func(f *forgery) { f.files[0].Ranges[0].Call.Output.Text += " " },
		"input":            func(f *forgery) { f.files[0].Ranges[1].Call.Input = f.files[0].Ranges[0].Call.Input },
		"text size":        func(f *forgery) { *f.files[0].Ranges[0].TextSize = -1 },
		"original renamed": func(f *forgery) { f.originals[0].ID = "d.pages" },
		"original size":    func(f *forgery) { f.files[0].Size++ },
		"range dropped": func(f *forgery) {
			f.files[0].Ranges = f.files[0].Ranges[:1]
			f.listing.Extraction = summarise("", f.files)
		},
		"no ranges":          func(f *forgery) { f.files[0].Ranges = nil; f.listing.Extraction = summarise("", f.files) },
		"extraction dropped": func(f *forgery) { f.files = nil; f.listing.Extraction = summarise("", nil) },
	} {
		f := takeApart(s)
		edit(f)
		forged, err := f.seal()
		if err == nil {
			err = forged.Check(t.Context())
		}
		if !errors.Is(err, ErrMalformed) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestALongListingIsReadButAPaddedOneIsNot(t *testing.T) {
	for path, want := range map[string]error{"photo.png": nil, "": ErrMalformed} {
		listing, blobs := files{}.pin(t).Listing(), record.Blobs{}
		listing.Unread = slices.Repeat([]record.Unread{{Path: path, Code: record.UnreadUnsupported}}, 50_000)
		if _, err := Open(blobs.Add(must.Get(record.Marshal(listing))), blob.FromMap(blobs)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestReextractFindsAnotherOriginal(t *testing.T) {
	f := takeApart(forgeable(t))
	f.originals[0].Text[0] = 'R'
	if err := must.Get(f.seal()).Reextract(t.Context(), &pager{}); !errors.Is(err, ErrDiffers) {
		t.Errorf("got %v", err)
	}
}

func TestAMissingShardIsNoVerdictOnASpan(t *testing.T) {
	s := forgeable(t)
	blobs := record.Blobs{}
	blobs.Add(must.Get(blob.Reader(s.source).ReadBlob(s.Digest())))
	_, err := must.Get(Open(s.Digest(), blob.FromMap(blobs))).Cut("a.txt", abi.Span{0, 1})
	if err == nil || errors.Is(err, ErrSpan) || errors.Is(err, ErrNoDocument) {
		t.Errorf("got %v", err)
	}
}

// FuzzSnapshot holds that whatever passes Check can be read to its end.
func FuzzSnapshot(f *testing.F) {
	f.Add(abi.AppendShard(nil, []abi.ShardEntry{
		{ID: "a", Title: "A", Extra: []byte(`{"sections":[{"start":1}]}`), Text: []byte("é!"), Size: 3}, {ID: "b"},
	}), 2, int64(3))
	f.Fuzz(func(t *testing.T, shard []byte, documents int, size int64) {
		blobs := record.Blobs{}
		set := record.ShardSet{Slots: 1, Bytes: size, Shards: []record.Shard{{Blob: blobs.Add(shard), Size: len(shard)}}}
		listing := must.Get(record.Marshal(record.Corpus{Format: record.CorpusFormat, Documents: documents, Text: set}))
		s := must.Get(Open(blobs.Add(listing), blob.FromMap(blobs)))
		_, _ = s.Document("a")
		_, _, _ = s.Around("a", abi.Span{0, 2}, 5)
		if err := s.Check(t.Context()); err != nil {
			if !errors.Is(err, ErrMalformed) {
				t.Fatalf("not reported as malformed: %v", err)
			}
			return
		}
		for _, entry := range must.Get(decodeShard(shard)) {
			if digest, err := s.TextDigest(entry.ID); err != nil || digest != record.Sum(entry.Text) {
				t.Fatalf("%q: %v", entry.ID, err)
			}
		}
	})
}
