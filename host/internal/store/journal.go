package store

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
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

// Recover hands the entries of each journal whose process has gone to seal,
// which no other process does at the same time, and discards the journal if that
// succeeds. One failure does not stop the rest. A torn last entry was never
// relied on, and is dropped.
func (s *Store) Recover(seal func(entries [][]byte) error) error {
	paths, err := disk.Leased(s.path(journalsDir))
	errs := []error{err}
	for _, path := range paths {
		errs = append(errs, failed("recovering "+path, s.recoverOne(path, seal)))
	}
	return errors.Join(errs...)
}

func (s *Store) recoverOne(path string, seal func([][]byte) error) error {
	lease, err := disk.TakeLease(path)
	if lease == nil {
		return err
	}
	journal := &Journal{store: s, lease: lease}
	defer journal.Close()
	var entries [][]byte
	gap, err := scanJournal(path, func(line journalLine) { entries = append(entries, line.Entry) })
	if err != nil {
		return err
	}
	// No crash leaves a gap, and what follows it is the only record of real effects.
	if gap > 0 {
		return hint.Wrap(fmt.Errorf("line %d is damaged, but later ones are whole", gap),
			"keep a copy of the journal, then delete that line and the rest to recover the run up to there")
	}
	if len(entries) > 0 {
		if err := seal(entries); err != nil {
			return err
		}
	}
	return journal.Discard()
}

// scanJournal visits the whole entries of a journal, which may have just gone.
// gap is the number of the first damaged line, if a whole one follows it.
func scanJournal(path string, visit func(journalLine)) (gap int, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines, damaged := bufio.NewReader(file), 0
	for number := 1; ; number++ {
		text, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return gap, nil
		}
		if err != nil {
			return 0, fmt.Errorf("reading a journal: %w", err)
		}
		var line journalLine
		if json.Unmarshal(text, &line) != nil || line.Entry == nil || line.CRC != line.checksum() {
			damaged = cmp.Or(damaged, number)
			continue
		}
		gap = damaged
		visit(line)
	}
}
