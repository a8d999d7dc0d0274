package weights

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Puller brings models into a folder.
type Puller struct {
	Folder Folder
	Hub    Hub
	// Set is the [Set.ID] of the set that the models are pulled for.
	Set string
	// From, if set, is a folder that stands in for the hub. It has each model under
	// its name, or is a cache of Hugging Face's tools.
	From string
	// Pack makes a model's one file from those at paths, which are its [Parts].
	// Packer is the digest of the module that does so.
	Pack   func(ctx context.Context, role string, paths []string) ([]byte, error)
	Packer record.Digest
	// Progress is told how far each task has come.
	Progress func(task string, done, total int64)
}

// Pull makes sure that the folder has a model undamaged, as this packer packs it.
// It reports whether there was anything to do.
func (p Puller) Pull(ctx context.Context, m Model) (fresh bool, err error) {
	if p.Folder == "" {
		return false, hint.Wrap(errors.New("there is no folder for models"), "set SPANSEAL_MODELS to one")
	}
	for _, dir := range []string{packedDir, pulledDir, downloadsDir} {
		if err := os.MkdirAll(p.Folder.path(dir), dirMode); err != nil {
			return false, hint.Wrap(err, "set SPANSEAL_MODELS to a folder that you may write to")
		}
	}
	lock := flock.New(p.Folder.path(lockFile))
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return false, err
	}
	defer lock.Close()
	if packed, pulled := p.Folder.Find(m); pulled && packed.Packer == p.Packer && p.Folder.Intact(packed) {
		return false, nil
	}
	if err := p.pull(ctx, m); err != nil {
		return false, fmt.Errorf("the %s %s: %w", m.Role, m, err)
	}
	return true, nil
}

func (p Puller) pull(ctx context.Context, m Model) error {
	source := m.sourceState()
	get := p.download
	if m.Dir != "" || p.From != "" {
		get = p.findOnDisk
	}
	paths, err := get(ctx, m)
	if err != nil {
		return err
	}
	task := "Packing " + m.String()
	p.Progress(task, 0, 1)
	defer p.Progress(task, 1, 1)
	data, err := p.Pack(ctx, m.Role, paths)
	if err == nil {
		err = p.Folder.keep(m, Packed{record.Sum(data), int64(len(data)), p.Packer, source, p.Set}, data)
	}
	if ctx.Err() == nil { // an interrupted pull goes on from its downloads
		for _, part := range Parts {
			_ = os.Remove(p.downloadPath(m, part)) // removing models clears what is left
		}
	}
	return err
}

func (p Puller) downloadPath(m Model, part string) string {
	return p.Folder.path(downloadsDir, m.key()+"-"+part)
}

func (p Puller) download(ctx context.Context, m Model) (paths []string, err error) {
	task := "Downloading " + m.String()
	defer p.Progress(task, 1, 1)
	for i, part := range Parts {
		path := p.downloadPath(m, part)
		if err := p.Hub.download(ctx, m, part, path, func(done, total int64) { p.Progress(task, done, total) }); err != nil {
			return nil, err
		}
		if err := m.Pins[i].check(path); err != nil {
			return nil, hint.Wrap(errors.Join(fmt.Errorf("the download of %s %w", part, err), os.Remove(path)),
				"pull again; if that fails too, the hub or a proxy gives other bytes than the publisher's")
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (p Puller) findOnDisk(_ context.Context, m Model) (paths []string, err error) {
	dir := m.Dir
	if dir == "" {
		dir = m.InCache(p.From)
		if _, err := os.Stat(dir); err != nil {
			dir = filepath.Join(p.From, filepath.FromSlash(m.Name))
		}
	}
	for i, part := range Parts {
		path := filepath.Join(dir, part)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil, hint.Wrap(fmt.Errorf("there is no file %s", path), "a model's folder holds %s", strings.Join(Parts[:], ", "))
		}
		if err := m.Pins[i].check(path); err != nil {
			return nil, hint.Wrap(fmt.Errorf("%s %w", path, err), "get the publisher's file at revision %s", m.Revision)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// check returns an error that goes on from the file's name.
func (p Pin) check(path string) error {
	if p == (Pin{}) {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() != p.Size {
		return fmt.Errorf("has %d bytes, and should have %d", info.Size(), p.Size)
	}
	digest, err := sumFile(path)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if digest != p.Digest {
		return fmt.Errorf("is damaged: its SHA-256 is %s, and should be %s", digest, p.Digest)
	}
	return nil
}
