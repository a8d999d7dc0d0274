// Package store keeps sealed runs in an artifacts folder, and reads run
// folders that nobody has vouched for. It deals in files and digests, and
// knows nothing of what they mean.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/record"
)

// The folders of an artifacts folder.
const (
	runsDir       = "runs"
	blobsDir      = "blobs"
	logDir        = "log"
	journalsDir   = "journals"
	signaturesDir = "signatures"
	damagedDir    = "damaged"
	buildingDir   = "building"
	indexDir      = "index"
)

// UsersFile is where package access keeps a server's users.
const (
	usersDir  = "users"
	UsersFile = usersDir + "/users.json"
)

// CorrectionsDir is where package corrections keeps a JSON file for each.
const CorrectionsDir = "corrections"

var folders = []string{runsDir, blobsDir, logDir, journalsDir, signaturesDir, damagedDir, buildingDir, indexDir}

const (
	idPrefix   = "run_v1_"
	ignoreFile = ".gitignore"
	ignoreAll  = "*\n"
)

// Store is an artifacts folder. It is safe for concurrent use, by several
// processes too.
type Store struct {
	dir    string
	blobs  *blob.Store
	work   disk.Workspace
	syncer disk.Syncer
	log    *log.Log
	// spared are blobs that pruning keeps, though no run may use them.
	spared []record.Digest
}

// Open returns the store in dir. Nothing is created until it is written to.
func Open(dir string) *Store {
	s := &Store{dir: filepath.Clean(dir)}
	s.blobs = blob.NewStoreAfter(s.path(blobsDir), s.Create)
	s.log = log.Open(s.path(logDir), &s.syncer)
	s.work.Parent, s.work.Prepare = s.path(buildingDir), s.Create
	return s
}

// Blobs returns the store that runs take their blobs from.
func (s *Store) Blobs() *blob.Store { return s.blobs }

// Close lets pruning have the blobs that this store put or opened and that no
// run uses. The end of the process does as much.
func (s *Store) Close() error { return errors.Join(s.blobs.Close(), s.work.Close()) }

// ValidID reports whether id is a well-formed run id, and so safe as a file name.
func ValidID(id string) bool {
	digest, ok := strings.CutPrefix(id, idPrefix)
	return ok && record.Digest(digest).Valid()
}

func (s *Store) path(parts ...string) string { return filepath.Join(s.dir, filepath.Join(parts...)) }

// Create makes the artifacts folder if need be. The store's own methods call
// it; anyone else who keeps a file there calls it first.
func (s *Store) Create() error {
	// The log comes last, so it stands for all the rest.
	absent := func(name string) bool { _, err := os.Stat(s.path(name)); return err != nil }
	if !slices.ContainsFunc(folders, absent) && !absent(logFile) && !s.log.HasOld() {
		return nil
	}
	if err := s.create(); err != nil {
		return hint.Wrap(fmt.Errorf("creating the artifacts folder: %w", err), "choose a writable folder with Options.ArtifactsDir")
	}
	return nil
}

func (s *Store) create() error {
	made := []string{s.path(logDir), s.dir}
	for dir := s.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
		made = append(made, filepath.Dir(dir))
	}
	if err := os.MkdirAll(s.dir, disk.PrivateDir); err != nil {
		return err
	}
	entries, err := disk.ReadDir(s.dir)
	if err != nil {
		return err
	}
	// A folder that holds other things is the user's: only our parts of it
	// are made private and hidden from git.
	shared := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !slices.Contains(append([]string{ignoreFile, usersDir, CorrectionsDir}, folders...), entry.Name())
	})
	if !shared {
		_ = os.Chmod(s.dir, disk.PrivateDir) // a mounted volume may have another owner
		if err := ignore(s.dir); err != nil {
			return err
		}
	}
	for _, name := range folders {
		if err := os.MkdirAll(s.path(name), disk.PrivateDir); err != nil {
			return err
		}
		if shared {
			if err := ignore(s.path(name)); err != nil {
				return err
			}
		}
	}
	if err := s.log.Import(s.manifestOf, s.inUse); err != nil {
		return err
	}
	s.keepReserve()
	return s.syncer.Sync(made...)
}

// inUse reports whether any process may be sealing a run.
func (s *Store) inUse() bool {
	sealers, _, err := disk.Reap(s.path(buildingDir), true)
	return len(sealers) > 0 || err != nil
}

func ignore(dir string) error {
	path := filepath.Join(dir, ignoreFile)
	if info, err := os.Lstat(path); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(path, []byte(ignoreAll), disk.PrivateFile)
}

// moving runs work as the only one that may move a run out of runs/.
func (s *Store) moving(work func() error) error {
	return disk.Exclusively(s.path(buildingDir, "move.lock"), work)
}

// failed says what was being done, and what to do about a full disk.
func failed(doing string, err error) error {
	if err == nil {
		return nil
	}
	err = fmt.Errorf("%s: %w", doing, err)
	if disk.Full(err) {
		return hint.Wrap(err, "free some space (`spanseal prune` may), or choose another Options.ArtifactsDir")
	}
	return err
}
