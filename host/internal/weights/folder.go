package weights

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// Folder keeps packed models. The empty one has none, and takes none.
type Folder string

// The parts of a folder.
const (
	packedDir    = "packed"    // read-only files, by their digests
	pulledDir    = "pulled"    // a [Packed] for each model, by its key
	downloadsDir = "downloads" // publishers' files, until they are packed
	lockFile     = "pull.lock"
)

// Models are public, and one folder may serve all the users of a machine.
const (
	dirMode    fs.FileMode = 0o755
	fileMode   fs.FileMode = 0o644
	packedMode fs.FileMode = 0o444
)

// FindFolder returns dir, or else $SPANSEAL_MODELS, or else spanseal/models in
// the user's data folder. It is empty if there is no such folder either.
func FindFolder(dir string) (Folder, error) {
	dir = cmp.Or(dir, os.Getenv("SPANSEAL_MODELS"))
	if data := disk.UserData(); dir == "" && data != "" {
		dir = filepath.Join(data, "models")
	}
	if dir == "" {
		return "", nil
	}
	dir, err := filepath.Abs(dir)
	return Folder(dir), err
}

// Packed is what pulling a model has left.
type Packed struct {
	Digest record.Digest `json:"sha256"`
	Size   int64         `json:"size"`
	// Packer is the module that packed it.
	Packer record.Digest `json:"packer"`
	// Source is the state that the model's own folder was in, if it has one.
	Source string `json:"source,omitzero"`
	// Set is the [Set.ID] of the set that it was pulled for. That set may have
	// another model, or another revision, by now.
	Set string `json:"set,omitzero"`
}

func (m Model) key() string {
	return string(record.Sum(fmt.Appendf(nil, "%q %q %q %q", m.Role, m.Name, m.Revision, m.Dir)))
}

// sourceState changes when a model's own folder does. It is empty if the model
// has none, or that has gone.
func (m Model) sourceState() (state string) {
	if m.Dir == "" {
		return ""
	}
	for _, part := range Parts {
		if info, err := os.Stat(filepath.Join(m.Dir, part)); err == nil {
			state += fmt.Sprintf("%d@%d ", info.Size(), info.ModTime().UnixNano())
		}
	}
	return state
}

func (f Folder) path(parts ...string) string {
	return filepath.Join(string(f), filepath.Join(parts...))
}

// Path returns where the packed file with a digest is, or would be.
func (f Folder) Path(digest record.Digest) string { return f.path(packedDir, string(digest)) }

// Find returns a model, if it has been pulled as it is now. It does not look at
// the packed file: whoever uses that checks it.
func (f Folder) Find(m Model) (Packed, bool) {
	packed, ok := f.entry(m.key())
	if state := m.sourceState(); !ok || state != "" && state != packed.Source {
		return Packed{}, false
	}
	return packed, true
}

func (f Folder) entry(key string) (packed Packed, ok bool) {
	if f == "" {
		return packed, false
	}
	text, err := os.ReadFile(f.path(pulledDir, key))
	return packed, err == nil && json.Unmarshal(text, &packed) == nil && packed.Digest.Valid()
}

// Has reports whether a whole set has been pulled.
func (f Folder) Has(set Set) bool {
	return !slices.ContainsFunc(set.Models, func(m Model) bool {
		_, pulled := f.Find(m)
		return !pulled
	})
}

// HasAny reports whether any model has been pulled for a set, as it is now or as it
// once was.
func (f Folder) HasAny(set Set) bool {
	entries, _ := f.entries() // a folder that cannot be read has no models
	for _, packed := range entries {
		if packed.Set == set.ID() {
			return true
		}
	}
	return f.Has(set)
}

// entries returns what has been pulled, by its keys.
func (f Folder) entries() (map[string]Packed, error) {
	if f == "" {
		return nil, nil
	}
	keys, err := blob.List(f.path(pulledDir))
	entries := map[string]Packed{}
	for _, key := range keys {
		entries[string(key)], _ = f.entry(string(key))
	}
	return entries, err
}

// Intact reads a packed file, and reports whether it has its digest.
func (f Folder) Intact(packed Packed) bool {
	digest, err := sumFile(f.Path(packed.Digest))
	return err == nil && digest == packed.Digest
}

func sumFile(path string) (record.Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return blob.Sum(file)
}

// keep writes the entry last, so that a model is pulled wholly or not at all.
func (f Folder) keep(m Model, packed Packed, data []byte) error {
	entry, err := json.Marshal(packed)
	if err != nil {
		return err
	}
	if err := f.write(f.Path(packed.Digest), data, packedMode); err != nil {
		return err
	}
	return f.write(f.path(pulledDir, m.key()), entry, fileMode)
}

// write replaces a file with a new one. Runs may share the old one by hard links.
func (f Folder) write(path string, data []byte, mode fs.FileMode) error {
	temp, err := os.CreateTemp(f.path(downloadsDir), filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close(), os.Chmod(temp.Name(), mode)); err != nil {
		return err
	}
	return disk.Replace(temp.Name(), path)
}

// Remove forgets a set's models, with those that it once had. It then deletes every
// packed file that no pulled model has, and all unfinished downloads, and returns
// how many bytes those had.
func (f Folder) Remove(set Set) (freed int64, err error) {
	return f.remove(func(key string, packed Packed) bool {
		return packed.Set == set.ID() || slices.ContainsFunc(set.Models, func(m Model) bool { return m.key() == key })
	})
}

// RemoveAll is [Folder.Remove] for every model.
func (f Folder) RemoveAll() (freed int64, err error) {
	return f.remove(func(string, Packed) bool { return true })
}

func (f Folder) remove(unwanted func(key string, packed Packed) bool) (freed int64, err error) {
	if _, err := os.Stat(f.path(pulledDir)); f == "" || errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	err = disk.Exclusively(f.path(lockFile), func() error {
		entries, err := f.entries()
		if err != nil {
			return err
		}
		wanted := map[string]bool{}
		for key, packed := range entries {
			if !unwanted(key, packed) {
				wanted[string(packed.Digest)] = true
			} else if err := os.RemoveAll(f.path(pulledDir, key)); err != nil {
				return err
			}
		}
		freed, err = f.sweep(wanted)
		return err
	})
	return freed, err
}

// sweep deletes the downloads, and the packed files whose digests are not wanted.
func (f Folder) sweep(wanted map[string]bool) (freed int64, err error) {
	for _, dir := range []string{packedDir, downloadsDir} {
		files, err := disk.ReadDir(f.path(dir))
		if err != nil {
			return freed, err
		}
		for _, file := range files {
			info, err := file.Info()
			// The user may have chosen a folder that holds other things.
			name := file.Name()
			if err != nil || wanted[name] || len(name) < digestLength || !record.Digest(name[:digestLength]).Valid() {
				continue
			}
			if err := os.RemoveAll(f.path(dir, name)); err != nil {
				return freed, err
			}
			freed += info.Size()
		}
	}
	return freed, nil
}

// digestLength is that of a digest in hex, with which each of our files' names starts.
const digestLength = 64
