// Package runs looks after a host's artifacts folder: it lists and removes runs,
// and frees what none of them uses. It verifies nothing.
package runs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/execute"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/log"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// Query selects runs of the artifacts folder. The zero value selects all.
type Query struct {
	// Since is the earliest time of sealing, and Until the first that is too late.
	Since, Until time.Time
	Outcome      record.Outcome
	// Module is a module's SHA-256, or the start of it.
	Module string
	// Document is the id of one that the run's corpus holds, cited or not.
	Document string
	// After is the cursor that the page before returned, and Limit, if
	// positive, the size of a page.
	After string
	Limit int
}

// ErrQuery means that a [Query] is malformed.
var ErrQuery = errors.New("invalid query")

// Entry is what the log and a run's own files say of it, unverified. What
// they do not say is empty.
type Entry struct {
	RunID    string          `json:"run_id"`
	RunDir   string          `json:"run_dir,omitzero"`
	SealedAt time.Time       `json:"sealed_at"`
	Mode     record.Mode     `json:"mode"`
	Outcome  record.Outcome  `json:"outcome"`
	Question string          `json:"question"`
	Modules  []record.Digest `json:"modules"`
	Corpus   record.Digest   `json:"corpus,omitzero"`
}

// Dir returns the folder of the run that has this whole id, or [host.ErrNoRun].
// It never takes id for a path, and so suits one from an untrusted caller.
func Dir(h *host.Host, id string) (string, error) {
	if !store.ValidID(id) {
		return "", fmt.Errorf("%w: %.80q", host.ErrNoRun, id)
	}
	_, dir, err := store.Open(h.Options().ArtifactsDir).Find(id)
	return dir, err
}

// List returns a page of runs, newest first, and a cursor if more follow.
func List(ctx context.Context, h *host.Host, query Query) (page []Entry, next string, err error) {
	return NewLister(h).List(ctx, query)
}

// Lister is for a program that lists runs again and again: it reads of their log
// only what is new. It is safe for concurrent use.
type Lister struct{ store *store.Store }

// NewLister returns one for a host's artifacts folder.
func NewLister(h *host.Host) *Lister { return &Lister{store.Open(h.Options().ArtifactsDir)} }

// List is as the function [List].
func (l *Lister) List(ctx context.Context, query Query) (page []Entry, next string, err error) {
	page, next, err = list(ctx, l.store, query)
	for i := range page {
		var spec record.Spec
		if peek(page[i].RunDir, record.SpecFile, &spec) {
			page[i].Question = spec.Description
		}
	}
	return page, next, err
}

// list is [List] without the questions, and so opens hardly any run.
func list(ctx context.Context, s *store.Store, query Query) (page []Entry, next string, err error) {
	query.Module = strings.ToLower(strings.TrimPrefix(query.Module, "sha256:"))
	if strings.Trim(query.Module, "0123456789abcdef") != "" {
		return nil, "", hint.Wrap(fmt.Errorf("%w: %.80q is not the start of a SHA-256", ErrQuery, query.Module), "`spanseal show RUN` gives each module's digest")
	}
	if outcomes := []record.Outcome{record.Answered, record.Insufficient, record.Failed, record.Interrupted}; query.Outcome != "" && !slices.Contains(outcomes, query.Outcome) {
		return nil, "", hint.Wrap(fmt.Errorf("%w: there is no outcome %.80q", ErrQuery, query.Outcome), "the outcomes are %q", outcomes)
	}
	var failure error
	holds, outcome, module := map[record.Digest]bool{}, []byte(query.Outcome), []byte(query.Module)
	entries, next, err := s.List(store.Query{After: query.After, Limit: query.Limit, Match: func(entry store.Entry) bool {
		if failure != nil || ctx.Err() != nil || entry.Time.Before(query.Since) || (!query.Until.IsZero() && !entry.Time.Before(query.Until)) {
			return false
		}
		// Searching a summary's text is far quicker than decoding it.
		if entry.Summary != nil && (!bytes.Contains(entry.Summary, outcome) || !bytes.Contains(entry.Summary, module)) {
			return false
		}
		run := listed(entry)
		if (query.Outcome != "" && run.Outcome != query.Outcome) || (query.Module != "" && !run.usesModule(query.Module)) {
			return false
		}
		if _, known := holds[run.Corpus]; query.Document != "" && (!known || run.Mode == "") {
			holds[run.Corpus], failure = run.holdsDocument(query.Document)
		}
		if query.Document != "" && !holds[run.Corpus] {
			return false
		}
		page = append(page, run)
		return true
	}})
	if errors.Is(err, store.ErrCursor) {
		err = fmt.Errorf("%w: %w", ErrQuery, err)
	}
	if err := errors.Join(err, failure, ctx.Err()); err != nil {
		return nil, "", err
	}
	return page[:len(entries)], next, nil
}

func listed(entry store.Entry) Entry {
	var summary log.Entry
	if json.Unmarshal(entry.Summary, &summary) != nil {
		var run record.Run
		if peek(entry.Dir, record.MetaFile, &run.Meta) {
			summary = execute.Summarise(&run)
		}
	}
	return Entry{
		RunID: entry.ID, RunDir: entry.Dir, SealedAt: entry.Time,
		Mode: summary.Mode, Outcome: summary.Outcome, Modules: summary.Modules, Corpus: summary.CorpusDigest,
	}
}

// peek reads one small file of a run, and reports whether it could.
func peek(dir, name string, model any) bool {
	folder, err := store.OpenDir(dir)
	if err != nil {
		return false
	}
	text, err := store.ReadFile(folder, name, 2*record.MaxSpecBytes)
	return err == nil && json.Unmarshal(text, model) == nil
}

func (r Entry) usesModule(prefix string) bool {
	return slices.ContainsFunc(r.Modules, func(module record.Digest) bool { return strings.HasPrefix(string(module), prefix) })
}

// holdsDocument does not guess about a damaged run, since the answer decides
// what is deleted.
func (r Entry) holdsDocument(id string) (holds bool, err error) {
	var snapshot *corpus.Snapshot
	if r.Mode == "" {
		err = fmt.Errorf("%s cannot be read", record.MetaFile)
	} else if r.Corpus == "" {
		return false, nil
	} else if snapshot, err = r.openCorpus(); err == nil {
		holds, err = snapshot.Holds(id)
	}
	if err != nil {
		err = fmt.Errorf("%w: the corpus of %s cannot be searched: %w", host.ErrDamaged, r.RunID, err)
	}
	return holds, hint.Wrap(err, "restore that run, or remove it by its id")
}

func (r Entry) openCorpus() (*corpus.Snapshot, error) {
	folder, err := store.OpenDir(r.RunDir)
	if err != nil {
		return nil, err
	}
	return corpus.Open(r.Corpus, blob.FromRun(folder))
}
