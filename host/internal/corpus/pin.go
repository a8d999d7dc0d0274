package corpus

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"unicode/utf8"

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

	r := reader{builder: newBuilder(), Options: options, found: found, memory: semaphore.NewWeighted(formats.MaxDocument / 2)}
	defer r.close()
	for _, file := range found.Files {
		r.total += file.Size
	}
	r.leave(found.Unread...)
	contents := make([]record.Digest, len(found.Files))
	err = inParallel(ctx, upTo(len(found.Files)), func(i int) (err error) {
		if contents[i], err = r.read(ctx, i); err != nil {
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

// reader feeds the files of a corpus to a builder.
type reader struct {
	*builder
	Options
	found folder.Listing
	// memory bounds the bytes of whole files that are being read at once.
	memory *semaphore.Weighted

	progressMu  sync.Mutex
	done, total int64
}

func (r *reader) describe(from origin) string {
	if from.line == 0 {
		return r.found.Files[from.file].Path
	}
	return fmt.Sprintf("%s line %d", r.found.Files[from.file].Path, from.line)
}

func (r *reader) advance(bytes int64) {
	if r.Progress == nil {
		return
	}
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	r.done = min(r.done+bytes, r.total)
	r.Progress(r.done, r.total)
}

// read adds a file, and returns the digest of the very bytes that it read, or
// none if it could not read them.
func (r *reader) read(ctx context.Context, number int) (record.Digest, error) {
	file := r.found.Files[number]
	opened, err := os.Open(file.Path)
	if err != nil {
		return "", r.unreadable(file, err)
	}
	defer opened.Close()
	format := formats.Of(file.Name)
	if format == formats.JSONLines {
		return r.readLines(ctx, opened, number)
	}

	weight := min(file.Size, formats.MaxDocument/2)
	if err := r.memory.Acquire(ctx, weight); err != nil {
		return "", err
	}
	defer r.memory.Release(weight)
	buffer := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(opened, formats.MaxDocument+1)); err != nil {
		return "", r.unreadable(file, err)
	}
	content := blob.Of(buffer.Bytes())
	if format == formats.Other {
		err = r.extract(ctx, file.Name, content, buffer.Bytes(), origin{file: number})
	} else {
		err = r.addText(file.Name, buffer.Bytes(), origin{file: number})
	}
	r.advance(file.Size)
	return content.Digest(), err
}

// unreadable notes a file of a folder, but fails if the file is the corpus.
func (r *reader) unreadable(file folder.File, err error) error {
	if r.found.Single {
		return err
	}
	r.leave(record.Unread{Path: file.Name, Code: record.UnreadUnreadable})
	r.advance(file.Size)
	return nil
}

func (r *reader) addText(name string, file []byte, from origin) error {
	var code record.UnreadCode
	switch text, err := formats.Decode(file); {
	case bytes.IndexByte(text, 0) >= 0:
		code = record.UnreadBinary
	case err != nil || !utf8.Valid(text):
		code = record.UnreadEncoding
	case len(text) > formats.MaxDocument:
		code = record.UnreadTooLarge
	default:
		document := formats.Document{ID: name, Source: name, Text: text}
		if formats.Of(name) == formats.Markdown {
			document.Title, document.Sections = formats.Outline(text)
		}
		return r.add(document, from)
	}
	r.leave(record.Unread{Path: name, Code: code})
	return nil
}

func (r *reader) extract(ctx context.Context, name string, file blob.Blob, original []byte, from origin) error {
	extraction, text, err := extract(ctx, r.Extractor, name, file)
	if err != nil {
		return err
	}
	outcome := interpret(extraction)
	r.leave(outcome.unread...)
	if err := r.keepOriginal(extraction, original, from); err != nil || outcome.size == 0 {
		return err
	}
	return r.add(formats.Document{ID: name, Title: outcome.title, Source: name, Sections: outcome.sections, Text: text}, from)
}

// progressWriter reports the bytes written to it as read.
type progressWriter struct{ *reader }

func (w progressWriter) Write(p []byte) (int, error) {
	w.advance(int64(len(p)))
	return len(p), nil
}

func (r *reader) readLines(ctx context.Context, file io.Reader, number int) (record.Digest, error) {
	hash := sha256.New()
	file = io.TeeReader(file, io.MultiWriter(hash, progressWriter{r}))
	var readErr error
	blocks := func(yield func(formats.Block) bool) {
		first := true
		for block, err := range formats.Blocks(file) {
			if first && !r.found.Single && holdsOtherData(block) {
				r.leave(record.Unread{Path: r.found.Files[number].Name, Code: record.UnreadNotDocuments})
				_, readErr = io.Copy(io.Discard, file)
				return
			}
			if first, readErr = false, err; err != nil || !yield(block) {
				return
			}
		}
	}
	err := inParallel(ctx, blocks, func(block formats.Block) error {
		for line, err := range block.Lines() {
			if err == nil {
				err = r.add(line.Document, origin{number, line.Number})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = readErr
	}
	return record.Digest(hex.EncodeToString(hash.Sum(nil))), err
}

// holdsOtherData tells a log or a suite from documents, by its first line.
func holdsOtherData(first formats.Block) bool {
	for _, err := range first.Lines() {
		return errors.Is(err, formats.ErrNoText)
	}
	return false
}
