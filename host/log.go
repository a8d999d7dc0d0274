package host

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
)

// The log of an artifacts folder.
type (
	// LogEntry says who did what, and when. It holds no text of a question or a
	// document.
	LogEntry = log.Entry
	// LogQuery selects entries. The zero value selects all.
	LogQuery = log.Query
	// Event is what an entry records.
	Event = log.Event
)

// Events. The host logs the first five itself.
const (
	EventAsked      = log.Asked      // a run was sealed, or given again
	EventStarted    = log.Started    // a run is about to reach outside
	EventFailed     = log.Failed     // an asking ended without a run
	EventRemoved    = log.Removed    // a run was deleted
	EventSetAside   = log.SetAside   // a damaged run made way for a sound one
	EventWithdrawn  = log.Withdrawn  // a document was erased
	EventLocked     = log.Locked     // the lock was changed
	EventUsers      = log.Users      // a user was added or removed
	EventCorrection = log.Correction // a reader corrected an answer
)

// Log is the append-only record of every asking in an artifacts folder. Package
// audit signs it and hands it over. It is safe for concurrent use.
type Log struct{ store *store.Store }

// Log returns that of the host's artifacts folder.
func (h *Host) Log() Log { return Log{h.runtime.Store} }

// Entries yields those that a query selects, oldest first. Finding the first
// takes a few reads however long the log is, so to follow the log, ask again from
// the next index.
func (l Log) Entries(query LogQuery) iter.Seq2[LogEntry, error] { return l.store.Entries(query) }

// Size returns the number of entries.
func (l Log) Size() (int64, error) {
	view, err := l.store.ViewLog()
	if err != nil {
		return 0, err
	}
	defer view.Close()
	return view.Len()
}

// Append logs an event that is not a run's own, under the caller of ctx, and
// returns its entry once that is durable. It takes the Event, RunID, Subject,
// Digest, Lock, Corpus and CorpusDigest of entry.
func (l Log) Append(ctx context.Context, entry LogEntry) (LogEntry, error) {
	if others := []Event{EventWithdrawn, EventLocked, EventUsers, EventCorrection}; !slices.Contains(others, entry.Event) {
		return LogEntry{}, fmt.Errorf("the events that can be appended are %q, not %q", others, entry.Event)
	}
	own := log.By(ctx).As(entry.Event)
	own.RunID, own.Subject, own.Digest = entry.RunID, entry.Subject, entry.Digest
	own.Lock, own.Corpus, own.CorpusDigest = entry.Lock, entry.Corpus, entry.CorpusDigest
	appended, err := l.store.Append(own)
	if err != nil {
		return LogEntry{}, err
	}
	return appended[0], nil
}

// asking returns a new one by the caller of ctx. A caller whom the log would
// refuse is refused now, before anything has run.
func (r *Runner) asking(ctx context.Context, corpus string) (asking execute.Asking, err error) {
	if len(r.labels) > 0 {
		ctx = log.WithLabels(ctx, r.labels)
	}
	asking = execute.NewAsking(ctx)
	asking.Corpus = strings.ToValidUTF8(corpus, "\ufffd")
	if asking.Lock, err = r.host.lockDigest(); err != nil {
		return asking, err
	}
	return asking, Caller{Name: asking.Caller, Labels: asking.Labels}.Validate()
}

// logFailure logs an asking that ended with an error, and returns that error.
func logFailure(runtime *execute.Runtime, ready execute.Ready, cause error) error {
	_, err := runtime.Store.Append(ready.Entry(log.Failed))
	// A full disk is the cause of both, and is worth saying once.
	if err == nil || disk.Full(cause) {
		return cause
	}
	return errors.Join(cause, err)
}
