package corpus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/corpus/formats"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/record"
)

// maxReading bounds the bytes of whole files in hand. A larger file is read alone.
const maxReading = 128 << 20

// reader feeds the files of a corpus to a builder.
type reader struct {
	*builder
	Options
	converter converter
	cache     cache
	found     folder.Listing
	memory    *semaphore.Weighted
	// contents has the fingerprint of each file.
	contents []fingerprint
	// otherData says, for each file of JSON Lines that is not documents, why not.
	// tainted means that the builder has documents from such a file.
	otherData []string
	tainted   atomic.Bool

	progressMu  sync.Mutex
	done, total int64
}

// newReader takes the otherData of an earlier reader, if there was one.
func newReader(found folder.Listing, c converter, cached cache, options Options, otherData []string) *reader {
	r := &reader{
		builder: newBuilder(), Options: options, converter: c, cache: cached, found: found, memory: semaphore.NewWeighted(maxReading),
		contents: make([]fingerprint, len(found.Files)), otherData: make([]string, len(found.Files)),
	}
	copy(r.otherData, otherData)
	for _, file := range found.Files {
		r.total += file.Size
	}
	r.leave(found.Unread...)
	return r
}

func (r *reader) readAll(ctx context.Context) error {
	sheets, err := r.findSheets(ctx)
	if err != nil {
		return err
	}
	r.converter.linked = sheets.open
	err = parallel.Each(ctx, parallel.UpTo(len(r.found.Files)), func(i int) (err error) {
		file := r.found.Files[i]
		if sheets.byID[file.Name] != nil {
			return nil
		}
		if r.contents[i], err = r.read(ctx, i, r.cache.newHash()); err != nil {
			return fmt.Errorf("corpus %s: %w", file.Path, err)
		}
		return nil
	})
	if err == nil {
		sheets.leaveUnused()
	}
	return err
}

func (r *reader) snapshot(ctx context.Context) (*Snapshot, error) {
	return r.finish(ctx, r.Blobs, r.converter.encoding.Name, r.describe)
}

// keepPartial lets the next reader go on from where this one was stopped, if that
// takes no more than a moment. What it keeps is never taken for the corpus.
func (r *reader) keepPartial(ctx context.Context) {
	if r.cache.byPlace == "" || len(r.extractions) <= r.converter.earlier.size() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if partial, err := r.snapshot(ctx); err == nil {
		r.cache.save(r.cache.byPlace, nil, partial.Digest())
	}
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

// read adds a file, and returns the fingerprint of the very bytes that it read, or
// none if it could not read them.
func (r *reader) read(ctx context.Context, number int, state hash.Hash) (fingerprint, error) {
	file := r.found.Files[number]
	opened, err := disk.Open(file.Path)
	if err != nil {
		return fingerprint{}, r.unreadable(file, err)
	}
	defer opened.Close()
	content := io.TeeReader(opened, state)
	if formats.Of(file.Name) == formats.JSONLines {
		err = r.readLines(ctx, content, number)
	} else if err = r.readWhole(ctx, content, number); errors.Is(err, errRead) {
		return fingerprint{}, r.unreadable(file, err)
	}
	return fingerprint(state.Sum(nil)), err
}

var errRead = errors.New("cannot be read")

func (r *reader) readWhole(ctx context.Context, content io.Reader, number int) error {
	file, from := r.found.Files[number], origin{file: int32(number)}
	weight := min(file.Size, maxReading)
	if err := r.memory.Acquire(ctx, weight); err != nil {
		return err
	}
	defer r.memory.Release(weight)
	buffer := bytes.NewBuffer(make([]byte, 0, file.Size+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(content, formats.MaxDocument+1)); err != nil {
		return fmt.Errorf("%w: %w", errRead, err)
	}
	defer r.advance(file.Size)
	return r.converter.into(r.builder, from).read(ctx, file.Name, buffer.Bytes(), 0)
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

// progressWriter reports the bytes written to it as read.
type progressWriter struct{ *reader }

func (w progressWriter) Write(p []byte) (int, error) {
	w.advance(int64(len(p)))
	return len(p), nil
}

// readLines adds the documents of a JSON Lines file. In a folder, one with any other
// line is a log, a suite or damaged, and is left unread like any other such file.
func (r *reader) readLines(ctx context.Context, file io.Reader, number int) error {
	file = io.TeeReader(file, progressWriter{r})
	if r.otherData[number] == "" {
		added, err := r.addLines(ctx, file, number)
		if _, otherLine := errors.AsType[*formats.LineError](err); r.found.Single || !otherLine {
			return err
		}
		if added {
			r.tainted.Store(true)
		}
		r.otherData[number] = fmt.Sprintf("%.200s", err) // it may quote the line
	}
	r.leave(record.Unread{Path: r.found.Files[number].Name, Code: record.UnreadNotDocuments, Detail: r.otherData[number]})
	_, err := io.Copy(io.Discard, file) // for its fingerprint
	return err
}

func (r *reader) addLines(ctx context.Context, file io.Reader, number int) (bool, error) {
	var readErr error
	blocks := func(yield func(formats.Block) bool) {
		for block, err := range formats.Blocks(file) {
			if readErr = err; err != nil || !yield(block) {
				return
			}
		}
	}
	var added atomic.Bool
	err := parallel.Each(ctx, blocks, func(block formats.Block) error {
		for line, err := range block.Lines() {
			if err != nil {
				return err
			}
			if !added.Load() { // to store each time would slow the other cores
				added.Store(true)
			}
			if err := r.converter.supply(ctx, r.builder, line.Document, origin{int32(number), int32(line.Number)}); err != nil {
				return err
			}
		}
		return nil
	})
	return added.Load(), cmp.Or(err, readErr)
}
