package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/parallel"
	"github.com/spanseal/spanseal/host/internal/store"
	"github.com/spanseal/spanseal/host/record"
)

// Verdict is what a recheck makes of a run.
type Verdict string

// Verdicts.
const (
	Same          Verdict = "same"            // today gives the same answer, from the same documents
	Changed       Verdict = "changed"         // it gives another, though the earlier quotes are still there
	Stale         Verdict = "stale"           // a quote of the earlier answer has gone
	CouldNotCheck Verdict = "could_not_check" // today's answer is not known
)

// Rechecked is one run's answer beside today's.
type Rechecked struct {
	RunID      string  `json:"run_id"`
	Verdict    Verdict `json:"verdict"`
	CorpusName string  `json:"corpus_name,omitzero"`
	Question   string  `json:"question"`
	Answer     string  `json:"answer,omitzero"`
	// NewOutcome is empty if today's result is not known, and Reason then says why.
	NewOutcome record.Outcome `json:"new_outcome,omitzero"`
	NewAnswer  string         `json:"new_answer,omitzero"`
	// NewRunID is set if the question was put to the outside, which is always sealed.
	NewRunID string `json:"new_run_id,omitzero"`
	// Gone are the quotes that make the run stale.
	Gone []host.Quote `json:"gone"`
	// Reused counts the replies of the outside that were taken from the earlier run.
	Reused int    `json:"reused_replies,omitzero"`
	Reason string `json:"reason,omitzero"`
}

// RecheckOptions say how questions are asked again.
type RecheckOptions struct {
	// Run is the base for each. Its Corpus and Preset, if set, replace a run's own.
	Run host.RunOptions
	// Outside lets a run reach a model or the network, as [host.Runner.Recheck] says.
	Outside bool
	// Runner, if set, gives the runner for some options. Their Corpus is the name in
	// the log, which is otherwise taken for a path unless the project has it.
	Runner func(context.Context, host.RunOptions) (*host.Runner, error)
}

