// Package diskcache keeps folders of derived files between processes. An entry
// appears whole or not at all, and one that has changed since is not found.
// The checksums catch accidents; against tampering, the folder is private.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// listing is the file in an entry that names the others with their checksums.
	listing = "checksums"
	// maxIdle is how long an entry stays unused before a new one displaces it.
	maxIdle = 30 * 24 * time.Hour
	day     = 24 * time.Hour
	// Beyond either of these, those that were used longest ago go.
	maxBytes, maxEntries = 2 << 30, 1000
	// draftPrefix starts the name of an entry that is being written.
	draftPrefix = "spanseal-draft-"
)

// Cache is the folder that holds the entries. Their keys are SHA-256s in hex.
type Cache string

// Find returns the folder of an intact entry. It has read take files from there
// while it checks them, so what read took counts only if ok is true.
func (c Cache) Find(key string, read func(fs.FS) error) (dir string, ok bool) {
	dir = filepath.Join(string(c), key)
	// Both must see one folder, though another process puts a new one in its place.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", false
	}
	defer root.Close()
	want, err := root.ReadFile(listing)
	if err != nil {
		return "", false
	}
	failed := make(chan error)
	go func() { failed <- read(root.FS()) }()
	if got, err := list(root.FS()); errors.Join(err, <-failed) != nil || !bytes.Equal(got, want) {
		return "", false
	}
	if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > time.Hour {
		_ = os.Chtimes(dir, time.Time{}, time.Now()) // a read-only cache is never pruned either
	}
	return dir, true
}

// Add has fill write an entry into an empty folder, and then publishes that in
// place of any other. It returns fill's error, or one if fill could not run.
// Failing to publish is no error: the entry is just not found later.
func (c Cache) Add(key string, fill func(dir string) error) error {
	if err := os.MkdirAll(string(c), 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(string(c), draftPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return err
	}
	if sums, err := list(os.DirFS(draft)); err == nil && os.WriteFile(filepath.Join(draft, listing), sums, 0o600) == nil {
		dir := filepath.Join(string(c), key)
		_ = os.RemoveAll(dir)
		_ = os.Rename(draft, dir)
	}
	c.prune(key, maxBytes)
	return nil
}

// prune removes the entries that are idle or find no room beside the newest, and
// the drafts of interrupted processes. The folder may hold other things, which it
// leaves alone.
func (c Cache) prune(newest string, room int64) {
	found, _ := os.ReadDir(string(c))
	var folders []fs.FileInfo
	for _, folder := range found {
		if info, err := folder.Info(); err == nil && info.Name() != newest {
			folders = append(folders, info)
		}
	}
	slices.SortFunc(folders, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })

	total, _ := c.sizeOf(newest)
	count := 1
	for _, folder := range folders {
		idle := time.Since(folder.ModTime())
		unwanted := strings.HasPrefix(folder.Name(), draftPrefix) && idle > day
		if size, isEntry := c.sizeOf(folder.Name()); isEntry {
			total, count = total+size, count+1
			unwanted = idle > maxIdle || total > room || count > maxEntries
		}
		if unwanted {
			_ = os.RemoveAll(filepath.Join(string(c), folder.Name()))
		}
	}
}

// sizeOf returns the bytes that an entry lists.
func (c Cache) sizeOf(name string) (total int64, isEntry bool) {
	if key, err := hex.DecodeString(name); err != nil || len(key) != sha256.Size {
		return 0, false
	}
	lines, err := os.ReadFile(filepath.Join(string(c), name, listing))
	for line := range strings.Lines(string(lines)) {
		var sum, size int64
		_, _ = fmt.Sscanf(line, "%x %d", &sum, &size) // a damaged line counts as nothing
		total += size
	}
	return total, err == nil
}

// list returns a line for each file, with its size and checksum.
func list(files fs.FS) ([]byte, error) {
	var lines []byte
	buffer := make([]byte, 128<<10)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name == listing {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
		size, err := io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer) // hides WriteTo, which ignores buffer
		lines = fmt.Appendf(lines, "%08x %d %s\n", sum.Sum32(), size, name)
		return err
	})
	return lines, err
}
