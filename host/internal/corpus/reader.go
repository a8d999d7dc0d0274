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
	found     folder.Listing
	memory    *semaphore.Weighted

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

func (r *reader) readLines(ctx context.Context, file io.Reader, number int) error {
	file = io.TeeReader(file, progressWriter{r})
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
	err := parallel.Each(ctx, blocks, func(block formats.Block) error {
		for line, err := range block.Lines() {
			if err == nil {
				err = r.converter.supply(ctx, r.builder, line.Document, origin{int32(number), int32(line.Number)})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(err, readErr)
}

// holdsOtherData tells a log or a suite from documents, by its first line.
func holdsOtherData(first formats.Block) bool {
	for _, err := range first.Lines() {
		return errors.Is(err, formats.ErrNoText) || errors.Is(err, formats.ErrNoID)
	}
	return false
}
