package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/record"
)

// Run is the content of a run to be sealed.
type Run struct {
	ID     string
	Format int
	// Files are by slash-separated path, and exclude the manifest. A blob that
	// no other run will share costs least here, under [record.BlobPath].
	Files map[string][]byte
	// Blobs must be in [Store.Blobs]. They may repeat.
	Blobs []record.Digest
	// Entry is what the log is to say of the asking, but for the run's id and manifest.
	Entry log.Entry
}

// Sealed is where a run lies, and the index of its asking in the log.
type Sealed struct {
	Dir   string
	Entry int64
}

// Seal writes a run with its manifest and logs its asking, and returns once both
// would survive a power cut. The folder is whole or absent. If one with that id
// exists, intact decides whether it is kept, or set aside and replaced.
//
// Concurrent seals share their flushes, so a batch should have several under
// way for each core.
func (s *Store) Seal(ctx context.Context, run Run, intact func(fs.FS) bool) (Sealed, error) {
	if !ValidID(run.ID) {
		return Sealed{}, fmt.Errorf("%.80q is not a run id", run.ID)
	}
	if err := run.Entry.Validate(); err != nil {
		return Sealed{}, err
	}
	kept, err := s.seal(ctx, run, intact)
	if err == nil {
		// The log must never name a run that a power cut could take. Even the
		// maker of one that was kept may not have flushed its rename yet.
		err = s.syncer.Sync(s.path(runsDir))
	}
	if err != nil {
		return Sealed{}, failed("sealing "+run.ID, err)
	}
	run.Entry.Repeat = kept
	return s.LogAsking(run.ID, run.Entry)
}

// LogAsking logs that a sealed run is given to a caller.
func (s *Store) LogAsking(id string, entry log.Entry) (Sealed, error) {
	entry.Event, entry.RunID, entry.Manifest = log.Asked, id, s.manifestOf(id)
	if entry.Manifest == "" {
		return Sealed{}, fmt.Errorf("%s was removed while it was being asked for", id)
	}
	appended, err := s.log.Append(entry)
	if err != nil {
		return Sealed{}, failed("writing the log", err)
	}
	return Sealed{s.path(runsDir, id), appended[0].Index}, nil
}

// seal puts a run in place, unless an intact one is there and is kept.
func (s *Store) seal(ctx context.Context, run Run, intact func(fs.FS) bool) (kept bool, err error) {
	// The workspace makes the folder, unless only a part of that has been deleted.
	if !exists(s.path(runsDir)) || !exists(s.path(logFile)) {
		if err := s.Create(); err != nil {
			return false, err
		}
	}
	temp, err := s.work.Temp()
	if err != nil {
		return false, err
	}
	dir := s.path(runsDir, run.ID)
	built := false
	defer os.RemoveAll(temp)
	for {
		if kept, err := s.keepOrSetAside(ctx, dir, intact); kept || err != nil {
			return kept, err
		}
		if !built {
			if err := s.build(run, temp); err != nil {
				return false, err
			}
			built = true
		}
		err := os.Rename(temp, dir)
		if err == nil || (!errors.Is(err, fs.ErrExist) && !exists(dir)) {
			return false, err
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// keepOrSetAside reports whether dir holds an intact run, and otherwise frees the name.
func (s *Store) keepOrSetAside(ctx context.Context, dir string, intact func(fs.FS) bool) (kept bool, err error) {
	damaged := func() bool {
		info, err := os.Lstat(dir)
		kept = err == nil && info.IsDir() && intact(ownFolder{folder(dir), s.blobs})
		// A check that was cancelled has shown nothing.
		return err == nil && !kept && ctx.Err() == nil
	}
	if damaged() {
		err = s.moving(func() error {
			if !damaged() { // another sealer has replaced it
				return nil
			}
			name := filepath.Base(dir) + time.Now().UTC().Format(".20060102T150405.000000000Z")
			if err := os.Rename(dir, s.path(damagedDir, name)); err != nil {
				return err
			}
			entry := log.By(ctx).As(log.SetAside)
			entry.RunID = filepath.Base(dir)
			_, err := s.Append(entry)
			return err
		})
	}
	return kept, errors.Join(err, ctx.Err())
}

// build makes a whole, durable run folder at dir.
func (s *Store) build(run Run, dir string) error {
	b := builder{root: dir, manifest: record.Manifest{Format: run.Format, Files: map[string]record.Digest{}}}
	if err := b.mkdir("."); err != nil {
		return err
	}
	for name, data := range run.Files {
		digest := record.Sum(data)
		if path.Dir(name) == record.BlobDir && name != record.BlobPath(digest) {
			return fmt.Errorf("%.200q: %w", name, blob.ErrDamaged)
		}
		if err := b.write(name, data); err != nil {
			return err
		}
		b.manifest.Files[name] = digest
	}
	var unflushed []record.Digest
	for _, digest := range run.Blobs {
		name := record.BlobPath(digest)
		if _, listed := b.manifest.Files[name]; listed {
			continue
		}
		if err := b.add(name, func(path string) (int64, error) { return s.blobs.Link(digest, path) }); err != nil {
			return err
		}
		b.manifest.Files[name] = digest
		if !s.blobs.Durable(digest) {
			unflushed = append(unflushed, digest)
		}
	}
	manifest, err := record.Marshal(b.manifest)
	if err != nil {
		return err
	}
	if err := b.write(record.ManifestFile, append(manifest, '\n')); err != nil {
		return err
	}
	return s.blobs.Sync(unflushed, slices.Concat(b.written, b.dirs)...)
}

// builder fills a folder, within the limits that its readers will apply.
type builder struct {
	root          string
	manifest      record.Manifest
	written, dirs []string
	tally         Tally
}

func (b *builder) mkdir(name string) error {
	dir := filepath.Join(b.root, name)
	if slices.Contains(b.dirs, dir) {
		return nil
	}
	if name != "." {
		if err := b.mkdir(path.Dir(name)); err != nil {
			return err
		}
	}
	b.dirs = append(b.dirs, dir)
	return errors.Join(b.tally.addFolder(), os.Mkdir(dir, disk.PrivateDir))
}

func (b *builder) add(name string, create func(path string) (size int64, err error)) error {
	if !ValidPath(name) {
		return fmt.Errorf("%.200q cannot be a file of a run", name)
	}
	if err := b.mkdir(path.Dir(name)); err != nil {
		return err
	}
	size, err := create(filepath.Join(b.root, name))
	if err != nil {
		return err
	}
	return b.tally.Add(name, size)
}

func (b *builder) write(name string, data []byte) error {
	return b.add(name, func(path string) (int64, error) {
		b.written = append(b.written, path)
		return int64(len(data)), disk.WriteFile(path, data)
	})
}

// ownFolder is a run in the store. Its blobs are mostly links to those that the
// run being sealed has just checked, which need not be hashed again.
type ownFolder struct {
	folder
	blobs *blob.Store
}

func (f ownFolder) knownDigest(name string) (record.Digest, bool) {
	digest := record.Digest(path.Base(name))
	info, err := f.Lstat(name)
	return digest, err == nil && f.blobs.Vouches(digest, info)
}
