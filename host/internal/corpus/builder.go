package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// PinDocuments pins documents that are in memory. It ignores their Size.
func PinDocuments(ctx context.Context, documents []Document, store *blob.Store) (*Snapshot, error) {
	b := newBuilder()
	defer b.close()
	describe := func(from origin) string { return fmt.Sprintf("document %d", from.file+1) }
	for i, document := range documents {
		valid, err := validate(document)
		if err == nil {
			err = b.add(valid, origin{file: int32(i)})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", describe(origin{file: int32(i)}), err)
		}
	}
	return b.finish(ctx, store, describe)
}

func validate(d Document) (valid formats.Document, err error) {
	switch {
	case d.ID == "":
		return valid, errors.New("it has no id")
	case !utf8.ValidString(d.ID) || !utf8.ValidString(d.Title) || !utf8.ValidString(d.Text):
		return valid, errors.New("its id, title or text is not UTF-8")
	case !inOrder(d.Sections, len(d.Text)):
		return valid, errors.New("its sections are not in order within its text")
	}
	valid = formats.Document{ID: d.ID, Title: d.Title, Source: d.Source, Sections: d.Sections, Text: []byte(d.Text), Outline: d.Outline}
	if !fits(valid.Outline, valid.Text) {
		return valid, abi.ErrOutline
	}
	if len(d.Metadata) > 0 {
		valid.Metadata, err = formats.Metadata(d.Metadata)
	}
	return valid, err
}

// builder gathers a snapshot from several goroutines, in any order.
type builder struct {
	text, outlines, originals *sharder

	mu          sync.Mutex
	unread      []record.Unread
	extractions []record.Extraction
}

func newBuilder() *builder {
	return &builder{text: newSharder(maxTextSlots), outlines: newSharder(maxTextSlots), originals: newSharder(maxOriginalSlots)}
}

func (b *builder) close() {
	b.text.close()
	b.outlines.close()
	b.originals.close()
}

func (b *builder) add(document formats.Document, from origin) error {
	if len(document.Text) > formats.MaxDocument {
		return hint.Wrap(fmt.Errorf("its text is over %d MiB", formats.MaxDocument>>20), "split the document")
	}
	entry, err := shardEntry(document)
	if err != nil {
		return err
	}
	parts := split(entry)
	if err := b.text.add(parts, from); err != nil || len(document.Outline) == 0 {
		return err
	}
	return b.outlines.add(splitOutline(document.Outline, parts), from)
}

func (b *builder) leave(unread ...record.Unread) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unread = append(b.unread, unread...)
}

func (b *builder) keepOriginal(extraction record.Extraction, original []byte, from origin) error {
	b.mu.Lock()
	b.extractions = append(b.extractions, extraction)
	b.mu.Unlock()
	return b.originals.add(split(abi.ShardEntry{ID: extraction.Path, Text: original}), from)
}

func (b *builder) finish(ctx context.Context, store *blob.Store, describe func(origin) string) (_ *Snapshot, err error) {
	// Entries that tie come from one file, which gave them in a fixed order.
	slices.SortStableFunc(b.unread, compareUnread)
	listing := record.Corpus{Format: record.CorpusFormat, Documents: int(b.text.documents.Load()), Unread: b.unread}
	if listing.Text, err = b.text.finish(ctx, store, b.text.slots(), describe); err != nil {
		return nil, err
	}
	if b.outlines.documents.Load() > 0 {
		if listing.Outlines, err = b.outlines.finish(ctx, store, listing.Text.Slots, describe); err != nil {
			return nil, err
		}
	}
	if len(b.extractions) > 0 {
		if listing.Originals, err = b.originals.finish(ctx, store, b.originals.slots(), describe); err != nil {
			return nil, err
		}
		slices.SortFunc(b.extractions, func(x, y record.Extraction) int { return strings.Compare(x.Path, y.Path) })
		digest, err := putRecord(store, record.Extractions{Format: record.CorpusFormat, Files: b.extractions})
		if err != nil {
			return nil, err
		}
		listing.Extraction = summarise(digest, b.extractions)
	}
	digest, err := putRecord(store, listing)
	if err != nil {
		return nil, err
	}
	return Open(digest, store)
}

func compareUnread(a, b record.Unread) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Code, b.Code))
}

func summarise(digest record.Digest, files []record.Extraction) record.ExtractionSummary {
	summary := record.ExtractionSummary{Record: digest}
	for _, file := range files {
		for _, pages := range file.Ranges {
			summary.Calls++
			summary.Fuel += pages.Call.Fuel
		}
	}
	return summary
}

func putRecord(store *blob.Store, model any) (record.Digest, error) {
	data, err := record.Marshal(model)
	if err != nil {
		return "", err
	}
	if len(data) > maxRecord {
		return "", hint.Wrap(errors.New("the corpus has too many files to record"), "split it, or narrow it with include and exclude globs")
	}
	return store.Put(data)
}
