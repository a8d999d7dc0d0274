package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// blobCopy is one run's file of a blob.
type blobCopy struct {
	dir    string
	digest record.Digest
}

func (c blobCopy) path() string { return filepath.Join(c.dir, record.BlobPath(c.digest)) }

func (c blobCopy) sound(ctx context.Context, hasher *Hasher) (bool, error) {
	found, err := hasher.sum(ctx, folder(c.dir), record.BlobPath(c.digest))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrIrregular) || errors.Is(err, ErrLimit) {
		return false, nil
	}
	return found == c.digest, err
}

// eachCopy visits the blobs that each run should have.
func (s *Store) eachCopy(ctx context.Context, visit func(blobCopy) error) error {
	dirs, err := foldersIn(s.path(runsDir))
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		// A link in the place of that folder would lead a repair out of the run.
		if info, err := folder(dir).Lstat(record.BlobDir); err != nil || !info.IsDir() {
			continue
		}
		for _, digest := range listedBlobs(dir) {
			if err := errors.Join(ctx.Err(), visit(blobCopy{dir, digest})); err != nil {
				return err
			}
		}
	}
	return nil
}

// Share makes one file again of each blob that runs hold apart, as they do after
// `cp -r`, and returns the bytes that this frees. It leaves damaged copies alone.
func (s *Store) Share(ctx context.Context, preview bool) (freed int64, err error) {
	var hasher Hasher
	errNoLinks := errors.New("the file system has no hard links")
	err = s.eachCopy(ctx, func(c blobCopy) error {
		size, alone := c.alone()
		// A blob that only its own run ever had is not in the store.
		if !alone || !s.blobs.Has(c.digest) {
			return nil
		}
		if sound, err := c.sound(ctx, &hasher); !sound {
			return err
		}
		if !preview {
			if err := s.relink(c.dir, c.digest); err != nil {
				return err
			}
			if _, alone := c.alone(); alone {
				return errNoLinks
			}
		}
		freed += size
		return nil
	})
	if errors.Is(err, errNoLinks) {
		err = nil
	}
	return freed, failed("sharing blobs", err)
}

// alone reports whether the file is there, and has no other name.
func (c blobCopy) alone() (size int64, alone bool) {
	info, err := os.Lstat(c.path())
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	file, err := disk.Open(c.path())
	if err != nil {
		return 0, false
	}
	defer file.Close()
	stamp, _ := disk.StampOf(file)
	return info.Size(), !stamp.Linked
}

// Mend replaces each blob of a run that is changed or missing, if the store or
// another run has it whole. It returns the folders that it mended, and those that
// still lack a blob.
func (s *Store) Mend(ctx context.Context) (mended, lacking []string, err error) {
	var hasher Hasher
	var damaged []blobCopy
	good := map[record.Digest]blobCopy{}
	err = s.eachCopy(ctx, func(c blobCopy) error {
		sound, err := c.sound(ctx, &hasher)
		if sound {
			good[c.digest] = c
		} else {
			damaged = append(damaged, c)
		}
		return err
	})
	if err != nil {
		return nil, nil, failed("mending", err)
	}
	for _, c := range damaged {
		if source, ok := good[c.digest]; ok {
			_ = s.blobs.Adopt(c.digest, source.path()) // a failure shows next
		}
		if !s.blobs.Has(c.digest) {
			lacking = append(lacking, c.dir)
			continue
		}
		if err := s.relink(c.dir, c.digest); err != nil {
			return nil, nil, failed("mending", err)
		}
		mended = append(mended, c.dir)
	}
	lacking = slices.Compact(lacking)
	mended = slices.DeleteFunc(slices.Compact(mended), func(dir string) bool { return slices.Contains(lacking, dir) })
	return mended, lacking, nil
}