// Recheck asks the questions of some of the lister's entries again, with today's
// corpus and plugins. It returns a result for each run, in order. Single calls have
// no question, and are left out.
func (l *Lister) Recheck(ctx context.Context, entries []Entry, options RecheckOptions) ([]Rechecked, error) {
	seen := map[string]bool{}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		repeat := seen[e.RunID]
		seen[e.RunID] = true
		return repeat || e.Mode == record.ModeCall || e.Absent
	})
	const mostRunners = 64
	r := rechecker{l, options, memo.New[runnerKey, *host.Runner](mostRunners)}
	// A mistake in the options is one error, and not a verdict on every run.
	if run := options.Run; run.Corpus != "" || run.Preset != "" {
		runner, err := l.host.Runner(ctx, run)
		if err == nil {
			err = runner.Pin(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	results := make([]Rechecked, len(entries))
	var done atomic.Int64
	err := parallel.Each(ctx, parallel.UpTo(len(entries)), func(i int) error {
		results[i] = r.recheck(ctx, entries[i])
		l.host.Options().Progress(host.Progress{Task: "Asking again", Done: done.Add(1), Total: int64(len(entries))})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

type rechecker struct {
	*Lister
	options RecheckOptions
	runners *memo.Memo[runnerKey, *host.Runner]
}

type runnerKey struct {
	corpus, preset, encoding string
	// include and exclude are globs, one to a line.
	include, exclude string
	// supplied means that the documents came with the question.
	supplied bool
}

func (r rechecker) recheck(ctx context.Context, entry Entry) Rechecked {
	result := Rechecked{RunID: entry.RunID, Verdict: CouldNotCheck, CorpusName: entry.CorpusName, Question: entry.Question, Answer: entry.Answer}
	found, err := r.ask(ctx, entry)
	if err != nil {
		result.Reason = reasonOf(err)
		return result
	}
	result.Gone, result.Reused = found.Gone, found.Reused
	if today := found.Today; today != nil {
		result.NewOutcome, result.NewRunID = today.Outcome, today.RunID
		if today.Answer != nil {
			result.NewAnswer = *today.Answer
		}
		if !today.Done() {
			result.Reason = today.Notice
		}
	} else {
		result.Reason = reasonOf(found.Unknown)
	}
	switch {
	case len(found.Gone) > 0:
		result.Verdict = Stale
	case found.Same:
		result.Verdict = Same
	case found.Today != nil:
		result.Verdict = Changed
	}
	return result
}

func reasonOf(err error) string { return strings.TrimSuffix(err.Error()+"; "+host.Hint(err), "; ") }

func (r rechecker) ask(ctx context.Context, entry Entry) (*host.Recheck, error) {
	stored, err := r.open(entry.RunID)
	if err != nil {
		return nil, err
	}
	earlier, err := r.host.ReviewFiles(ctx, stored.FS, entry.RunID, stored.Withheld...)
	if errors.Is(err, host.ErrDamaged) {
		r.Mark(entry.RunID, true)
	}
	if err != nil {
		return nil, err
	}
	key := runnerKey{corpus: cmp.Or(r.options.Run.Corpus, entry.CorpusName), preset: cmp.Or(r.options.Run.Preset, earlier.Preset)}
	key.supplied = entry.supplied || len(earlier.Run.Spec.Sources) > 0
	if r.options.Runner == nil {
		r.asItWasRead(&key, entry, earlier.Run.Meta.Descriptor.Filter)
	}
	constraints, _ := earlier.Run.Spec.ParseConstraints() // verification has read them
	unnamed := key.corpus == "" && !key.supplied && constraints.CorpusPath == "" && earlier.Run.Meta.Descriptor.Corpus != ""
	if unnamed && len(r.host.Names().Corpora) > 1 {
		// Asking the default one would call sound answers stale.
		return nil, hint.Wrap(errors.New("nothing says which of the project's corpora it was asked of"), "name that with RunOptions.Corpus")
	}
	runner, err := r.runners.Get(ctx, key, func() (*host.Runner, error) { return r.runner(ctx, key) })
	if errors.Is(err, errNoCorpus) && constraints.CorpusPath != "" {
		// The log has only the last name of a path, and the spec the whole.
		key.corpus = ""
		runner, err = r.runners.Get(ctx, key, func() (*host.Runner, error) { return r.runner(ctx, key) })
	}
	if err != nil {
		return nil, err
	}
	return runner.Recheck(ctx, earlier, r.options.Outside)
}

// asItWasRead has a folder that was named by its path found again, and read in the
// same way. Otherwise an answer would seem to change though no document had.
func (r rechecker) asItWasRead(key *runnerKey, entry Entry, filter *record.Filter) {
	if source, found := store.Open(r.host.Options().ArtifactsDir).Source(entry.CorpusName, entry.Corpus); found {
		key.corpus, key.encoding = cmp.Or(r.options.Run.Corpus, source.Path), source.Encoding
	}
	if filter != nil && filter.Corpus == "" && !slices.Contains(r.host.Names().Corpora, key.corpus) {
		key.include, key.exclude = strings.Join(filter.Include, "\n"), strings.Join(filter.Exclude, "\n")
	}
}

func globsOf(lines string) []string {
	return strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' })
}

var errNoCorpus = errors.New("neither the project nor the working folder has its corpus")

func (r rechecker) runner(ctx context.Context, key runnerKey) (*host.Runner, error) {
	options := r.options.Run
	options.Corpus, options.Preset, options.Encoding = key.corpus, key.preset, cmp.Or(options.Encoding, key.encoding)
	options.Include, options.Exclude = slices.Concat(options.Include, globsOf(key.include)), slices.Concat(options.Exclude, globsOf(key.exclude))
	if key.supplied {
		options.Corpus, options.Documents, options.Transient = "", []host.Document{}, true
	}
	if r.options.Runner != nil {
		return r.options.Runner(ctx, options)
	}
	if options.Corpus != "" && !slices.Contains(r.host.Names().Corpora, options.Corpus) {
		if _, err := os.Stat(options.Corpus); err != nil {
			return nil, hint.Wrap(fmt.Errorf("%w, %.200q", errNoCorpus, options.Corpus), "name it with RunOptions.Corpus")
		}
	}
	return r.host.Runner(ctx, options)
}
