package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/record"
)

// The limits of one run, which hold when it is sealed and when it is read.
const (
	MaxFiles    = 100_000
	MaxFileSize = 2 << 30
	maxRunSize  = 64 << 30

	maxPathLength = 200
	maxDepth      = 4
	maxFolders    = 64
	maxManifest   = MaxFiles * (maxPathLength + 72)
)

// ErrLimit reports a run or an export beyond the stated limits.
var ErrLimit = errors.New("over the limit")

// ValidPath reports whether name may be a file of a run. Such a name means
// the same on every system and is safe to print.
func ValidPath(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyz0123456789_-./"
	return len(name) <= maxPathLength && name != "." && fs.ValidPath(name) &&
		strings.Count(name, "/") < maxDepth && strings.Trim(name, allowed) == ""
}

// Tally holds the files of one run to the limits. The zero value is ready.
type Tally struct {
	files, folders int
	bytes          int64
}

// Add counts a file.
func (t *Tally) Add(name string, size int64) error {
	t.files++
	t.bytes += size
	switch {
	case size > MaxFileSize:
		return fmt.Errorf("%.200q is %w of %d GiB for a file", name, ErrLimit, MaxFileSize>>30)
	case t.bytes > maxRunSize:
		return fmt.Errorf("the run is %w of %d GiB", ErrLimit, maxRunSize>>30)
	case t.files > MaxFiles:
		return fmt.Errorf("the run is %w of %d files", ErrLimit, MaxFiles)
	}
	return nil
}

func (t *Tally) addFolder() error {
	t.folders++
	if t.folders > maxFolders {
		return fmt.Errorf("the run is %w of %d folders", ErrLimit, maxFolders)
	}
	return nil
}

// ReadFile returns a file of an untrusted run, unless it has more than limit
// bytes. [fs.ReadFile] would allocate whatever size the file claims.
func ReadFile(run fs.FS, name string, limit int64) ([]byte, error) {
	file, err := run.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrIrregular}
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s is %w of %d bytes", name, ErrLimit, limit)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, nil
}

// ReadManifest returns a run's manifest, whose paths and digests are well
// formed, and its exact text. Whether the format is known is left to the caller.
func ReadManifest(run fs.FS) (manifest record.Manifest, text []byte, err error) {
	if text, err = ReadFile(run, record.ManifestFile, maxManifest); err != nil {
		return record.Manifest{}, nil, err
	}
	if bytes.Count(text, []byte(",")) > MaxFiles {
		return record.Manifest{}, nil, fmt.Errorf("%s is %w of %d files", record.ManifestFile, ErrLimit, MaxFiles)
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return record.Manifest{}, nil, fmt.Errorf("%s: %w", record.ManifestFile, err)
	}
	if len(manifest.Files) == 0 {
		return record.Manifest{}, nil, fmt.Errorf("%s lists no files", record.ManifestFile)
	}
	for name, digest := range manifest.Files {
		if !ValidPath(name) || name == record.ManifestFile || !digest.Valid() {
			return record.Manifest{}, nil, fmt.Errorf("%s: the entry %.200q is malformed", record.ManifestFile, name)
		}
	}
	return manifest, text, nil
}
