// Package log keeps the askings of an artifacts folder in an append-only Merkle
// log, so that an auditor can tell who asked what and when, and that nothing was
// left out.
//
// Each [Entry] is a line of one file, and a leaf of an RFC 6962 tree. The lines
// are numbered and their times never go back, so an index or a time is found by
// bisecting the file. A [Checkpoint] signs the tree's root: from then on, no
// earlier line can change unnoticed. An [Excerpt] is the lines of a period, with
// the proofs that tie them to a checkpoint.
package log

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/record"
)

// Event is what an entry records.
type Event string

// Events.
const (
	Asked      Event = "asked"      // a run was sealed, or given again
	Started    Event = "started"    // a run is about to reach outside
	Failed     Event = "failed"     // an asking ended without a run
	Removed    Event = "removed"    // a run was deleted
	SetAside   Event = "set_aside"  // a damaged run made way for a sound one
	Withdrawn  Event = "withdrawn"  // a document was erased
	Locked     Event = "locked"     // the lock was changed
	Users      Event = "users"      // a user was added or removed
	Correction Event = "correction" // a reader corrected an answer
)

var events = []Event{Asked, Started, Failed, Removed, SetAside, Withdrawn, Locked, Users, Correction}

// Entry is one line of the log. It holds no text of a question or a document,
// since it outlives both. The log sets Index, Time, Clock and Salt.
type Entry struct {
	Index int64     `json:"index"`
	Time  time.Time `json:"time"`
	// Clock is what the clock said, if that was well before Time. Times never go
	// back, so after a clock that ran ahead they stand still until it is reached.
	Clock time.Time `json:"clock,omitzero"`
	Event Event     `json:"event"`
	RunID string    `json:"run_id,omitzero"`
	// Repeat means that the run was there already.
	Repeat bool `json:"repeat,omitzero"`
	// Imported means that the entry comes from a folder's earlier list of runs,
	// which named no caller.
	Imported bool `json:"imported,omitzero"`

	Caller      string            `json:"caller"`
	Labels      map[string]string `json:"labels,omitempty"`
	Traceparent string            `json:"traceparent,omitzero"`

	// Asking is a random name that the entries of one asking share.
	Asking   string         `json:"asking,omitzero"`
	Manifest record.Digest  `json:"manifest_sha256,omitzero"`
	Mode     record.Mode    `json:"mode,omitzero"`
	Outcome  record.Outcome `json:"outcome,omitzero"`
	// Corpus is a name, and CorpusDigest the digest of its listing.
	Corpus       string        `json:"corpus,omitzero"`
	CorpusDigest record.Digest `json:"corpus_sha256,omitzero"`
	// Preset is a name, and PresetDigest the digest of the run's descriptor
	// without its corpus.
	Preset       string          `json:"preset,omitzero"`
	PresetDigest record.Digest   `json:"preset_sha256,omitzero"`
	Modules      []record.Digest `json:"modules,omitempty"`
	// Job is the same for all askings of one spec, preset, seed and corpus,
	// whatever a model replied.
	Job record.Digest `json:"job,omitzero"`
	// Lock is the digest of the lock in force.
	Lock record.Digest `json:"lock_sha256,omitzero"`

	// Subject names what an event other than an asking is about, such as a user.
	Subject string `json:"subject,omitzero"`
	// Digest stands for text that is kept elsewhere. Whoever keeps it salts it.
	Digest record.Digest `json:"sha256,omitzero"`
	// Corpora are those that a withdrawal erases, by the digests of their listings.
	Corpora []record.Digest `json:"corpora,omitempty"`

	// Salt keeps the entry from being guessed from its hash, which is in the
	// proofs of other entries.
	Salt string `json:"salt"`
}

// MaxLine bounds an entry with its line break.
const MaxLine = 64 << 10

// ErrDamaged means that a record, such as a log or a run, is not as it was written.
var ErrDamaged = errors.New("the record is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: in the log, %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// By returns an entry that has the caller of ctx.
func By(ctx context.Context) Entry {
	caller := CallerOf(ctx)
	return Entry{Caller: cmp.Or(caller.Name, localName()), Labels: caller.Labels, Traceparent: caller.Traceparent}
}

// As returns the entry with that event.
func (e Entry) As(event Event) Entry {
	e.Event = event
	return e
}

// Validate says why the log would refuse the entry, if it would.
func (e Entry) Validate() error {
	if !isOneLine(e.Subject) {
		return fmt.Errorf("the subject of an entry is one line of UTF-8, of at most %d bytes", maxTextBytes)
	}
	return Caller{Name: e.Caller, Labels: e.Labels}.Validate()
}

// line returns the entry's leaf.
func (e Entry) line() ([]byte, error) {
	if err := e.Validate(); err != nil {
		return nil, err
	}
	line, err := json.Marshal(e, json.Deterministic(true))
	if len(line) >= MaxLine {
		return nil, fmt.Errorf("an entry of %d bytes is over the limit of %d KiB", len(line), MaxLine>>10)
	}
	return line, err
}

// Parse reads a line. It passes over members that a later version may add.
func Parse(line []byte) (entry Entry, err error) {
	if json.Unmarshal(line, &entry) != nil || entry.Event == "" || entry.Time.IsZero() || entry.Index < 0 {
		return Entry{}, damaged("%.60q is not an entry", line)
	}
	return entry, nil
}

// Query selects entries. The zero value selects all.
type Query struct {
	// From is the first index.
	From int64
	// Since is the earliest time, and Until the first that is too late.
	Since, Until time.Time
	Caller       string
	Event        Event
	RunID        string
}

// Validate refuses a query that could select nothing.
func (q Query) Validate() error {
	if !q.Until.IsZero() && q.Until.Before(q.Since) {
		return errors.New("the period ends before it starts")
	}
	if q.Event != "" && !slices.Contains(events, q.Event) {
		return fmt.Errorf("there is no event %.40q, only %q", q.Event, events)
	}
	return nil
}

func (q Query) begun(e Entry) bool { return e.Index >= q.From && !e.Time.Before(q.Since) }
func (q Query) over(e Entry) bool  { return !q.Until.IsZero() && !e.Time.Before(q.Until) }

// Selects reports whether the query selects an entry.
func (q Query) Selects(e Entry) bool {
	return q.begun(e) && !q.over(e) &&
		(q.Caller == "" || q.Caller == e.Caller) && (q.Event == "" || q.Event == e.Event) && (q.RunID == "" || q.RunID == e.RunID)
}
