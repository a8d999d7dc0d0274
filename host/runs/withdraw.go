package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/project"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// Withdrawal is what [Withdraw] did, or in a preview would do. It names runs by
// their ids, and renamed or set-aside copies by their paths.
type Withdrawal struct {
	// Documents are the ids that were found: the one asked for, and its attachments.
	Documents []string `json:"documents"`
	// Copies are other ids that have the very same text, such as the file's earlier
	// name. They are not erased until they are withdrawn too.
	Copies []string `json:"copies"`
	// Entry is the withdrawal's index in the log.
	Entry *int64 `json:"entry,omitzero"`
	// Removed are the runs that retrieved the document.
	Removed []string `json:"removed"`
	// Kept are the other runs whose corpus held it. They lose their copy of that
	// corpus, so they still verify, but cannot be replayed.
	Kept []string `json:"kept"`
	// Journals are those of unfinished runs whose corpus holds it.
	Journals []string `json:"journals"`
	// Files are where the project's corpora still have it, and would read it again.
	Files []string `json:"files"`
	Pruned
}

// Why a withdrawal did not succeed.
var (
	// ErrNotHeld means that no run has the document.
	ErrNotHeld = errors.New("no run holds a document with that id")
	// ErrStillHeld means that some of the text may be left. Withdrawing again finishes the job.
	ErrStillHeld = errors.New("the document is not yet wholly erased")
)

// Withdraw erases a document, in all its versions and with its attachments, from
// the artifacts folder and the cache, and logs that. It can be repeated, and after
// a crash it must be.
//
// A host keeps the documents that it has read, so h must not have made any run,
// and other hosts that have must be closed.
func Withdraw(ctx context.Context, h *host.Host, docID string, preview bool) (*Withdrawal, error) {
	if docID == "" {
		return nil, errors.New("the document's id is empty")
	}
	s := openStore(h)
	defer s.Close()
	survey := newSurvey(h, docID)
	if !preview {
		if err := recoverFor(ctx, h, survey); err != nil {
			return nil, err
		}
	}
	found, err := survey.take(ctx)
	if err != nil {
		return nil, err
	}
	w := &Withdrawal{
		Documents: survey.documents(), Removed: namesOf(s, found.retrieved),
		Kept: namesOf(s, slices.Sorted(maps.Keys(found.holding))), Journals: found.journals,
		Files: filesOf(h, docID), Pruned: Pruned{Preview: preview},
	}
	if w.Copies, err = copiesOf(ctx, s, w.Documents); err != nil {
		return nil, err
	}
	if !preview {
		if err := w.erase(ctx, h, s, docID, found); err != nil {
			return nil, err
		}
		if err := w.confirm(ctx, survey); err != nil {
			return w, err
		}
	}
	if found.empty() && !withdrawnBefore(h, docID) {
		return nil, hint.Wrap(fmt.Errorf("%w: %.200q", ErrNotHeld, docID), "a file's id is its path within the corpus, as its citations give it")
	}
	return w, nil
}

// recoverFor turns the journals of dead processes into runs, if any holds the
// document. Deleting them instead would lose the record of their effects.
func recoverFor(ctx context.Context, h *host.Host, survey *survey) error {
	journals, err := survey.journals()
	if err != nil || len(journals) == 0 {
		return err
	}
	// Another host does it, since it will keep the corpus until it is closed.
	other, err := host.Open(h.Options())
	if err != nil {
		return err
	}
	_, _ = other.Recover(ctx) // a journal that stays is reported at the end
	return other.Close()
}

func (w *Withdrawal) erase(ctx context.Context, h *host.Host, s *store.Store, docID string, found findings) error {
	var entries map[record.Digest]int64
	if len(found.retrieved)+len(found.holding) > 0 {
		var err error
		if entries, err = w.log(ctx, s, docID, found); err != nil {
			return err
		}
		// An auditor can then tell these removals from any others.
		ctx = log.WithLabels(ctx, map[string]string{log.WithdrawalLabel: strconv.FormatInt(*w.Entry, 10)})
	}
	if err := s.Delete(ctx, found.retrieved); err != nil {
		return err
	}
	if err := s.EraseCorrections(func(id string) bool { return corpus.Within(id, docID) }); err != nil {
		return err
	}
	erasures := maps.Clone(found.unfinished)
	for dir, held := range found.holding {
		erasures[dir] = record.Erasure{Entry: entries[held.digest], Blobs: held.blobs}
	}
	if err := s.Erase(erasures); err != nil {
		return err
	}
	dirs, err := s.Folders()
	if err != nil {
		return err
	}
	return prune(ctx, h, s, &w.Pruned, corporaOf(ctx, dirs), true)
}

