package log

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
)

// The files of a log's folder.
const (
	EntriesFile    = "entries.jsonl"
	treeFile       = "tree"
	lockFile       = "append.lock"
	checkpointsDir = "checkpoints"
)

// Log is the log in a folder. Any number of goroutines and processes may share it.
type Log struct {
	dir    string
	syncer *disk.Syncer
	// mu queues this process's writers, which would each take a thread to wait for the file lock.
	mu sync.Mutex
}

// Open returns the log in dir, which must exist before anything is written.
func Open(dir string, syncer *disk.Syncer) *Log { return &Log{dir: dir, syncer: syncer} }

func (l *Log) path(parts ...string) string { return filepath.Join(l.dir, filepath.Join(parts...)) }

func (l *Log) exclusively(work func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return disk.Exclusively(l.path(lockFile), work)
}

// View returns the log as it stands. The caller closes it.
func (l *Log) View() (View, error) {
	file, err := disk.Open(l.path(EntriesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return ViewOf(nil), nil
	}
	if err != nil {
		return View{}, err
	}
	view, err := viewOfFile(file)
	view.index = l.path(indexFile)
	return view, err
}

func viewOfFile(file *os.File) (View, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return View{}, errors.Join(err, file.Close())
	}
	return View{SectionReader: io.NewSectionReader(file, 0, size), close: file.Close}, nil
}

// Append adds entries, and returns them once they would survive a power cut. The
// lock is not held for the flush, so appends at the same time share one.
func (l *Log) Append(entries ...Entry) ([]Entry, error) {
	entries = slices.Clone(entries)
	if err := l.exclusively(func() error { return l.write(entries) }); err != nil {
		return nil, err
	}
	if err := l.syncer.Sync(l.path(EntriesFile)); err != nil {
		return nil, err
	}
	for _, entry := range slices.Backward(entries) {
		if size := entry.Index + 1; size%blockSize == 0 {
			// These only save time. A checkpoint completes the tree, and reports any failure.
			_ = l.exclusively(func() error {
				return errors.Join(l.growTree(size/blockSize, entries[0].Index/blockSize), l.growIndex())
			})
			break
		}
	}
	return entries, nil
}

// write completes the entries and adds them to the file. The caller holds the lock.
func (l *Log) write(entries []Entry) (err error) {
	file, err := os.OpenFile(l.path(EntriesFile), os.O_RDWR|os.O_CREATE, disk.PrivateFile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, disk.Finish(file)) }()
	last, end, err := mendEnd(file)
	if errors.Is(err, ErrDamaged) {
		return hint.Wrap(err, "that is the last line of %s: restore the file from a backup, or keep a copy and delete the line", file.Name())
	}
	if err != nil {
		return err
	}
	text, err := extend(last, entries)
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(text, end); err != nil {
		return errors.Join(err, file.Truncate(end))
	}
	return nil
}

// mendEnd cuts off a line that a crash left unfinished. It returns the last entry
// and the size of the file.
func mendEnd(file *os.File) (last Entry, end int64, err error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return last, 0, err
	}
	view := View{SectionReader: io.NewSectionReader(file, 0, size)}
	if last, end, err = view.last(); err != nil || end == size {
		return last, end, err
	}
	// An entry that lacks only its line break may have lost it to an editor.
	if rest, err := view.leafAt(end); err == nil && end+int64(len(rest.text)) == size {
		_, err = file.WriteAt([]byte("\n"), size)
		return rest.Entry, size + 1, err
	}
	return last, end, file.Truncate(end)
}

// extend numbers, dates and salts entries to follow last, and returns their lines.
func extend(last Entry, entries []Entry) (text []byte, err error) {
	now := time.Now()
	for i := range entries {
		entry := &entries[i]
		if !entry.Imported || entry.Time.After(now) {
			entry.Time = now
		}
		// A clock that is set back must not put the log out of order, or go unseen.
		if last.Time.Sub(entry.Time) > clockSlack {
			entry.Clock = entry.Time.UTC()
		}
		if entry.Time.Before(last.Time) {
			entry.Time = last.Time
		}
		entry.Index, entry.Time, entry.Salt = last.Index+1, entry.Time.UTC(), rand.Text()
		line, err := entry.line()
		if err != nil {
			return nil, err
		}
		text, last = append(append(text, line...), '\n'), *entry
	}
	return text, nil
}
