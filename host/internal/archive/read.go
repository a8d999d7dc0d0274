package archive

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// ErrMalformed reports a file that [Write] cannot have made.
var ErrMalformed = errors.New("not an intact export")

func malformed(format string, args ...any) error {
	err := fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
	return hint.Wrap(err, "ask for the file exactly as `spanseal export` wrote it, not repacked")
}

// Archive is an open export. Its layout has been checked, but not the content
// of its runs: that is the job of verification. It is safe for concurrent use.
type Archive struct {
	// IDs are its runs, and Withheld the blobs left out, both in order.
	IDs        []string
	Withheld   []record.Digest
	Signatures []*sign.Envelope
	// Log is nil but in the export of a period. It has not been checked.
	Log log.Excerpt

	file    *os.File
	entries []entry
}

// Open reads an export in place. It refuses one that is [ErrMalformed] or
// [store.ErrLimit], and one of a later format with [errors.ErrUnsupported].
func Open(path string) (*Archive, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, hint.Wrap(fmt.Errorf("%s is %w", path, store.ErrIrregular), "an export is read in place, so save it to a file first")
	}
	a := new(Archive)
	if a.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if err := a.load(info.Size()); err != nil {
		a.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// Unpacked reports whether a folder is what unzipping an export leaves.
func Unpacked(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, indexFile))
	return err == nil
}

// Close ends the reading of the export and of all its runs.
func (a *Archive) Close() error { return a.file.Close() }

func (a *Archive) load(size int64) (err error) {
	if a.entries, err = scan(a.file, size, a.accept); err != nil {
		return err
	}
	if err := a.loadLog(); err != nil {
		return err
	}
	if err := a.loadIndex(); err != nil {
		return err
	}
	if len(a.IDs) == 0 && a.Log == nil {
		return malformed("it holds no run")
	}
	if err := a.loadSignatures(); err != nil {
		return err
	}
	return a.checkStrays()
}

// accept refuses a name that has no place in the layout, and notes the runs.
func (a *Archive) accept(e entry) error {
	if rest, ok := strings.CutPrefix(e.name, runsDir); ok {
		if id, name, _ := strings.Cut(rest, "/"); store.ValidID(id) && store.ValidPath(name) {
			if len(a.IDs) == 0 || a.IDs[len(a.IDs)-1] != id {
				a.IDs = append(a.IDs, id)
			}
			return nil
		}
	}
	if name, ok := strings.CutPrefix(e.name, logDir); ok && log.InExcerpt(name) {
		return nil
	}
	digest := strings.TrimSuffix(strings.TrimPrefix(e.name, signaturesDir), sign.Suffix)
	isSignature := e.name == signaturesDir+digest+sign.Suffix && record.Digest(digest).Valid()
	if e.name != indexFile && !isBlob(e.name) && !isSignature {
		return malformed("%q has no place in it", e.name)
	}
	return nil
}

// find returns the place of the first entry whose name is not less than name.
func (a *Archive) find(name string) (int, bool) {
	return slices.BinarySearchFunc(a.entries, name, func(e entry, name string) int { return strings.Compare(e.name, name) })
}

// only returns a tree of one entry, under the given name.
func (a *Archive) only(entry, name string) fs.FS {
	t := newTree(a)
	if i, ok := a.find(entry); ok {
		t.add(name, i)
	}
	return t
}

func (a *Archive) loadIndex() error {
	text, err := store.ReadFile(a.only(indexFile, indexFile), indexFile, maxIndex)
	if err != nil {
		return damage(err)
	}
	// Counting first keeps a long list of empty strings from taking much memory.
	if bytes.Count(text, []byte(",")) > maxEntries {
		return fmt.Errorf("%s is %w of %d blobs", indexFile, store.ErrLimit, maxEntries)
	}
	var contents index
	if err := json.Unmarshal(text, &contents); err != nil {
		return malformed("%s: %v", indexFile, err)
	}
	if contents.Format != runsFormat && contents.Format != periodFormat {
		err := fmt.Errorf("export format %d: %w", contents.Format, errors.ErrUnsupported)
		return hint.Wrap(err, "a later spanseal may read it")
	}
	if (contents.Format == periodFormat) != (a.Log != nil) {
		return malformed("it has lost its log, or gained one")
	}
	for i, digest := range contents.Withheld {
		if _, present := a.find(record.BlobPath(digest)); present || !digest.Valid() || (i > 0 && digest <= contents.Withheld[i-1]) {
			return malformed("%s wrongly withholds %.64q", indexFile, digest)
		}
	}
	if canonical, err := contents.text(); err != nil || !bytes.Equal(canonical, text) {
		return malformed("%s is not canonical", indexFile)
	}
	a.Withheld = contents.Withheld
	return nil
}

