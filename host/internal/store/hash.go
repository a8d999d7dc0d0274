package store

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

// SharedFile is an open file whose content other runs may have too.
type SharedFile interface {
	// ContentKey returns a comparable value that no file with other content
	// has, this one after a change included, or false if there is none.
	ContentKey() (key any, ok bool)
}

// File is an entry of a run other than a folder.
type File struct {
	Path string
	Size int64
	// Digest is set by [Hasher.Hash], unless Err is. A link or a special file
	// is [ErrIrregular].
	Digest record.Digest
	Err    error
}

// maxRemembered bounds a hasher, which starts afresh when it is reached.
const maxRemembered = 1 << 16

// Hasher hashes the files of runs, and each [SharedFile] once however many runs
// have it. It is safe for concurrent use, and the zero value is ready.
type Hasher struct {
	mu    sync.Mutex
	known map[any]*remembered
}

type remembered struct {
	sync.Mutex // held while hashing, so that concurrent callers share the work
	digest     record.Digest
}

// Hash gives each file its digest or its error, on all cores. It fails only if
// ctx ends.
func (h *Hasher) Hash(ctx context.Context, run fs.FS, files []File) error {
	// The largest go first, so that the cores finish together.
	queue := make(chan *File, len(files))
	var order []*File
	for i := range files {
		if files[i].Err == nil {
			order = append(order, &files[i])
		}
	}
	slices.SortFunc(order, func(a, b *File) int { return cmp.Compare(b.Size, a.Size) })
	for _, file := range order {
		queue <- file
	}
	close(queue)
	var workers errgroup.Group
	for range min(runtime.GOMAXPROCS(0), len(order)) {
		workers.Go(func() error {
			for file := range queue {
				if file.Digest, file.Err = h.sum(ctx, run, file.Path); ctx.Err() != nil {
					break
				}
			}
			return ctx.Err()
		})
	}
	return workers.Wait()
}

// ListFiles returns all that a run holds, in the order of [fs.WalkDir], and
// opens no file. It fails only if the run is unlistable or [ErrLimit].
func ListFiles(run fs.FS) (files []File, err error) {
	var tally Tally
	err = fs.WalkDir(run, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return tally.addFolder()
		}
		file := File{Path: name, Err: ErrIrregular}
		if entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, file.Err = entry.Info(); file.Err == nil {
				file.Size = info.Size()
			}
		}
		files = append(files, file)
		return tally.Add(name, file.Size)
	})
	return files, err
}

func (h *Hasher) sum(ctx context.Context, run fs.FS, name string) (record.Digest, error) {
	if own, ok := run.(ownFolder); ok {
		if digest, known := own.knownDigest(name); known {
			return digest, nil
		}
	}
	file, err := run.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	memo := h.memo(file)
	memo.Lock()
	defer memo.Unlock()
	if memo.digest == "" {
		memo.digest, err = blob.Sum(cancellable{ctx, file})
	}
	return memo.digest, err
}

func (h *Hasher) memo(file fs.File) *remembered {
	shared, ok := file.(SharedFile)
	if !ok {
		return new(remembered)
	}
	key, ok := shared.ContentKey()
	if !ok {
		return new(remembered)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.known[key] == nil {
		if h.known == nil || len(h.known) == maxRemembered {
			h.known = map[any]*remembered{}
		}
		h.known[key] = new(remembered)
	}
	return h.known[key]
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
