// Package disk holds what the stores need of a file system: files that are
// written once, shared flushes, and names that belong to a live process.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Permissions of what the stores make.
const (
	PrivateDir  fs.FileMode = 0o700
	PrivateFile fs.FileMode = 0o600
	readOnly    fs.FileMode = 0o400
)

// Create makes a new, read-only file, and returns it open for its one writing.
// It must be closed with [Finish] if it is to be kept.
func Create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|noPolling, readOnly)
}

// Finish closes a written file in such a way that a [Syncer] can flush it later.
func Finish(file *os.File) error { return errors.Join(beforeClose(file), file.Close()) }

// WriteFile makes a new, read-only file.
func WriteFile(path string, data []byte) error {
	file, err := Create(path)
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		file.Close()
		return err
	}
	return Finish(file)
}

// Open opens a regular file for reading, in fewer system calls than [os.Open].
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|noPolling, 0) }

// ReadHead returns at most the first n bytes of a file.
func ReadHead(path string, n int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, n))
}

// ReadDir lists a folder in no order. One that is absent is empty.
func ReadDir(path string) ([]fs.DirEntry, error) {
	dir, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}
