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
	listing                   record.Corpus
	text, outlines, originals []abi.ShardEntry
	files                     []record.Extraction
}

func takeApart(s *Snapshot) *forgery {
	entries := func(set record.ShardSet) []abi.ShardEntry {
		return must.Get(decodeShard(must.Get(blob.Reader(s.source).ReadBlob(set.Shards[0].Blob))))
	}
	return &forgery{
		listing: must.Get(Open(s.digest, s.source)).listing, files: must.Get(s.Extractions()),
		text: entries(s.listing.Text), outlines: entries(s.listing.Outlines), originals: entries(s.listing.Originals),
	}
}

func sealShard(blobs record.Blobs, slot int, entries ...abi.ShardEntry) record.Shard {
	data := abi.AppendShard(nil, entries)
	return record.Shard{Slot: slot, Blob: blobs.Add(data), Size: len(data)}
}

func (f *forgery) seal() (*Snapshot, error) {
	blobs := record.Blobs{}
	f.listing.Text.Shards[0] = sealShard(blobs, f.listing.Text.Shards[0].Slot, f.text...)
	f.listing.Outlines.Shards[0] = sealShard(blobs, 0, f.outlines...)
	f.listing.Originals.Shards[0] = sealShard(blobs, 0, f.originals...)
	f.listing.Extraction.Record = blobs.Add(must.Get(record.Marshal(record.Extractions{Format: record.CorpusFormat, Files: f.files})))
	return Open(blobs.Add(must.Get(record.Marshal(f.listing))), blob.FromMap(blobs))
}

// forgeable has outlines for c.pages, m.mail/n.md and o.md, and extractions for
// those and m.mail.
func forgeable(t testing.TB) *Snapshot {
	dir := files{
		"a.rst": "one", "b.rst": "two", "c.pages": book(fewPages+6, map[int]string{5: "scan"}),
		"m.mail": mail("Hello", "n.md", "# N\nné", "p.png", "", "q.rst", "three"), "o.md": "# O\nfour",
	}.write(t, t.TempDir())
	return pin(t, Source{Path: dir}, Options{Extractors: offer(everything()...)})
}

