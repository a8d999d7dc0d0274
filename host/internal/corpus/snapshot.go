// Package corpus pins documents as content-addressed shards, and reads and
// checks such a snapshot, which may come from an untrusted run.
package corpus

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/record"
)

// What a snapshot refuses. Any other error is one of I/O or of the context.
var (
	// ErrNoDocument reports an id that the corpus lacks.
	ErrNoDocument = errors.New("no such document in the corpus")
	// ErrSpan reports a span that is out of range or cuts a character.
	ErrSpan = errors.New("invalid span")
	// ErrMalformed reports a snapshot that does not agree with itself.
	ErrMalformed = errors.New("malformed corpus")
)

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

const (
	// maxRecord bounds the listing and the extraction record, in bytes.
	maxRecord   = 256 << 20
	smallRecord = 256 << 10
	// recentDocuments is how many documents a snapshot remembers the place of.
	recentDocuments = 4096
)

// Snapshot is a pinned corpus. It is safe for concurrent use.
type Snapshot struct {
	digest                    record.Digest
	listing                   record.Corpus
	source                    blob.Source
	text, outlines, originals *shardSet
	recent                    *lru.Cache[string, *located]
}

// located is a document's place, and what has been read of it so far.
type located struct {
	parts
	document atomic.Pointer[Document]
	digest   atomic.Pointer[record.Digest]
	outline  atomic.Pointer[parts]
}

// Open reads the listing with that digest, and nothing else yet.
func Open(digest record.Digest, source blob.Source) (*Snapshot, error) {
	s := &Snapshot{digest: digest, source: source}
	err := readRecord(source, digest, "run/corpus", &s.listing)
	if err != nil {
		return nil, err
	}
	if s.listing.Format != record.CorpusFormat && !fitsFormat1(s.listing) {
		return nil, malformed("the listing has format %d, or members that its format lacks", s.listing.Format)
	}
	if summary := s.listing.Extraction; summary != (record.ExtractionSummary{}) && !summary.Record.Valid() {
		return nil, malformed("the extraction record has no valid digest")
	}
	if s.text, err = newShardSet(s.listing.Text, maxTextSlots, source); err != nil {
		return nil, err
	}
	if s.outlines, err = newShardSet(s.listing.Outlines, maxTextSlots, source); err != nil {
		return nil, err
	}
	if s.outlines.Slots > 0 && s.outlines.Slots != s.text.Slots {
		return nil, malformed("its outlines do not lie beside its text")
	}
	if s.originals, err = newShardSet(s.listing.Originals, maxOriginalSlots, source); err != nil {
		return nil, err
	}
	s.recent, err = lru.New[string, *located](recentDocuments)
	return s, err
}

func readRecord(source blob.Source, digest record.Digest, schemaName string, model any) error {
	found, err := source.Open(digest)
	if err != nil {
		return err
	}
	if found.Size() > maxRecord {
		return malformed("blob %s is over %d MiB", digest, maxRecord>>20)
	}
	data, err := blob.ReadAll(found)
	if err != nil {
		return err
	}
	// A long list of empty objects would decode to a hundred times its size.
	if len(data) > smallRecord {
		err = schema.Builtin(schemaName).Validate(data)
	}
	if err == nil {
		err = record.Unmarshal(data, model)
	}
	if err != nil {
		return malformed("blob %s: %v", digest, err)
	}
	return nil
}

// Digest identifies the corpus. It is that of the listing's blob.
func (s *Snapshot) Digest() record.Digest { return s.digest }

// Listing returns the listing, whose slices must not be changed.
func (s *Snapshot) Listing() record.Corpus { return s.listing }

// Shards lists the text shards in order. No two are the same, and none is empty.
func (s *Snapshot) Shards() []record.Digest { return digests(s.text.Shards) }

// Outlines lists the shard of outlines beside each of [Snapshot.Shards], or ""
// where there is none.
func (s *Snapshot) Outlines() []record.Digest { return digests(s.OutlineShards()) }

// OutlineShards is [Snapshot.Outlines] with sizes. A shard is zero where there is none.
func (s *Snapshot) OutlineShards() []record.Shard {
	shards := make([]record.Shard, len(s.text.Shards))
	if s.outlines.Slots > 0 {
		for i, text := range s.text.Shards {
			shards[i] = s.outlines.slots[text.Slot].listed
		}
	}
	return shards
}

