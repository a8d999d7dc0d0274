// Package corrections keeps what readers say is wrong with answers, and turns it
// into a suite that package eval runs.
//
// Each correction is an entry of the log, which has its salted digest, and a small
// file beside the log. Neither holds any text: the question and the right passage
// are read from the run, so removing a run or withdrawing a document leaves none
// of them behind here.
package corrections

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/disk"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/runs"
)

// Kind is what a reader says.
type Kind string

// Kinds of correction.
const (
	Wrong        Kind = "wrong"        // the answer is, and they do not know the right one
	Unanswerable Kind = "unanswerable" // the documents have no answer
	Passage      Kind = "passage"      // the answer stands at a span of a document
)

// Correction is a reader's word on one run.
type Correction struct {
	Kind Kind `json:"kind"`
	// DocID and Span are a [Passage]'s, in the run's own corpus.
	DocID string    `json:"doc_id,omitzero"`
	Span  *abi.Span `json:"doc_span,omitzero"`
}

// Logged is a correction with what the log says of it.
type Logged struct {
	Correction
	Entry  int64     `json:"entry"`
	Time   time.Time `json:"time"`
	Caller string    `json:"caller"`
	RunID  string    `json:"run_id"`
	Corpus string    `json:"corpus,omitzero"`
	// Question and Quote are set by [Read].
	Question string `json:"question,omitzero"`
	Quote    string `json:"quote,omitzero"`
}

// ErrInvalid means that a correction does not fit its run.
var ErrInvalid = errors.New("invalid correction")

// maxPassage bounds a passage, in bytes.
const maxPassage = 8 << 10

// salted is the content of a correction's file, whose name is ENTRY.RUN_ID.json.
type salted struct {
	Correction
	Salt string `json:"salt"`
}

func folder(h *host.Host) string {
	return filepath.Join(h.Options().ArtifactsDir, store.CorrectionsDir)
}

// Add logs a correction of a run under the caller of ctx. corpus is the name that
// the run's corpus was asked by.
func Add(ctx context.Context, h *host.Host, run *host.Review, corpus string, c Correction) (Logged, error) {
	if err := c.fits(run); err != nil {
		return Logged{}, err
	}
	content, err := json.Marshal(salted{c, rand.Text()})
	if err != nil {
		return Logged{}, err
	}
	if err := os.MkdirAll(folder(h), disk.PrivateDir); err != nil {
		return Logged{}, err
	}
	entry, err := h.Log().Append(ctx, host.LogEntry{
		Event: host.EventCorrection, RunID: run.RunID, Corpus: corpus, Subject: string(c.Kind), Digest: record.Sum(content),
	})
	if err != nil {
		return Logged{}, err
	}
	path := filepath.Join(folder(h), fmt.Sprintf("%d.%s.json", entry.Index, run.RunID))
	if err := disk.WriteFile(path, content); err != nil {
		return Logged{}, err
	}
	return logged(c, entry), new(disk.Syncer).Sync(path, folder(h), h.Options().ArtifactsDir)
}

func logged(c Correction, entry host.LogEntry) Logged {
	return Logged{Correction: c, Entry: entry.Index, Time: entry.Time, Caller: entry.Caller, RunID: entry.RunID, Corpus: entry.Corpus}
}

func (c Correction) fits(run *host.Review) error {
	invalid := func(format string, args ...any) error {
		return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
	}
	kinds := []Kind{Wrong, Unanswerable, Passage}
	switch {
	case !slices.Contains(kinds, c.Kind):
		return invalid("the kinds are %q", kinds)
	case run.Mode != record.ModeAsk:
		return invalid("the run is a %s, and not a question", run.Mode)
	case (c.Kind == Passage) != (c.DocID != "") || (c.Kind == Passage) != (c.Span != nil):
		return invalid("a passage, and no other kind, has a document and a span")
	case c.Kind != Passage:
		return nil
	case c.Span.Len() > maxPassage:
		return invalid("the passage is over %d bytes long", maxPassage)
	}
	quote, err := c.quote(run)
	if err == nil && quote == "" {
		return invalid("the passage has no text")
	}
	return err
}

func (c Correction) quote(run *host.Review) (string, error) {
	documents, err := run.Library()
	if err != nil {
		return "", err
	}
	text, err := documents.Text(c.DocID, *c.Span)
	return strings.TrimSpace(text), err
}

// Query selects corrections. The zero value selects all.
type Query struct {
	RunID, Caller, Corpus string
	// Before, if positive, is the first entry that is too late, and Limit the most to list.
	Before int64
	Limit  int
}

// List returns corrections, newest first. It passes over a file that the log does
// not vouch for, such as one that was edited.
func List(h *host.Host, query Query) (found []Logged, err error) {
	files, err := disk.ReadDir(folder(h))
	if err != nil {
		return nil, err
	}
	type numbered struct {
		entry int64
		name  string
	}
	var wanted []numbered
	for _, file := range files {
		number, rest, _ := strings.Cut(file.Name(), ".")
		entry, err := strconv.ParseInt(number, 10, 64)
		if err == nil && strings.HasPrefix(rest, query.RunID) && (query.Before <= 0 || entry < query.Before) {
			wanted = append(wanted, numbered{entry, file.Name()})
		}
	}
	slices.SortFunc(wanted, func(a, b numbered) int { return cmp.Compare(b.entry, a.entry) })
	for _, file := range wanted {
		one, err := load(h, file.entry, file.name)
		if err != nil {
			return nil, err
		}
		if one != nil && query.selects(*one) {
			found = append(found, *one)
		}
		if query.Limit > 0 && len(found) == query.Limit {
			break
		}
	}
	return found, nil
}

func (q Query) selects(c Logged) bool {
	return (q.RunID == "" || q.RunID == c.RunID) && (q.Caller == "" || q.Caller == c.Caller) && (q.Corpus == "" || q.Corpus == c.Corpus)
}

// load returns nil unless the log's entry of that index has the file's digest.
func load(h *host.Host, index int64, name string) (*Logged, error) {
	content, err := os.ReadFile(filepath.Join(folder(h), name))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil // its document has just been withdrawn
	}
	if err != nil {
		return nil, err
	}
	for entry, err := range h.Log().Entries(host.LogQuery{From: index}) {
		if err != nil || entry.Event != host.EventCorrection || entry.Digest != record.Sum(content) {
			return nil, err
		}
		var kept salted
		err = json.Unmarshal(content, &kept)
		return new(logged(kept.Correction, entry)), err //nolint:staticcheck // only the first entry is wanted
	}
	return nil, nil
}

// Read gives corrections the questions and quotes of their runs, which it verifies.
// It leaves out those whose run is gone or damaged. One whose run has lost its
// corpus has no quote.
func Read(ctx context.Context, h *host.Host, listed []Logged) (read []Logged, err error) {
	for _, one := range listed {
		switch err := one.read(ctx, h); {
		case err == nil, errors.Is(err, host.ErrWithheld):
			read = append(read, one)
		case !errors.Is(err, host.ErrNoRun) && !errors.Is(err, host.ErrDamaged):
			return nil, err
		}
	}
	return read, nil
}

func (l *Logged) read(ctx context.Context, h *host.Host) error {
	dir, err := runs.Dir(h, l.RunID)
	if err != nil {
		return err
	}
	run, err := h.Review(ctx, dir)
	if err != nil {
		return err
	}
	defer run.Close()
	l.Question = run.Question
	if l.Kind == Passage {
		l.Quote, err = l.quote(run)
	}
	return err
}
