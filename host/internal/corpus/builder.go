package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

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

// keep adds all that came of one file.
func (b *builder) keep(r result, from origin) error {
	b.leave(r.unread...)
	if r.extraction != nil {
		b.mu.Lock()
		b.extractions = append(b.extractions, *r.extraction)
		b.mu.Unlock()
		if keepsOriginal(*r.extraction) {
			if err := b.originals.add(split(abi.ShardEntry{ID: r.id, Text: r.original}), from); err != nil {
				return err
			}
		}
	}
	if r.document == nil {
		return nil
	}
	return b.add(*r.document, from)
}

func (b *builder) finish(ctx context.Context, store *blob.Store, encoding string, describe func(origin) string) (_ *Snapshot, err error) {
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
	if b.originals.documents.Load() > 0 {
		if listing.Originals, err = b.originals.finish(ctx, store, b.originals.slots(), describe); err != nil {
			return nil, err
		}
	}
	if len(b.extractions) > 0 {
		digest, err := b.putExtractions(store, encoding)
		if err != nil {
			return nil, err
		}
		listing.Extraction, listing.Extractors = summarise(digest, b.extractions), extractorsOf(b.extractions)
	}
	digest, err := putRecord(store, listing)
	if err != nil {
		return nil, err
	}
	return Open(digest, store)
}

func (b *builder) putExtractions(store *blob.Store, encoding string) (record.Digest, error) {
	files := b.extractions
	slices.SortFunc(files, func(x, y record.Extraction) int { return strings.Compare(x.Path, y.Path) })
	for i, file := range files {
		// The shards cannot have noticed an id whose other owner gave no text.
		repeated := i > 0 && files[i-1].Path == file.Path
		if repeated || file.Supplied && !reports(b.unread, file.Path, interpret(record.CorpusFormat, file).unread) {
			return "", hint.Wrap(fmt.Errorf("two documents have the id %.200q", file.Path), "give each its own id, or leave one out")
		}
	}
	return putRecord(store, record.Extractions{Format: record.CorpusFormat, Encoding: encoding, Files: files})
}

func compareUnread(a, b record.Unread) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Code, b.Code))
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
