package log

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"

	"github.com/spanseal/spanseal/host/internal/disk"
)

// The index file has a [summary] of each whole block of entries, so that finding a
// run reads four bytes of most entries instead of their lines. Like the tree file
// it can be deleted at any time, and no audit relies on it.
const indexFile = "index"

// summary is, in order: a checksum of each entry's run id; the offset at which the
// block ends; a checksum of its last line, which ties it to one history; and a
// checksum of all that.
type summary [summaryEnd + 8 + 4 + 4]byte

const summaryEnd = 4 * blockSize

func (s *summary) end() int64 { return int64(binary.LittleEndian.Uint64(s[summaryEnd:])) }

func (s *summary) whole() bool {
	return binary.LittleEndian.Uint32(s[len(s)-4:]) == crc32.ChecksumIEEE(s[:len(s)-4])
}

func (s *summary) mayHave(run uint32) bool {
	for at := 0; at < summaryEnd; at += 4 {
		if binary.LittleEndian.Uint32(s[at:]) == run {
			return true
		}
	}
	return false
}

// fits reports whether a summary is of this log, which a backup may have replaced.
func (v View) fits(s *summary) bool {
	if !s.whole() || s.end() <= 0 || s.end() > v.Size() {
		return false
	}
	start, err := v.lineStart(s.end() - 1)
	if err != nil {
		return false
	}
	last, err := v.leafAt(start)
	return err == nil && start+int64(len(last.text))+1 == s.end() && crc32.ChecksumIEEE(last.text) == binary.LittleEndian.Uint32(s[summaryEnd+8:])
}

// stretch is the lines between two offsets.
type stretch struct{ start, end int64 }

// stretchesOf returns where the entries of a run may be, in order.
func (v View) stretchesOf(runID string) (stretches []stretch) {
	whole := []stretch{{0, v.Size()}}
	if runID == "" || v.index == "" {
		return whole
	}
	file, err := os.Open(v.index)
	if err != nil {
		return whole
	}
	defer file.Close()
	var last, next summary
	for reader, run := bufio.NewReaderSize(file, MaxLine), crc32.ChecksumIEEE([]byte(runID)); ; last = next {
		if _, err := io.ReadFull(reader, next[:]); err != nil || !next.whole() || next.end() <= last.end() || next.end() > v.Size() {
			break
		}
		if next.mayHave(run) {
			stretches = append(stretches, stretch{last.end(), next.end()})
		}
	}
	if !v.fits(&last) {
		return whole
	}
	return append(stretches, stretch{last.end(), v.Size()})
}

// growIndex summarises the blocks that the index lacks. The caller holds the lock.
func (l *Log) growIndex() (err error) {
	view, err := l.View()
	if err != nil {
		return err
	}
	defer view.Close()
	file, err := os.OpenFile(l.path(indexFile), os.O_RDWR|os.O_CREATE, disk.PrivateFile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	var s summary
	size -= size % int64(len(s))
	if _, err := file.ReadAt(s[:], size-int64(len(s))); err != nil || !view.fits(&s) {
		size, s = 0, summary{}
	}
	var added []byte
	offset := s.end()
	for leaf, err := range view.leaves(offset, nil) {
		if err != nil {
			return err
		}
		offset += int64(len(leaf.text)) + 1
		binary.LittleEndian.PutUint32(s[4*(leaf.Index%blockSize):], crc32.ChecksumIEEE([]byte(leaf.RunID)))
		if leaf.Index%blockSize == blockSize-1 {
			binary.LittleEndian.PutUint64(s[summaryEnd:], uint64(offset))
			binary.LittleEndian.PutUint32(s[summaryEnd+8:], crc32.ChecksumIEEE(leaf.text))
			binary.LittleEndian.PutUint32(s[len(s)-4:], crc32.ChecksumIEEE(s[:len(s)-4]))
			added = append(added, s[:]...)
		}
	}
	if err := file.Truncate(size); err != nil {
		return err
	}
	if _, err := file.WriteAt(added, size); err != nil {
		return err
	}
	return file.Sync()
}