// damage classes a failure to read a part of the export.
func damage(err error) error {
	if _, system := errors.AsType[syscall.Errno](err); system || errors.Is(err, store.ErrLimit) {
		return err
	}
	return malformed("%v", err)
}

func (a *Archive) loadLog() error {
	first, _ := a.find(logDir)
	room := int64(log.MaxExcerpt)
	for _, e := range a.entries[first:] {
		name, inLog := strings.CutPrefix(e.name, logDir)
		if !inLog {
			break
		}
		text, err := store.ReadFile(a.only(e.name, e.name), e.name, room)
		if err != nil {
			return damage(err)
		}
		// No manifest covers these, and a time stamp is read only on request.
		if crc32.ChecksumIEEE(text) != e.crc {
			return malformed("%s is damaged", e.name)
		}
		if a.Log == nil {
			a.Log = log.Excerpt{}
		}
		a.Log[name], room = text, room-int64(len(text))
	}
	return nil
}

func (a *Archive) loadSignatures() error {
	first, _ := a.find(signaturesDir)
	room := int64(maxSignatureBytes)
	for _, e := range a.entries[first:] {
		name := strings.TrimPrefix(e.name, signaturesDir)
		text, err := store.ReadFile(a.only(e.name, name), name, min(room, sign.MaxSize))
		if err != nil {
			return damage(err)
		}
		room -= int64(len(text))
		envelope := sign.Parse(e.name, text)
		if envelope.Err != nil || envelope.FileName() != name {
			return malformed("%s is damaged", e.name)
		}
		a.Signatures = append(a.Signatures, envelope)
	}
	return nil
}

// checkStrays refuses what no manifest lists, since nothing would ever check it.
func (a *Archive) checkStrays() error {
	listed, withheld := make([]bool, len(a.entries)), map[record.Digest]bool{}
	for _, id := range a.IDs {
		files, missing, err := a.tree(id)
		if err != nil {
			return err
		}
		for _, i := range files.files {
			listed[i] = true
		}
		for _, digest := range missing {
			withheld[digest] = true
		}
	}
	for i, e := range a.entries {
		if !listed[i] && e.name != indexFile && !strings.HasPrefix(e.name, signaturesDir) && !strings.HasPrefix(e.name, logDir) {
			return malformed("%s is in no manifest", e.name)
		}
	}
	if len(withheld) != len(a.Withheld) {
		return malformed("%s withholds a blob that is in no manifest", indexFile)
	}
	return nil
}

// Run returns one of the runs. Its files are [io.ReaderAt] and [store.SharedFile].
// The caller must decide whether the blobs that it withholds may be missing.
func (a *Archive) Run(id string) (Run, error) {
	if _, ok := slices.BinarySearch(a.IDs, id); !ok {
		return Run{}, fmt.Errorf("%w: %.80q", store.ErrNoRun, id)
	}
	files, withheld, err := a.tree(id)
	if err != nil {
		return Run{}, err
	}
	return Run{ID: id, FS: files, Withheld: withheld}, nil
}

// tree lays out those files of a run's manifest that the export has.
func (a *Archive) tree(id string) (files *tree, withheld []record.Digest, err error) {
	manifest, _, err := store.ReadManifest(a.only(manifestPath(id), record.ManifestFile))
	if err != nil {
		return nil, nil, damage(fmt.Errorf("%s: %w", id, err))
	}
	files = newTree(a)
	var tally store.Tally
	for _, name := range append(slices.Sorted(maps.Keys(manifest.Files)), record.ManifestFile) {
		if i, ok := a.find(entryName(id, name)); ok {
			if err := tally.Add(name, int64(a.entries[i].size)); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", id, err)
			}
			files.add(name, i)
		} else if digest := manifest.Files[name]; name == record.BlobPath(digest) {
			if _, ok := slices.BinarySearch(a.Withheld, digest); ok {
				withheld = append(withheld, digest)
			}
		}
	}
	for name := range files.dirs {
		if _, ok := files.files[name]; ok {
			return nil, nil, malformed("%s has both a file and a folder named %s", id, name)
		}
	}
	return files, withheld, nil
}
