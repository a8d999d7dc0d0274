package corpus

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/record"
)

// Source says where a corpus is.
type Source struct {
	// Path is a JSON Lines file, a document, or a folder of those.
	Path string
	// Include and Exclude are globs over the relative paths in a folder.
	Include, Exclude []string
	// Skip lists folders that are never read: the artifacts and the cache.
	Skip []string
}

// Options say where a snapshot is kept and how it is made.
type Options struct {
	Blobs *blob.Store
	// CacheDir, if set, remembers the snapshot that each content gave.
	CacheDir string
	// Extractor may be nil, which leaves its formats unsupported.
	Extractor Extractor
	// Progress, if set, is told how many bytes of files are read, one call at a
	// time. It is not called for a snapshot that is in the cache.
	Progress func(done, total int64)
}

// Pin takes a snapshot of a corpus, and keeps its blobs in the store.
func Pin(ctx context.Context, source Source, options Options) (*Snapshot, error) {
	found, err := folder.List(source.Path, source.Include, source.Exclude, source.Skip)
	if err != nil {
		return nil, err
	}
	found, extracts := readable(found, options.Extractor)
	var extractor record.Digest
	if extracts {
		extractor = options.Extractor.Identity()
	}
	cached := newCacheEntry(options.CacheDir, found, extractor)
	if snapshot := cached.load(ctx, options.Blobs); snapshot != nil {
		return snapshot, nil
	}

	r := reader{builder: newBuilder(), Options: options, found: found, memory: semaphore.NewWeighted(maxReading)}
	defer r.close()
	for _, file := range found.Files {
		r.total += file.Size
	}
	r.leave(found.Unread...)
	contents := make([]fingerprint, len(found.Files))
	err = inParallel(ctx, upTo(len(found.Files)), func(i int) (err error) {
		if contents[i], err = r.read(ctx, i, cached.newHash()); err != nil {
			return fmt.Errorf("corpus %s: %w", found.Files[i].Path, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	snapshot, err := r.finish(ctx, options.Blobs, r.describe)
	if err == nil {
		cached.save(contents, snapshot.Digest())
	}
	return snapshot, err
}

// readable moves to Unread the files that nothing can read, and reports
// whether any of the rest needs the extractor.
func readable(found folder.Listing, extractor Extractor) (_ folder.Listing, extracts bool) {
	extensions := sync.OnceValue(func() []string {
		if extractor == nil {
			return nil
		}
		return extractor.Extensions()
	})
	found.Files = slices.DeleteFunc(found.Files, func(file folder.File) bool {
		var code record.UnreadCode
		switch format := formats.Of(file.Name); {
		case format == formats.Other && !slices.Contains(extensions(), formats.Extension(file.Name)):
			code = record.UnreadUnsupported
		case format != formats.JSONLines && file.Size > formats.MaxDocument:
			code = record.UnreadTooLarge
		default:
			extracts = extracts || format == formats.Other
			return false
		}
		found.Unread = append(found.Unread, record.Unread{Path: file.Name, Code: code})
		return true
	})
	return found, extracts
}
