package store

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Journal keeps what a run under way cannot work out again, so that it can be
// recovered if its process dies. It is safe for concurrent use.
type Journal struct {
	store *Store

	mu    sync.Mutex
	lease *disk.Lease // nil until the first entry
	file  *os.File
	size  int64 // of the whole entries
	err   error // why no more can be appended
}

// journalLine is an entry on disk.
type journalLine struct {
	Blobs []record.Digest `json:"blobs,omitempty"`
	Entry []byte          `json:"entry"`
	CRC   uint32          `json:"crc32"`
}

func (l journalLine) checksum() uint32 {
	sum := crc32.ChecksumIEEE(l.Entry)
	for _, digest := range l.Blobs {
		sum = crc32.Update(sum, crc32.IEEETable, []byte(digest))
	}
	return sum
}

// Begin returns a journal, which touches the disk only once it has an entry.
// It ends with Discard or Close.
func (s *Store) Begin() *Journal { return &Journal{store: s} }

// Append returns once entry, and the blobs in [Store.Blobs] that it needs,
// would survive a power cut. No pruning frees them while the journal exists.
func (j *Journal) Append(entry []byte, blobs ...record.Digest) error {
	return failed("writing the run's journal", j.append(journalLine{Blobs: blobs, Entry: entry}))
}

func (j *Journal) append(line journalLine) error {
	if err := j.store.blobs.Sync(line.Blobs); err != nil {
		return err
	}
	line.CRC = line.checksum()
	text, err := json.Marshal(line)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err != nil {
		return j.err
	}
	if j.lease == nil {
		if j.err = j.create(); j.err != nil {
			return j.err
		}
	}
	// After a failed write, the next entry goes over what it left.
	n, err := j.file.WriteAt(append(text, '\n'), j.size)
	if err != nil {
		return err
	}
	j.size += int64(n)
	// After a failed flush nobody knows what the disk holds.
	j.err = j.file.Sync()
	return j.err
}

func (j *Journal) create() (err error) {
	if err := j.store.Create(); err != nil {
		return err
	}
	if j.lease, err = disk.NewLease(j.store.path(journalsDir)); err != nil {
		return err
	}
	if j.file, err = os.OpenFile(j.lease.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, disk.PrivateFile); err != nil {
		return err
	}
	return j.store.syncer.Sync(j.store.path(journalsDir))
}

// Discard deletes the journal, once its run is sealed.
func (j *Journal) Discard() error {
	return j.end(func(lease *disk.Lease) error {
		return errors.Join(lease.Remove(), j.store.syncer.Sync(j.store.path(journalsDir)))
	})
}

// Close leaves the journal to be recovered. After Discard it does nothing.
func (j *Journal) Close() error { return j.end((*disk.Lease).Release) }

func (j *Journal) end(finish func(*disk.Lease) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	lease := j.lease
	if j.file != nil {
		j.file.Close() // every entry has been flushed
	}
	if j.lease, j.file, j.err = nil, nil, fs.ErrClosed; lease == nil {
		return nil
	}
	return finish(lease)
}

// Abandoned is a journal whose process has gone.
type Abandoned struct {
	Path    string
	Entries [][]byte
	// Blobs are those that the entries need.
	Blobs []record.Digest
	// Torn says that an unfinished or damaged entry, and all after it, was dropped.
	Torn bool
}

// Recover hands each abandoned journal to seal, which no other process does at
// the same time, and discards it if seal says that it is done with. One
// failure does not stop the rest. A journal without a whole entry is dropped.
func (s *Store) Recover(seal func(Abandoned) (done bool, err error)) error {
	paths, err := disk.Leased(s.path(journalsDir))
	errs := []error{err}
	for _, path := range paths {
		errs = append(errs, failed("recovering "+path, s.recoverOne(path, seal)))
	}
	return errors.Join(errs...)
}

func (s *Store) recoverOne(path string, seal func(Abandoned) (bool, error)) error {
	lease, err := disk.TakeLease(path)
	if lease == nil {
		return err
	}
	journal := &Journal{store: s, lease: lease}
	defer journal.Close()
	found := Abandoned{Path: path}
	found.Torn, err = scanJournal(path, func(line journalLine) {
		found.Entries, found.Blobs = append(found.Entries, line.Entry), append(found.Blobs, line.Blobs...)
	})
	if err != nil {
		return err
	}
	if len(found.Entries) > 0 {
		slices.Sort(found.Blobs)
		found.Blobs = slices.Compact(found.Blobs)
		if done, err := seal(found); err != nil || !done {
			return err
		}
	}
	return journal.Discard()
}

// scanJournal visits the whole entries of a journal, which may have just gone.
func scanJournal(path string, visit func(journalLine)) (torn bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); ; {
		text, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return len(text) > 0, nil
		}
		if err != nil {
			return false, fmt.Errorf("reading a journal: %w", err)
		}
		var line journalLine
		if json.Unmarshal(text, &line) != nil || line.Entry == nil || line.CRC != line.checksum() {
			return true, nil
		}
		visit(line)
	}
}
