package runs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Query selects askings. The zero value selects all.
type Query struct {
	// Text is words that must all be in the question or the answer, whatever their
	// case and accents. A word may also be the start of a run's id.
	Text string
	// Since is the earliest time, and Until the first that is too late.
	Since, Until time.Time
	// Caller and Corpus are names, as the log has them.
	Caller, Corpus string
	Outcome        record.Outcome
	// Module is a module's SHA-256, or the start of it.
	Module string
	// Cites is the id of a document among the run's [Entry.Sources], and Document
	// that of one which its corpus holds, cited or not.
	Cites, Document string
	// Allow, if set, must accept the names of the asking's corpus and preset.
	Allow func(corpus, preset string) bool
	// Absent adds the askings whose run is no longer there.
	Absent bool
	// After is the cursor that the page before returned, and Limit, if
	// positive, the size of a page.
	After string
	Limit int
}

// ErrQuery means that a [Query] is malformed.
var ErrQuery = errors.New("invalid query")

// Entry is one asking of a run, as the log and the run's own files give it. What
// they do not say is empty.
type Entry struct {
	RunID  string `json:"run_id"`
	RunDir string `json:"run_dir,omitzero"`
	// Index is the asking's place in the log. A run that was copied in by hand has none.
	Index *int64 `json:"entry,omitzero"`
	// SealedAt is when this asking was given its run. An export without a log does not say.
	SealedAt time.Time      `json:"sealed_at,omitzero"`
	Caller   string         `json:"caller,omitzero"`
	Mode     record.Mode    `json:"mode"`
	Outcome  record.Outcome `json:"outcome"`
	Question string         `json:"question"`
	Answer   string         `json:"answer,omitzero"`
	// GivenAnswer is the one that a check was given. Answer has only what it validated.
	GivenAnswer string `json:"given_answer,omitzero"`
	// Sources are the documents that the answer cites, or that a search found.
	Sources []string        `json:"sources"`
	Modules []record.Digest `json:"modules"`
	// Corpus is the digest of the corpus, and CorpusName what it was called.
	Corpus     record.Digest `json:"corpus,omitzero"`
	CorpusName string        `json:"corpus_name,omitzero"`
	Preset     string        `json:"preset,omitzero"`
	// Damaged means that the run is known not to be whole: the files that give
	// this entry are not those that were sealed, or see [Lister.Mark]. A run
	// without the mark has not been verified.
	Damaged bool `json:"damaged,omitzero"`
	// Absent means that the run is no longer there, and Removed that the log says why.
	Absent  bool `json:"absent,omitzero"`
	Removed bool `json:"removed,omitzero"`

	// supplied means that the documents came with the question.
	supplied bool
}

// maxQueryText bounds [Query.Text], in bytes.
const maxQueryText = 1000

// checked returns the query in the form that [Query.selects] takes.
func (q Query) checked() (Query, error) {
	q.Module = strings.ToLower(strings.TrimPrefix(q.Module, "sha256:"))
	outcomes := []record.Outcome{record.Answered, record.Insufficient, record.Failed, record.Interrupted}
	switch {
	case strings.Trim(q.Module, hexDigits) != "":
		return q, hint.Wrap(fmt.Errorf("%w: %.80q is not the start of a SHA-256", ErrQuery, q.Module), "`spanseal show RUN` gives each module's digest")
	case q.Outcome != "" && !slices.Contains(outcomes, q.Outcome):
		return q, hint.Wrap(fmt.Errorf("%w: there is no outcome %.80q", ErrQuery, q.Outcome), "the outcomes are %q", outcomes)
	case len(q.Text) > maxQueryText:
		return q, fmt.Errorf("%w: the words to find have %d bytes, over the limit of %d", ErrQuery, len(q.Text), maxQueryText)
	case !q.Until.IsZero() && q.Until.Before(q.Since):
		return q, fmt.Errorf("%w: the period ends before it starts", ErrQuery)
	}
	return q, nil
}

const hexDigits = "0123456789abcdef"

// selects applies the parts of the query that the log alone can answer.
func (q *Query) selects(a *asking) bool {
	facts := a.facts.Value()
	return (q.Absent || a.run.present.Load()) &&
		!a.time.Before(q.Since) && (q.Until.IsZero() || a.time.Before(q.Until)) &&
		(q.Caller == "" || q.Caller == facts.caller) &&
		(q.Corpus == "" || q.Corpus == facts.corpusName) &&
		(q.Outcome == "" || q.Outcome == facts.outcome) &&
		(q.Module == "" || strings.Contains(facts.modules, " "+q.Module)) &&
		(q.Allow == nil || q.Allow(facts.corpusName, facts.preset))
}
