package plugin

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spanseal/spanseal/host/internal/corpus/folder"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Limits of a snapshot.
const (
	maxSnapshot  = 256 << 20
	maxFiles     = 20_000
	maxPathBytes = 512
	maxPathDepth = 32
)

var errSnapshotSize = hint.Wrap(fmt.Errorf("it has more than %d files or %d MiB", maxFiles, maxSnapshot>>20),
	"grant a folder that holds only what the plugin reads")

// Snapshot packs the [FilesIn] a folder into a zip archive that depends on names
// and contents alone.
func Snapshot(dir string, skip ...string) ([]byte, error) {
	archive, err := snapshot(dir, skip)
	if err != nil {
		return nil, fmt.Errorf("folder %s: %w", dir, err)
	}
	return archive, nil
}

func snapshot(dir string, skip []string) ([]byte, error) {
	if info, err := os.Stat(dir); err != nil {
		return nil, errors.Unwrap(err)
	} else if !info.IsDir() {
		return nil, hint.Wrap(errors.New("it is a file"), "put it in a folder of its own, and grant that")
	}
	files, err := FilesIn(dir, skip...)
	if err != nil {
		return nil, err
	}
	var size int64
	for _, file := range files {
		size += file.Size
	}
	if len(files) > maxFiles || size > maxSnapshot {
		return nil, errSnapshotSize
	}
	archive := bytes.NewBuffer(make([]byte, 0, size))
	writer := zip.NewWriter(archive)
	for _, file := range files {
		if err := addFile(writer, file); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if archive.Len() > maxSnapshot {
		return nil, errSnapshotSize
	}
	return archive.Bytes(), nil
}

// FilesIn lists what a plugin is shown of a folder. It leaves out what a corpus
// does: hidden files, links that lead outside, and the folders in skip.
func FilesIn(dir string, skip ...string) ([]folder.File, error) {
	listing, err := folder.List(dir, nil, nil, skip)
	if err != nil {
		return nil, err
	}
	for _, unread := range listing.Unread {
		if unread.Code == record.UnreadUnreadable || unread.Code == record.UnreadName {
			return nil, hint.Wrap(fmt.Errorf("%q cannot be read", unread.Path), "make it readable and its name UTF-8, or move it out")
		}
	}
	return listing.Files, nil
}

// addFile stores a file as it is. A compressor's output may change between
// versions of Go, and the digest with it.
func addFile(writer *zip.Writer, file folder.File) error {
	if err := checkPath(file.Name); err != nil {
		return err
	}
	data, err := os.ReadFile(file.Path)
	if err != nil {
		return err
	}
	const utf8Names, firstDay, zipVersion = 0x800, 1<<5 | 1, 20
	size := uint64(len(data))
	content, err := writer.CreateRaw(&zip.FileHeader{
		Name: file.Name, Method: zip.Store, Flags: utf8Names, ReaderVersion: zipVersion,
		CRC32: crc32.ChecksumIEEE(data), CompressedSize64: size, UncompressedSize64: size,
		ModifiedDate: firstDay, //nolint:staticcheck // CreateRaw ignores Modified
	})
	if err == nil {
		_, err = content.Write(data)
	}
	return err
}

func checkPath(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`) || len(name) > maxPathBytes || strings.Count(name, "/") >= maxPathDepth {
		return hint.Wrap(fmt.Errorf("the path %.80q cannot be in a snapshot", name),
			"use a relative UTF-8 path with no backslash, of at most %d bytes and %d levels", maxPathBytes, maxPathDepth)
	}
	return nil
}

// snapshotFS adds seeking and ranged reads to an archive's files.
type snapshotFS struct {
	archive  *zip.Reader
	contents map[string][]byte
}

// openSnapshot accepts only the plain kind of archive that Snapshot writes.
func openSnapshot(data []byte) (fs.FS, error) {
	// An entry costs far more memory than its bytes, and the count that an
	// archive states does not bound them, so the reading is what is bounded.
	const entryBytes, searchBytes = 46 + maxPathBytes, 128 << 10
	source := &meteredReader{bytes.NewReader(data), maxFiles*entryBytes + searchBytes}
	archive, err := zip.NewReader(source, int64(len(data)))
	if err != nil {
		return nil, err
	}
	if len(archive.File) > maxFiles {
		return nil, errSnapshotSize
	}
	source.room = -1
	contents := make(map[string][]byte, len(archive.File))
	for _, file := range archive.File {
		if err := checkPath(file.Name); err != nil {
			return nil, err
		}
		start, err := file.DataOffset()
		_, repeated := contents[file.Name]
		if err != nil || repeated || file.Method != zip.Store || !file.Mode().IsRegular() ||
			start < 0 || start > int64(len(data)) || file.UncompressedSize64 > uint64(int64(len(data))-start) {
			return nil, fmt.Errorf("%q is not one plain, uncompressed file", file.Name)
		}
		contents[file.Name] = data[start:][:file.UncompressedSize64]
	}
	return snapshotFS{archive, contents}, nil
}

// meteredReader reads at most room bytes, unless that is negative.
type meteredReader struct {
	source io.ReaderAt
	room   int
}

func (r *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.room >= 0 {
		if len(p) > r.room {
			return 0, errSnapshotSize
		}
		r.room -= len(p)
	}
	return r.source.ReadAt(p, offset)
}

func (s snapshotFS) Open(name string) (fs.File, error) {
	file, err := s.archive.Open(name)
	if content, ok := s.contents[name]; ok && err == nil {
		return snapshotFile{bytes.NewReader(content), file}, nil
	}
	return file, err
}

type snapshotFile struct {
	*bytes.Reader
	entry fs.File
}

func (f snapshotFile) Stat() (fs.FileInfo, error) { return f.entry.Stat() }
func (f snapshotFile) Close() error               { return f.entry.Close() }