// editBlock changes a block of the outline of m.mail/n.md, and its digest in the record.
func (f *forgery) editBlock(edit func(*abi.Block)) {
	rows := abi.Outline(f.outlines[1].Text)
	block := rows.Block(1)
	edit(&block)
	f.files[2].Outline = record.Sum(rows[:abi.OutlineRow].Append(block))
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
		"extracted id":       func(f *forgery) { f.text[2].ID = "d.pages" },
		"scan hushed up":     func(f *forgery) { f.listing.Unread = f.listing.Unread[1:] },
		"unknown code":       func(f *forgery) { f.listing.Unread = append(f.listing.Unread, record.Unread{Path: "z", Code: "new"}) },
		"fuel":               func(f *forgery) { f.files[0].Ranges[0].Fuel++ },
		"no output":          func(f *forgery) { f.files[0].Ranges[1].Output = nil },
		"text size":          func(f *forgery) { f.files[0].Ranges[0].TextSize = -1 },
		"original renamed":   func(f *forgery) { f.originals[0].ID = "d.pages" },
		"original size":      func(f *forgery) { f.files[0].Size++ },
		"extractors":         func(f *forgery) { f.listing.Extractors = f.listing.Extractors[1:] },
		"own text":           func(f *forgery) { f.text[6].Text[4] = 'F' },
		"outline":            func(f *forgery) { f.outlines[2].Text[0] = 0 },
		"outline of nothing": func(f *forgery) { f.outlines[2].ID = "z.md" },
		"outline dropped": func(f *forgery) {
			f.listing.Outlines.Bytes -= int64(f.outlines[2].Size)
			f.outlines = f.outlines[:2]
		},
		"outline cut short":      func(f *forgery) { f.outlines[2].Text = f.outlines[2].Text[:abi.OutlineRow] },
		"outline bytes":          func(f *forgery) { f.listing.Outlines.Bytes++ },
		"block cuts a character": func(f *forgery) { f.editBlock(func(b *abi.Block) { b.Span[1]-- }) },
		"block governs itself":   func(f *forgery) { f.editBlock(func(b *abi.Block) { b.Parent = 1 }) },
		"outlines in format 1":   func(f *forgery) { f.listing.Format = 1 },
		"attachment hushed up":   func(f *forgery) { f.listing.Unread = f.listing.Unread[:1] },
		"attachment of nothing":  func(f *forgery) { f.files[3].Part = true },
		"range added": func(f *forgery) {
			f.files[0].Ranges = append(f.files[0].Ranges, f.files[0].Ranges[1])
			f.listing.Extraction = summarise("", f.files)
		},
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

// These forgeries agree with themselves, so only the extractors can show them up.
func TestReextractFindsWhatCheckCannot(t *testing.T) {
	s := forgeable(t)
	must.OK(t, s.Reextract(t.Context(), everything()))
	for name, edit := range map[string]func(*forgery){
		"original":         func(f *forgery) { f.originals[0].Text[0] = 'R' },
		"outline":          func(f *forgery) { f.editBlock(func(b *abi.Block) { b.Kind = abi.Furniture }) },
		"plain attachment": func(f *forgery) { f.text[5].Text[0] = 'T' },
		"outlined attachment": func(f *forgery) {
			f.text[4].Text[4] = 'm'
			f.files[2].File = record.Sum(f.text[4].Text)
		},
		"function": func(f *forgery) { f.files[3].Function = "pager.extract" },
	} {
		f := takeApart(s)
		edit(f)
		forged := must.Get(f.seal())
		must.OK(t, forged.Check(t.Context()))
		if err := forged.Reextract(t.Context(), everything()); !errors.Is(err, ErrDiffers) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAMissingShardIsNoVerdictOnASpan(t *testing.T) {
	s := forgeable(t)
	blobs := record.Blobs{}
	blobs.Add(must.Get(blob.Reader(s.source).ReadBlob(s.Digest())))
	_, err := must.Get(Open(s.Digest(), blob.FromMap(blobs))).Cut("a.rst", abi.Span{0, 1})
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

// FuzzOutline holds that a stored outline, checked or not, gives well-formed blocks or an error.
func FuzzOutline(f *testing.F) {
	const text = "é one\ttwo three"
	f.Add([]byte(abi.Outline{}.
		Append(abi.Block{Kind: abi.TableHead, Span: abi.Span{0, 10}, Parent: abi.NoParent}).
		Append(abi.Block{Kind: abi.Cell, Span: abi.Span{0, 6}}).
		Append(abi.Block{Kind: abi.Row, Span: abi.Span{11, 16}})), uint8(12))
	f.Fuzz(func(t *testing.T, rows []byte, start uint8) {
		blobs := record.Blobs{}
		set := func(data []byte) record.ShardSet {
			shard := sealShard(blobs, 0, abi.ShardEntry{ID: "a", Text: data, Size: len(data)})
			return record.ShardSet{Slots: 1, Bytes: int64(len(data)), Shards: []record.Shard{shard}}
		}
		listing := record.Corpus{Format: record.CorpusFormat, Documents: 1, Text: set([]byte(text)), Outlines: set(rows)}
		s := must.Get(Open(blobs.Add(must.Get(record.Marshal(listing))), blob.FromMap(blobs)))
		blocks, err := s.Outline("a", abi.Span{int(start) % len(text), len(text)})
		if err != nil && s.Check(t.Context()) == nil {
			t.Fatalf("a checked outline gave %v", err)
		}
		for i, block := range blocks {
			if block.Parent >= i || block.Span.Len() < 0 {
				t.Fatalf("block %d is %+v", i, block)
			}
		}
	})
}
