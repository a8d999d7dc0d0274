package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/record"
)

// maxErasure is ample for the digests of a corpus's shards.
const maxErasure = 1 << 20

// ReadErasure returns nil for a run that still has its corpus.
func ReadErasure(run fs.FS) (*record.Erasure, error) {
	text, err := ReadFile(run, record.ErasureFile, maxErasure)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	erasure := new(record.Erasure)
	if err := record.Unmarshal(text, erasure); err != nil {
		return nil, fmt.Errorf("%s: %w", record.ErasureFile, err)
	}
	if len(erasure.Blobs) == 0 || slices.ContainsFunc(erasure.Blobs, func(digest record.Digest) bool { return !digest.Valid() }) {
		return nil, fmt.Errorf("%s does not list the digests of blobs", record.ErasureFile)
	}
	return erasure, nil
}

// Erase takes blobs out of runs, by their folders. Each run says so durably before
// it loses any, so a crash leaves none damaged, and erasing again finishes the job.
func (s *Store) Erase(erasures map[string]record.Erasure) error {
	return failed("erasing", s.erase(erasures))
}

func (s *Store) erase(erasures map[string]record.Erasure) error {
	var drafts, dirs, blobDirs []string
	for dir, erasure := range erasures {
		blobDirs = append(blobDirs, filepath.Join(dir, record.BlobDir))
		if exists(filepath.Join(dir, record.ErasureFile)) {
			continue
		}
		draft, err := s.draft(erasure)
		if err != nil {
			return err
		}
		drafts, dirs = append(drafts, draft), append(dirs, dir)
	}
	if err := s.syncer.Sync(drafts...); err != nil {
		return err
	}
	for i, dir := range dirs {
		if err := os.Rename(drafts[i], filepath.Join(dir, record.ErasureFile)); err != nil {
			return err
		}
	}
	if err := s.syncer.Sync(dirs...); err != nil {
		return err
	}
	for dir, erasure := range erasures {
		if err := removeBlobs(dir, erasure.Blobs); err != nil {
			return err
		}
	}
	return s.syncer.Sync(blobDirs...)
}

func (s *Store) draft(erasure record.Erasure) (path string, err error) {
	text, err := record.Marshal(erasure)
	if err != nil {
		return "", err
	}
	if path, err = s.work.Temp(); err != nil {
		return "", err
	}
	return path, disk.WriteFile(path, append(text, '\n'))
}

// removeBlobs follows no link out of the run's folder.
func removeBlobs(dir string, digests []record.Digest) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, digest := range digests {
		if err := root.RemoveAll(record.BlobPath(digest)); err != nil {
			return err
		}
	}
	return nil
}

// EraseCorrections deletes those that point into a document which is going. They
// hold none of its text, but its id may name a person.
func (s *Store) EraseCorrections(going func(docID string) bool) error {
	files, err := disk.ReadDir(s.path(CorrectionsDir))
	if err != nil || len(files) == 0 {
		return err
	}
	for _, file := range files {
		path := s.path(CorrectionsDir, file.Name())
		var correction struct {
			DocID string `json:"doc_id"`
		}
		text, err := os.ReadFile(path)
		if err == nil && json.Unmarshal(text, &correction) == nil && going(correction.DocID) {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return s.syncer.Sync(s.path(CorrectionsDir))
}

// Unerase gives a run its corpus back, once the store has all of that again.
func (s *Store) Unerase(id string) error {
	dir := s.RunDir(id)
	return s.moving(func() error {
		erasure, err := ReadErasure(folder(dir))
		if erasure == nil {
			return err
		}
		for _, digest := range erasure.Blobs {
			if err := s.relink(dir, digest); err != nil {
				return err
			}
		}
		if err := s.blobs.Sync(erasure.Blobs, filepath.Join(dir, record.BlobDir)); err != nil {
			return err
		}
		return os.Remove(filepath.Join(dir, record.ErasureFile))
	})
}

// relink makes a blob of the run in dir the store's own file, in one step.
func (s *Store) relink(dir string, digest record.Digest) error {
	temp, err := s.work.Temp()
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp) // a rename leaves it if the two are one file already
	if _, err := s.blobs.Link(digest, temp); err != nil {
		return err
	}
	return disk.Replace(temp, filepath.Join(dir, record.BlobPath(digest)))
}
