package store

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// The index keeps, for each run, a line with its id, a space, and whatever makes
// searching it quick. It may be deleted at any time. It lies beside the runs and
// not in a user's cache, so that whoever removes a run can erase its line.
const (
	indexFile = indexDir + "/runs"
	indexLock = indexDir + "/lock"
)

// ReadIndex visits the lines from an offset on, and returns where to go on from.
// Whatever it cannot read is left out.
func (s *Store) ReadIndex(offset int64, visit func(id string, text []byte)) int64 {
	file, err := disk.Open(s.path(indexFile))
	if err != nil {
		return 0
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < offset {
		offset = 0
	}
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, size-offset), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return offset
		}
		offset += int64(len(line))
		if id, text, _ := bytes.Cut(line, []byte(" ")); ValidID(string(id)) {
			visit(string(id), bytes.TrimSpace(text))
		}
	}
}

// AddToIndex adds a line of text for each run, by id, unless the run has gone.
func (s *Store) AddToIndex(texts map[string][]byte) error {
	if len(texts) == 0 {
		return nil
	}
	return disk.Exclusively(s.path(indexLock), func() error {
		// A line break comes first, so that a torn write spoils no later one.
		lines := []byte("\n")
		for id, text := range texts {
			// A removal sweeps the index afterwards, and under this lock.
			if exists(s.RunDir(id)) {
				lines = appendIndexLine(lines, id, text)
			}
		}
		file, err := os.OpenFile(s.path(indexFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, disk.PrivateFile)
		if err != nil {
			return err
		}
		_, err = file.Write(lines)
		return errors.Join(err, file.Close())
	})
}

func appendIndexLine(lines []byte, id string, text []byte) []byte {
	return append(append(append(lines, id+" "...), text...), '\n')
}

// sweepIndex leaves in the index one whole line for each run that is still here.
// It deletes before it writes, so it needs no room, and a crash costs only time.
func (s *Store) sweepIndex() error {
	if !exists(s.path(indexLock)) && !exists(s.path(indexFile)) {
		return nil
	}
	return disk.Exclusively(s.path(indexLock), func() error {
		ids, err := s.IDs()
		if err != nil {
			return err
		}
		var lines []byte
		s.ReadIndex(0, func(id string, text []byte) {
			if ids[id] {
				lines, ids[id] = appendIndexLine(lines, id, text), false
			}
		})
		if err := os.Remove(s.path(indexFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := s.syncer.Sync(s.path(indexDir)); err != nil {
			return err
		}
		_ = os.WriteFile(s.path(indexFile), lines, disk.PrivateFile) // a search makes it again
		return nil
	})
}
