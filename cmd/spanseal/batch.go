package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/record"
)

func batchCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "batch SPECS", GroupID: groupRun, Args: needs("SPECS"),
		Short: "Answer many specs on all cores, and print the results in order",
		Long:  "Answer many specs on all cores, and print the results in order.\n\nSPECS is a JSON Lines file with one spec a line; - is standard input.",
		Example: `  spanseal batch questions.jsonl --corpus ./policies --json > answers.jsonl
  spanseal batch questions.jsonl --preset model --rate 300/m --max-tokens 1000000 --resume`,
	}
	flags := addBatchFlags(cmd)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		file, err := openInput(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		flags.SpecDir = filepath.Dir(args[0])
		if flags.Workers != nil {
			flags.Concurrency = cmp.Or(flags.Concurrency, fleetRuns)
		}
		runner, err := flags.runner(cmd.Context(), h)
		if err != nil {
			return err
		}
		return a.runBatch(cmd.Context(), file, runner.Run, flags)
	})
	a.submitting(cmd, &flags.Workers)
	return cmd
}

// batchFlags are those of every command that makes many runs.
type batchFlags struct {
	*runFlags
	batch.Options
	rate rate
}

func addBatchFlags(cmd *cobra.Command) *batchFlags {
	f, flags := &batchFlags{runFlags: addRunFlags(cmd).withModel(cmd)}, cmd.Flags()
	flags.Var((*positive)(&f.Concurrency), "concurrency", "the most runs under way at once (default: several for each core)")
	flags.Var(&f.rate, "rate", "the most HTTP requests that plugins may send, such as 5/s, 300/m or 1000/h")
	flags.Var((*positive)(&f.MaxTokens), "max-tokens", "start no further run once models have charged this many tokens")
	flags.BoolVar(&f.Resume, "resume", false, "use the finished runs in the artifacts folder instead of making them again")
	return f
}

// runner returns one whose corpus has been read, so that a bad one is one error.
func (f *batchFlags) runner(ctx context.Context, h *host.Host) (*host.Runner, error) {
	if f.rate.interval > 0 {
		f.Pace = batch.Pace(f.rate.interval)
	}
	runner, err := h.Runner(ctx, f.RunOptions)
	if err != nil {
		return nil, err
	}
	return runner, runner.Pin(ctx)
}

// runBatch prints a run for each spec in a file, and ends the command.
func (a *app) runBatch(ctx context.Context, file *os.File, run batch.Func, flags *batchFlags) error {
	name, total := file.Name(), 0
	if file == os.Stdin {
		name = "standard input"
	} else if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && a.err.terminal {
		total = batch.Count(io.NewSectionReader(file, 0, info.Size()))
	}
	tally := a.tally(total)
	summary, err := batch.Run(ctx, batch.Read(file), run, flags.Options, func(job batch.Job) error {
		tally.add()
		a.showJob(name, job)
		return a.out.failed
	})
	tally.end()
	a.err.batchSummary(summary)
	switch {
	case err != nil:
		return a.stopped(err)
	case summary.Jobs() == 0:
		return fmt.Errorf("%s holds no spec", name)
	case !summary.Done():
		return couldNot
	case flags.failOnVerify && summary.Blocked > 0:
		return untrusted
	}
	return nil
}

// stopped ends a command whose batch did not reach its end.
func (a *app) stopped(err error) error {
	if !errors.Is(err, batch.ErrInterrupted) && !errors.Is(err, batch.ErrTokens) {
		return err
	}
	a.complain(err)
	a.err.line("%s run the same command with --resume to go on", a.err.dim("hint:"))
	return couldNot
}

// showJob prints one line for each job, so that the output lines up with the
// input, and says on standard error what went wrong.
func (a *app) showJob(name string, job batch.Job) {
	if job.Err == nil {
		a.show(job.Result, func(s *screen) { s.jobResult(job.Line, job.Result) })
		if job.Result.Outcome == record.Failed {
			a.complain(fmt.Errorf("%s: line %d: %w", name, job.Line, job.Failure()))
		}
		return
	}
	a.show(struct {
		Error string `json:"error"`
		Hint  string `json:"hint,omitzero"`
		Line  int    `json:"line"`
	}{job.Err.Error(), inFlags(host.Hint(job.Err)), job.Line}, func(s *screen) { s.line("%d  %s", job.Line, s.bad("not run")) })
	if !errors.Is(job.Err, batch.ErrInterrupted) {
		a.complain(fmt.Errorf("%s: line %d: %w", name, job.Line, job.Err))
	}
}

func (s *screen) jobResult(line int, r *host.Result) {
	outcome := s.careful(r.Outcome)
	switch r.Outcome {
	case record.Answered:
		outcome = s.good(r.Outcome)
	case record.Failed:
		outcome = s.bad(r.Outcome)
	}
	s.paragraph(compose("%d  %s  %s  ", line, s.dim(short(r.RunID)), outcome), r.Question)
	if r.Answer != nil {
		s.paragraph("    ", *r.Answer)
	} else if len(r.Closest) > 0 {
		s.paragraph("    "+s.dim("closest "), r.Closest[0].Line+" ("+r.Closest[0].Where+")")
	}
	s.doubts("    ", r.Doubts)
	for _, finding := range r.Findings {
		if finding.Severity != record.Warning && r.Done() {
			s.finding("    ", finding)
		}
	}
}

func (s *screen) batchSummary(summary batch.Summary) {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{summary.Answered, "answered"}, {summary.Insufficient, "with insufficient evidence"}, {summary.Failed, "failed"},
		{summary.Interrupted, "interrupted"}, {summary.NotRun, "not run"}, {summary.Blocked, "with blocking findings"},
		{summary.Resumed, "resumed"}, {summary.Tokens, "tokens spent"},
	} {
		if part.n > 0 {
			parts = append(parts, humanize.Comma(int64(part.n))+" "+part.what)
		}
	}
	if len(parts) > 0 {
		s.line("%s: %s", count(summary.Jobs(), "spec"), strings.Join(parts, ", "))
	}
}