// log records the withdrawal, with the corpora that it erases, so that it excuses
// the loss of no other. It returns the index of the entry that names each.
func (w *Withdrawal) log(ctx context.Context, s *store.Store, docID string, found findings) (map[record.Digest]int64, error) {
	const corporaInEntry = 256
	indexes := map[record.Digest]int64{}
	for _, held := range found.holding {
		indexes[held.digest] = 0
	}
	// An id may name a person, and the log is for ever. With the salt, whoever
	// knows the id can show that this entry is about it.
	entry, salt := log.By(ctx).As(log.Withdrawn), rand.Text()
	entry.Subject, entry.Digest = salt, saltedID(salt, docID)
	var entries []log.Entry
	for rest := slices.Sorted(maps.Keys(indexes)); len(rest) > 0 || entries == nil; rest = rest[len(entry.Corpora):] {
		entry.Corpora = rest[:min(len(rest), corporaInEntry)]
		entries = append(entries, entry)
	}
	entries, err := s.Append(entries...)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		for _, corpus := range entry.Corpora {
			indexes[corpus] = entry.Index
		}
	}
	w.Entry = &entries[0].Index
	return indexes, nil
}

// confirm looks again, since another process may have sealed a run meanwhile.
func (w *Withdrawal) confirm(ctx context.Context, survey *survey) error {
	const stop = "stop every spanseal that uses this artifacts folder or cache, and withdraw it again"
	left, err := survey.take(ctx)
	w.Journals = left.journals
	switch {
	case err != nil:
		return err
	case len(left.journals) > 0:
		return hint.Wrap(fmt.Errorf("%w: it is in the journal %s", ErrStillHeld, left.journals[0]), stop+"; delete a journal that `spanseal recover` refuses")
	case !left.empty() || len(left.unfinished) > 0:
		return hint.Wrap(fmt.Errorf("%w: runs are still being made on it", ErrStillHeld), stop)
	case w.InUse > 0:
		return hint.Wrap(fmt.Errorf("%w: a running spanseal keeps files that may hold it", ErrStillHeld), stop)
	case len(w.Copies) > 0:
		return hint.Wrap(fmt.Errorf("%w: %.200q has the same text", ErrStillHeld, w.Copies[0]), "withdraw each other id too")
	}
	return nil
}

// copiesOf passes over a corpus that it cannot read, which is a set-aside run's.
func copiesOf(ctx context.Context, s *store.Store, docIDs []string) (copies []string, err error) {
	dirs, err := s.Folders()
	if err != nil {
		return nil, err
	}
	snapshots, texts := corporaOf(ctx, dirs).snapshots, map[corpus.Text]bool{}
	for _, snapshot := range snapshots {
		for _, id := range docIDs {
			if text, err := snapshot.TextOf(id); err == nil {
				texts[text] = true
			}
		}
	}
	for _, snapshot := range snapshots {
		ids, _ := snapshot.Having(texts)
		copies = append(copies, slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(docIDs, id) })...)
	}
	slices.Sort(copies)
	return slices.Compact(copies), ctx.Err()
}

func saltedID(salt, docID string) record.Digest { return record.Sum([]byte(salt + docID)) }

func withdrawnBefore(h *host.Host, docID string) bool {
	for entry, err := range h.Log().Entries(host.LogQuery{Event: host.EventWithdrawn}) {
		if err == nil && entry.Digest == saltedID(entry.Subject, docID) {
			return true
		}
	}
	return false
}

// namesOf gives the id of each folder that is where its run belongs, or else its path.
func namesOf(s *store.Store, dirs []string) []string {
	names := slices.Clone(dirs)
	for i, dir := range dirs {
		if id := filepath.Base(dir); store.ValidID(id) && dir == s.RunDir(id) {
			names[i] = id
		}
	}
	return names
}

// filesOf finds a document in the folders of the project's corpora. A project file
// that cannot be read must not stand in the way of an erasure.
func filesOf(h *host.Host, docID string) (paths []string) {
	p, err := project.Find(h.Options().ProjectDir)
	if err != nil || !filepath.IsLocal(docID) {
		return nil
	}
	for _, entry := range p.Corpora {
		path := filepath.Join(entry.Path, docID)
		if _, err := os.Lstat(path); err == nil {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
