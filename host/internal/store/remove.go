package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/sign"
	"github.com/spanseal/spanseal/host/record"
)

// Removal is what [Store.Remove] did, or would do.
type Removal struct {
	// Dirs are the runs' folders, and any set-aside copies of them.
	Dirs []string
	blob.Swept
	// Shared are the runs' blobs that stay, each with the path of a run,
	// set-aside run or journal that uses it.
	Shared map[record.Digest]string
	// Signatures are the paths of envelopes that cover a removed run. They
	// stay: they hold only ids and digests, and show that the run once existed.
	Signatures []string
}

// Remove logs and deletes runs, named by their whole ids, and frees the blobs
// that nothing else uses. If one is unknown it removes none. A preview
// deletes nothing.
func (s *Store) Remove(ctx context.Context, ids []string, preview bool) (Removal, error) {
	if len(ids) == 0 {
		return Removal{}, nil
	}
	removal, err := s.remove(ctx, slices.Compact(slices.Sorted(slices.Values(ids))), preview)
	return removal, failed("removing runs", err)
}

func (s *Store) remove(ctx context.Context, ids []string, preview bool) (r Removal, err error) {
	if r.Dirs, err = s.foldersOf(ids); err != nil {
		return r, err
	}
	if r.Signatures, err = s.signaturesOf(ids); err != nil {
		return r, err
	}
	r.Shared = map[record.Digest]string{}
	for _, dir := range r.Dirs {
		digests, err := blobsOf(dir)
		if err := errors.Join(err, ctx.Err()); err != nil {
			return r, err
		}
		for _, digest := range digests {
			r.Shared[digest] = dir
		}
	}
	gone := r.Dirs
	if !preview {
		if err := s.Delete(ctx, r.Dirs); err != nil {
			return r, err
		}
		gone = nil // one that is there now has been sealed again
	}
	pruned, users, err := s.sweep(ctx, preview, gone, func(digest record.Digest) bool { return r.Shared[digest] != "" })
	r.Swept = pruned.Swept
	for digest := range r.Shared {
		r.Shared[digest] = users[digest]
	}
	maps.DeleteFunc(r.Shared, func(_ record.Digest, user string) bool { return user == "" })
	return r, err
}

func among(sorted []string, id string) bool {
	_, found := slices.BinarySearch(sorted, id)
	return found
}

func (s *Store) foldersOf(ids []string) ([]string, error) {
	runs, runsErr := s.runFolders(runsDir)
	damaged, damagedErr := s.runFolders(damagedDir)
	if err := errors.Join(runsErr, damagedErr); err != nil {
		return nil, err
	}
	var dirs []string
	found := map[string]bool{}
	for _, dir := range append(runs, damaged...) {
		if id := IDOf(dir); among(ids, id) {
			dirs, found[id] = append(dirs, dir), true
		}
	}
	for _, id := range ids {
		if !found[id] {
			return nil, fmt.Errorf("%w: %.80q", ErrNoRun, id)
		}
	}
	slices.Sort(dirs)
	return dirs, nil
}

func (s *Store) signaturesOf(ids []string) (paths []string, err error) {
	envelopes, err := s.Signatures()
	for _, envelope := range envelopes {
		if slices.ContainsFunc(envelope.Subjects, func(subject sign.Subject) bool { return among(ids, subject.RunID) }) {
			paths = append(paths, envelope.Name)
		}
	}
	return paths, err
}

// Delete logs and deletes some of [Store.Folders], even on a full disk. It frees no blob.
func (s *Store) Delete(ctx context.Context, dirs []string) error {
	if len(dirs) == 0 {
		return nil
	}
	return s.withReserve(func() error {
		for some := range slices.Chunk(dirs, removedAtOnce) {
			if err := s.delete(ctx, some); err != nil {
				return err
			}
		}
		return s.sweepIndex()
	})
}

// delete logs first, so that no run goes without a trace, and then moves each
// folder away whole, so that none is ever seen half deleted.
func (s *Store) delete(ctx context.Context, dirs []string) error {
	var entries []log.Entry
	for _, dir := range dirs {
		// A copy under another name was never the log's run.
		if id := IDOf(dir); ValidID(id) && dir == s.RunDir(id) {
			entry := log.By(ctx).As(log.Removed)
			entry.RunID = id
			entries = append(entries, entry)
		}
	}
	if _, err := s.Append(entries...); err != nil {
		return err
	}
	var moved []string
	err := s.moving(func() error {
		for _, dir := range dirs {
			temp, err := s.work.Temp()
			if err != nil {
				return err
			}
			if err := os.Rename(dir, temp); err != nil && exists(dir) {
				return err
			}
			moved = append(moved, temp)
		}
		return nil
	})
	errs := []error{err, s.syncer.Sync(s.path(runsDir), s.path(damagedDir))}
	for _, temp := range moved {
		errs = append(errs, os.RemoveAll(temp))
	}
	return errors.Join(errs...)
}
