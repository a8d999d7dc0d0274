// Package runs looks after a host's artifacts folder. It lists and searches past
// askings, asks them again of today's documents, removes runs, withdraws a
// document, and frees what no run uses.
package runs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/internal/corpus"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/locate"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/internal/verify"
	"github.com/spanseal/spanseal/host/record"
)

// Dir returns the folder of the run that has this whole id, or [host.ErrNoRun].
// It never takes id for a path, and so suits one from an untrusted caller.
func Dir(h *host.Host, id string) (string, error) {
	if !store.ValidID(id) {
		return "", fmt.Errorf("%w: %.80q", host.ErrNoRun, id)
	}
	_, dir, err := store.Open(h.Options().ArtifactsDir).Find(id)
	return dir, err
}

// List returns a page of askings, newest first, and a cursor if more follow. A run
// that was asked for twice is listed twice.
func List(ctx context.Context, h *host.Host, query Query) (page []Entry, next string, err error) {
	return NewLister(h).List(ctx, query)
}

// Lister is for a program that lists again and again: it reads only what is new,
// whichever process made it. It is safe for concurrent use.
type Lister struct {
	host *host.Host
	// store is that of the artifacts folder, or else named has the runs by their ids.
	store  *store.Store
	named  map[string]locate.Run
	close  func()
	oneRun bool

	history history
	learner learner
}

// NewLister returns one for a host's artifacts folder.
func NewLister(h *host.Host) *Lister {
	return &Lister{host: h, store: store.Open(h.Options().ArtifactsDir)}
}

func openFolder(dir string) (stored verify.Stored, err error) {
	stored.FS, err = store.OpenDir(dir)
	return stored, err
}

// Mark records whether verification found a run damaged, for later listings to show.
func (l *Lister) Mark(id string, damaged bool) {
	if damaged {
		_, _ = l.askings() // the next listing meets the same error
	}
	if run := l.history.find(id); run != nil {
		run.damaged.Store(damaged)
	}
}

// List is as the function [List].
func (l *Lister) List(ctx context.Context, query Query) (page []Entry, next string, err error) {
	if query, err = query.checked(); err != nil {
		return nil, "", err
	}
	askings, err := l.askings()
	if err != nil {
		return nil, "", err
	}
	if askings, err = before(askings, query.After); err != nil {
		return nil, "", err
	}
	// Going back a stretch at a time, a first page reads few runs that it does not show.
	const stretch = 512
	selector := selector{Lister: l, query: query, search: newSearch(query), holds: map[record.Digest]bool{}}
	var found []*asking
	for len(askings) > 0 && (query.Limit <= 0 || len(found) <= query.Limit) {
		start := max(len(askings)-stretch, 0)
		if found, err = selector.add(ctx, found, askings[start:]); err != nil {
			return nil, "", err
		}
		askings = askings[:start]
	}
	if query.Limit > 0 && len(found) > query.Limit {
		found, next = found[:query.Limit], found[query.Limit-1].cursor()
	}
	page = make([]Entry, len(found))
	err = parallel.Each(ctx, parallel.UpTo(len(found)), func(i int) error {
		page[i] = l.entry(found[i])
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	return slices.DeleteFunc(page, func(e Entry) bool { return e.Absent && !query.Absent }), next, nil
}

// selector applies one query.
type selector struct {
	*Lister
	query  Query
	search search
	// holds says of each corpus whether it has the query's document.
	holds map[record.Digest]bool
	// candidates is reused from one stretch to the next.
	candidates []*asking
}

// add appends those of some askings that the query selects, newest first.
func (s *selector) add(ctx context.Context, found, askings []*asking) ([]*asking, error) {
	s.candidates = s.candidates[:0]
	for _, a := range slices.Backward(askings) {
		if s.query.selects(a) {
			s.candidates = append(s.candidates, a)
		}
	}
	if s.search.wanted() {
		if err := s.learn(ctx, s.candidates); err != nil {
			return nil, err
		}
	}
	for _, a := range s.candidates {
		if s.search.wanted() && !s.search.finds(a.run) {
			continue
		}
		holds, err := s.holdsDocument(a)
		if err != nil {
			return nil, err
		}
		if holds {
			found = append(found, a)
		}
	}
	return found, ctx.Err()
}

// holdsDocument does not guess about a damaged run, since the answer may decide
// what is deleted.
func (s *selector) holdsDocument(a *asking) (bool, error) {
	if s.query.Document == "" {
		return true, nil
	}
	// Few runs need be opened to learn that their corpus lacks it.
	if holds, known := s.holds[a.facts.Value().corpus]; known && !holds {
		return false, nil
	}
	holds, err := s.corpusHolds(a.id)
	if err != nil {
		return false, hint.Wrap(fmt.Errorf("the corpus of %s cannot be searched: %w", a.id, unreadable(err)), "restore that run, or remove it by its id")
	}
	return holds, nil
}

func (s *selector) corpusHolds(id string) (bool, error) {
	stored, err := s.open(id)
	if err != nil || len(stored.Withheld) > 0 {
		return false, nil // the run has gone, or an export left its corpus out
	}
	digest, err := corpusDigestIn(stored.FS)
	if holds, known := s.holds[digest]; known || digest == "" {
		return holds, err
	}
	snapshot, err := corpus.Open(digest, blob.FromRun(stored.FS))
	if err != nil {
		return false, err
	}
	s.holds[digest], err = snapshot.Holds(s.query.Document)
	return s.holds[digest], err
}

// read returns the gist of an asking's run, and whether that is as it was sealed.
func (l *Lister) read(a *asking) (g gist, sound bool, err error) {
	stored, err := l.open(a.id)
	if err == nil {
		g, err = readGist(stored.FS)
	}
	return g, g.manifest != "" && (a.manifest == "" || a.manifest == g.manifest), err
}

// entry reads the run afresh, so that a listing never shows text that has gone.
func (l *Lister) entry(a *asking) Entry {
	facts := a.facts.Value()
	e := Entry{
		RunID: a.id, SealedAt: a.time, Caller: facts.caller, Mode: facts.mode, Outcome: facts.outcome,
		Corpus: facts.corpus, CorpusName: facts.corpusName, Preset: facts.preset, supplied: facts.supplied,
	}
	if a.index != unlogged {
		e.Index = new(a.index)
	}
	for module := range strings.FieldsSeq(facts.modules) {
		e.Modules = append(e.Modules, record.Digest(module))
	}
	g, sound, err := l.read(a)
	if !sound {
		if _, err := l.open(a.id); errors.Is(err, fs.ErrNotExist) {
			e.Absent, e.Removed = true, a.run.removed.Load()
			return e
		}
	}
	e.RunDir = l.dir(a.id)
	e.Question, e.Answer, e.GivenAnswer, e.Sources = g.question, g.answer, g.given, g.sources
	e.Damaged = (!sound && !verify.Unavailable(err)) || a.run.damaged.Load()
	return e
}
