package disk

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	// blockSize is the least that a file takes on disk.
	blockSize = 4 << 10
	// trimsPerBound is about how often a folder is listed while its whole size is written.
	trimsPerBound = 16
	// useResolution spares most reads the write that notes them.
	useResolution = 24 * time.Hour
)

// Bounded is a folder of the cache that keeps to about Max bytes, by deleting the
// files that were used longest ago. Any of them may go at any time, so processes
// share it without a lock, and a failure costs only time.
type Bounded struct {
	Dir string
	Max int64
}

// Read returns a file's content, or nil if it cannot be read.
func (b Bounded) Read(name string) []byte {
	b.Use(name)
	data, err := os.ReadFile(filepath.Join(b.Dir, name))
	if err != nil {
		return nil
	}
	return data
}

// Write may fail, or be torn by another process.
func (b Bounded) Write(name string, data []byte) {
	b.MakeRoom(len(data))
	if os.MkdirAll(b.Dir, PrivateDir) == nil {
		_ = os.WriteFile(filepath.Join(b.Dir, name), data, PrivateFile)
	}
}

// Use puts a file among the last to go.
func (b Bounded) Use(name string) {
	path := filepath.Join(b.Dir, name)
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > useResolution {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// MakeRoom precedes the writing of a file. Listing the folder each time would be
// slow, and no process knows what the others wrote. So it is done by lot, with
// odds in proportion to the size.
func (b Bounded) MakeRoom(size int) {
	slack := b.Max / trimsPerBound
	if needed := onDisk(int64(size)); rand.Int64N(slack+1) <= needed { //nolint:gosec // it guards no secret
		b.trimTo(b.Max - max(slack, needed))
	}
}

func (b Bounded) trimTo(room int64) {
	entries, _ := os.ReadDir(b.Dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(x, y fs.FileInfo) int { return y.ModTime().Compare(x.ModTime()) })
	for _, file := range files {
		if room -= onDisk(file.Size()); room < 0 {
			_ = os.Remove(filepath.Join(b.Dir, file.Name()))
		}
	}
}

func onDisk(size int64) int64 { return (size/blockSize + 1) * blockSize }
