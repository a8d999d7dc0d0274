// Package eval measures how well a preset answers questions whose right
// results are known. Every case is a sealed run like any other.
package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/record"
)

// Runner makes runs, as [host.Runner] does.
type Runner interface {
	Run(ctx context.Context, spec record.Spec) (*host.Result, error)
	Search(ctx context.Context, query string, topK int) (*host.Result, error)
}

// Options say how a suite is run.
type Options struct {
	batch.Options
	// Progress, if set, is told of each case, in order.
	Progress func(CaseResult)
}

// Run runs every case, unless one expects a document that its corpus lacks. If the batch
// stops early there is no report, only the error of [batch.Run].
func (s *Suite) Run(ctx context.Context, runner Runner, options Options) (*Report, error) {
	if err := s.checkDocuments(ctx, runner); err != nil {
		return nil, err
	}
	jobs := func(yield func(batch.Job) bool) {
		for _, c := range s.Cases {
			if !yield(batch.Job{Line: c.Line, Spec: c.Spec}) {
				return
			}
		}
	}
	run := runner.Run
	if s.Retrieval {
		run = func(ctx context.Context, spec record.Spec) (*host.Result, error) {
			return searchDocuments(ctx, runner, spec.Description)
		}
	}
	report := &Report{Cases: make([]CaseResult, 0, len(s.Cases))}
	summary, err := batch.Run(ctx, jobs, run, options.Options, func(job batch.Job) error {
		result := s.Cases[len(report.Cases)].judge(job)
		report.Cases = append(report.Cases, result)
		if options.Progress != nil {
			options.Progress(result)
		}
		return nil
	})
	if err == nil && ctx.Err() != nil {
		err = batch.ErrInterrupted
	}
	if err != nil {
		return nil, err
	}
	report.Blocked = summary.Blocked
	report.total()
	return report, nil
}

// checkDocuments keeps a mistyped id from passing for a wrong answer. Only a
// runner that can list its documents, as [host.Runner] can, is asked.
func (s *Suite) checkDocuments(ctx context.Context, runner Runner) error {
	corpus, knows := runner.(interface {
		Lacks(ctx context.Context, spec record.Spec, docID string) (bool, error)
	})
	for _, c := range s.Cases {
		if !knows || c.Expected.DocID == "" {
			continue
		}
		lacks, err := corpus.Lacks(ctx, c.Spec, c.Expected.DocID)
		if lacks {
			err = hint.Wrap(fmt.Errorf("the corpus has no document %q", c.Expected.DocID), "a file's doc_id is its path within the corpus")
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", s.File, c.Line, err)
		}
	}
	return nil
}

// searchDocuments widens a search until its passages come from enough
// documents, or there are no more.
func searchDocuments(ctx context.Context, runner Runner, query string) (*host.Result, error) {
	for topK := 2 * cutoff; ; topK = min(4*topK, record.MaxTopK) {
		result, err := runner.Search(ctx, query, topK)
		if err != nil || len(result.Hits) < topK || len(documents(result.Hits)) == cutoff || topK == record.MaxTopK {
			return result, err
		}
	}
}

// errNoCorpus keeps a forgotten corpus from passing for caution.
var errNoCorpus = errors.New("the run had no documents; name a corpus")

func (c Case) lacksSources(result *host.Result) bool {
	return (c.Expected.Span != nil && result.Summary.Documents == 0) ||
		slices.ContainsFunc(result.Findings, func(f record.Finding) bool { return f.Code == "no_sources" })
}

func (c Case) judge(job batch.Job) CaseResult {
	judged := CaseResult{Line: c.Line, ID: c.Spec.ID, Question: c.Spec.Description, Expected: c.Expected}
	result, err := job.Result, job.Failure()
	if result != nil {
		judged.RunID = result.RunID
	}
	if err == nil && c.lacksSources(result) {
		err = errNoCorpus
	}
	switch {
	case err != nil:
		judged.Verdict, judged.Error = Failed, err.Error()
	case c.Expected.Relevant != nil:
		judged.Verdict, judged.Ranking = Ranked, documents(result.Hits)
		judged.Scores = new(score(judged.Ranking, c.Expected.Relevant))
	default:
		judged.Verdict, judged.Found = judgeAnswer(c.Expected, result)
		if result.Answer != nil {
			judged.Answer = *result.Answer
		}
		judged.Cited = bestSupport(result)
		if judged.Cited != nil {
			judged.QuoteLength = quoteLength(judged.Cited.Quote)
		}
	}
	return judged
}
