package plugin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// maxPluginFiles bounds the files of one plugin. Each may be as large as any of a run.
const maxPluginFiles = 64

// origin is where one of a plugin's files is found, if the store lacks it.
type origin struct {
	path string
	// size is 0 if it is not known.
	size int64
	// remedy is what to do if the file is missing or damaged.
	remedy string
}

// addFile gives the plugin a file. Its maps may be shared, so they are replaced.
func (r *Resolved) addFile(name string, digest record.Digest, from origin) {
	r.Files, r.origins = maps.Collect(maps.All(r.Files)), maps.Collect(maps.All(r.origins))
	r.Files[name], r.origins[name] = digest, from
}

// addOwnFiles gives the plugin the files that its entry names.
func (r *Resolved) addOwnFiles(paths map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		digest, err := sumFile(paths[name])
		if err != nil {
			return fmt.Errorf("plugin %q: file %s: %w", r.Name, name, err)
		}
		r.addFile(name, digest, origin{path: paths[name], remedy: "it has changed since spanseal started, so start that again"})
	}
	return nil
}

func sumFile(path string) (record.Digest, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > store.MaxFileSize {
		return "", fmt.Errorf("%s is not a plain file of at most %d GiB", path, store.MaxFileSize>>30)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return blob.Sum(file)
}

// checkOwnFiles holds the files that an entry names to the lock, whose default
// preset has every plugin with an entry.
func checkOwnFiles(resolved *Resolved, lock record.Lock) error {
	approved, pinned := pinnedFiles(lock, project.DefaultPreset, resolved.Name)
	for _, name := range slices.Sorted(maps.Keys(resolved.Files)) {
		if pinned && resolved.Files[name] != approved[name] {
			return differsFromPin(resolved.Name, name)
		}
	}
	return nil
}

func pinnedFiles(lock record.Lock, preset, plugin string) (files map[string]record.Digest, pinned bool) {
	approved, pinned := record.Descriptor{Plugins: lock.Presets[preset].Plugins}.Plugin(plugin)
	return approved.Files, pinned
}

func differsFromPin(plugin, file string) error {
	return hint.Wrap(fmt.Errorf("%w: plugin %s: its file %q is not the one in %s", ErrPin, plugin, file, project.LockName),
		"if the change is meant, approve it with `spanseal lock`")
}

// warmWithoutFiles starts to compile the plugin before its files are checked. The
// sandbox shares the code with the whole plugin, whose loading reports any error.
func (r *Resolved) warmWithoutFiles(ctx context.Context, loader *Loader) {
	bare := r.Plugin
	bare.Files = nil
	if loaded, err := loader.load(ctx, bare, r.reader()); err == nil {
		loaded.Warm()
	}
}

// storeFiles makes sure that a store has the plugin's files, undamaged. They are
// large, so they are checked side by side.
func (r *Resolved) storeFiles(store *blob.Store) error {
	var group errgroup.Group
	for name, digest := range r.Files {
		group.Go(func() error {
			from := r.origins[name]
			err := store.Adopt(digest, from.path)
			if errors.Is(err, blob.ErrDamaged) || errors.Is(err, fs.ErrNotExist) {
				return hint.Wrap(fmt.Errorf("plugin %s: its file %q, %s, %s", r.Name, name, from.path, from.fault()), "%s", from.remedy)
			}
			return err
		})
	}
	return group.Wait()
}

func (o origin) fault() string {
	info, err := os.Stat(o.path)
	switch {
	case err != nil:
		return "is missing"
	case info.Size() < o.size:
		return fmt.Sprintf("is cut short: it has %d of %d bytes", info.Size(), o.size)
	}
	return "is damaged: its content does not match its digest"
}

// mappedFiles are a loaded plugin's files, by name.
type mappedFiles map[string]*blob.Mapped

func (p *Plugin) readFiles(blobs *checkedReader) error {
	if len(p.Record.Files) == 0 {
		return nil
	}
	if len(p.Record.Files) > maxPluginFiles {
		return fmt.Errorf("it has more than %d files", maxPluginFiles)
	}
	p.files, p.config.Files = mappedFiles{}, map[string][]byte{}
	for name, digest := range p.Record.Files {
		found, err := blobs.source.Open(digest)
		if err == nil {
			p.files[name], err = blob.Map(found)
		}
		if err != nil {
			return fmt.Errorf("file %.64q: %w", name, err)
		}
		p.config.Files[name] = p.files[name].Bytes
	}
	// Compiled code is shared by key, and must read these mappings and no earlier ones.
	p.key += fmt.Sprint(" ", p.loader.mappings.Add(1))
	return nil
}

// check refuses files that were written to after their digests were taken. A
// mapping shows such a change at once.
func (m mappedFiles) check() error {
	for name, file := range m {
		if file.Changed() {
			return fmt.Errorf("its file %.64q was changed while in use", name)
		}
	}
	return nil
}