// Blobs lists, sorted, all that a run must keep of the corpus.
func (s *Snapshot) Blobs() []record.Digest {
	blobs := append(digests(s.listing.AllShards()), s.digest)
	if extractions := s.listing.Extraction.Record; extractions != "" {
		blobs = append(blobs, extractions)
	}
	slices.Sort(blobs)
	return slices.Compact(blobs)
}

func digests(shards []record.Shard) []record.Digest {
	list := make([]record.Digest, len(shards))
	for i, shard := range shards {
		list[i] = shard.Blob
	}
	return list
}

func (s *Snapshot) locate(id string) (*located, error) {
	if found, ok := s.recent.Get(id); ok {
		return found, nil
	}
	parts, err := s.text.find(id)
	if err != nil {
		return nil, err
	}
	found := &located{parts: parts}
	s.recent.Add(id, found)
	return found, nil
}

// remember returns what cell holds, computing it first if need be. An error is
// not remembered, since it may pass.
func remember[T any](cell *atomic.Pointer[T], compute func() (T, error)) (T, error) {
	if known := cell.Load(); known != nil {
		return *known, nil
	}
	value, err := compute()
	if err == nil {
		cell.Store(&value)
	}
	return value, err
}

// Document describes the document with that id.
func (s *Snapshot) Document(id string) (Document, error) {
	found, err := s.locate(id)
	if err != nil {
		return Document{}, err
	}
	return remember(&found.document, func() (Document, error) { return readDocument(id, found.parts) })
}

// TextDigest returns the digest of a document's whole text.
func (s *Snapshot) TextDigest(id string) (record.Digest, error) {
	found, err := s.locate(id)
	if err != nil {
		return "", err
	}
	return remember(&found.digest, func() (record.Digest, error) { return blob.Sum(found.reader(abi.Span{0, found.size()})) })
}

// Cut returns the text of a span, which may be empty. It implements [record.Cutter].
func (s *Snapshot) Cut(id string, span abi.Span) (string, error) {
	text, _, err := s.window(id, span, 0)
	return string(text), err
}

// Around returns up to n bytes on either side of a span, in whole characters.
// Either may be empty.
func (s *Snapshot) Around(id string, span abi.Span, n int) (before, after abi.Span, err error) {
	_, window, err := s.window(id, span, max(n, 0))
	if err != nil {
		return before, after, err
	}
	return abi.Span{window[0], span[0]}, abi.Span{span[1], window[1]}, nil
}

// window reads a span with up to margin bytes of whole characters on either side.
func (s *Snapshot) window(id string, span abi.Span, margin int) ([]byte, abi.Span, error) {
	found, err := s.locate(id)
	if err != nil {
		return nil, span, err
	}
	size := found.size()
	if err := checkSpan(id, span, size); err != nil {
		return nil, span, err
	}
	window := abi.Span{span[0] - min(margin, span[0]), span[1] + min(margin, size-span[1])}
	start := window[0]
	// One more byte shows whether the window ends inside a character.
	data, err := found.read(abi.Span{start, window[1] + min(1, size-window[1])})
	if err != nil {
		return nil, span, err
	}
	boundary := func(at int) bool { return at == size || utf8.RuneStart(data[at-start]) }
	if !boundary(span[0]) || !boundary(span[1]) {
		return nil, span, fmt.Errorf("%w: %v cuts a character of %.200q", ErrSpan, span, id)
	}
	for !boundary(window[0]) {
		window[0]++
	}
	for !boundary(window[1]) {
		window[1]--
	}
	data = slice(data, window.Shift(-start))
	if !utf8.Valid(data) {
		return nil, span, malformed("the text of %.200q is not UTF-8", id)
	}
	return data, window, nil
}

func checkSpan(id string, span abi.Span, size int) error {
	if span[0] < 0 || span[1] < span[0] || size < span[1] {
		return fmt.Errorf("%w: %v is outside the %d bytes of %.200q", ErrSpan, span, size, id)
	}
	return nil
}
