package disk

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

const (
	leasePrefix = "spanseal-lease-"
	lockSuffix  = ".lock"
)

// Lease owns a path for as long as its process lives, by locking a file beside
// it. That file is made before the path and removed after it.
type Lease struct {
	Path string
	lock *flock.Flock
}

// NewLease takes a fresh path in parent. The caller makes a file or folder there.
func NewLease(parent string) (*Lease, error) {
	for {
		// Another process may take the lock file for abandoned before it is locked.
		lease, err := TakeLease(filepath.Join(parent, leasePrefix+rand.Text()))
		if lease != nil || err != nil {
			return lease, err
		}
	}
}

// TakeLease takes over an abandoned path. It returns nil if the owner lives.
func TakeLease(path string) (*Lease, error) {
	lease := &Lease{path, flock.New(path + lockSuffix)}
	if locked, err := lease.lock.TryLock(); !locked {
		return nil, err
	}
	if !lease.stands() {
		return nil, lease.Release()
	}
	return lease, nil
}

// stands reports whether the locked file is still the one that others would try.
func (l *Lease) stands() bool {
	held, heldErr := l.lock.Stat()
	named, namedErr := os.Stat(l.lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

// Release abandons the path as it is.
func (l *Lease) Release() error { return l.lock.Unlock() }

// Remove deletes the path and ends the lease.
func (l *Lease) Remove() error {
	if err := os.RemoveAll(l.Path); err != nil {
		return errors.Join(err, l.Release())
	}
	if os.Remove(l.lock.Path()) != nil {
		defer os.Remove(l.lock.Path()) // Windows removes no open file
	}
	return l.Release()
}

// Leased lists the paths in parent that are or were leased, in order.
func Leased(parent string) ([]string, error) {
	entries, err := ReadDir(parent)
	var paths []string
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), lockSuffix); strings.HasPrefix(name, leasePrefix) {
			paths = append(paths, filepath.Join(parent, name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// Reap sorts the leased paths in parent by whether their owners live, and
// unless this is a preview removes the abandoned ones.
func Reap(parent string, preview bool) (live, abandoned []string, err error) {
	paths, err := Leased(parent)
	if err != nil {
		return nil, nil, err
	}
	end := (*Lease).Remove
	if preview {
		end = (*Lease).Release
	}
	for _, path := range paths {
		lease, err := TakeLease(path)
		if err != nil {
			return nil, nil, err
		}
		if lease == nil {
			live = append(live, path)
			continue
		}
		if err := end(lease); err != nil {
			return nil, nil, err
		}
		abandoned = append(abandoned, path)
	}
	return live, abandoned, nil
}

// Workspace is a leased folder for unfinished work, made when first needed.
type Workspace struct {
	// Parent holds the workspaces of all processes, and Prepare makes it.
	Parent  string
	Prepare func() error

	mu    sync.Mutex
	lease *Lease
}

// Dir returns the folder. It makes another if that one was deleted or closed.
func (w *Workspace) Dir() (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lease != nil && w.lease.stands() {
		return w.lease.Path, nil
	}
	if err := errors.Join(w.end(), w.Prepare()); err != nil {
		return "", err
	}
	// What dead processes left would otherwise pile up until the next pruning,
	// which is also where a failure to clear it is reported.
	_, _, _ = Reap(w.Parent, false)
	lease, err := NewLease(w.Parent)
	if err != nil {
		return "", err
	}
	if err := os.Mkdir(lease.Path, PrivateDir); err != nil {
		return "", errors.Join(err, lease.Remove())
	}
	w.lease = lease
	return lease.Path, nil
}

// Temp returns an unused path in the folder.
func (w *Workspace) Temp() (string, error) {
	dir, err := w.Dir()
	return filepath.Join(dir, rand.Text()), err
}

// Close removes the folder.
func (w *Workspace) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.end()
}

func (w *Workspace) end() error {
	lease := w.lease
	w.lease = nil
	if lease == nil {
		return nil
	}
	return lease.Remove()
}

// Exclusively runs work while no other holder of the lock file at path runs.
func Exclusively(path string, work func() error) error {
	return holding(flock.New(path), (*flock.Flock).Lock, work)
}

// Shared runs work while no exclusive holder of the lock file at path runs.
func Shared(path string, work func() error) error {
	return holding(flock.New(path), (*flock.Flock).RLock, work)
}

func holding(lock *flock.Flock, take func(*flock.Flock) error, work func() error) error {
	if err := take(lock); err != nil {
		return &fs.PathError{Op: "lock", Path: lock.Path(), Err: err}
	}
	defer lock.Close()
	return work()
}
