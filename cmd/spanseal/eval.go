package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/eval"
)

func evalCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "eval --suite PATH", GroupID: groupRun, Args: needs(),
		Short: "Measure answers or search results against known right ones",
		Example: `  spanseal eval --suite questions.jsonl --corpus ./policies --min right=0.8 --min abstained=0.9
  spanseal eval --suite ./scifact --split test --json`,
	}
	flags, least := addBatchFlags(cmd), thresholds{}
	path := cmd.Flags().String("suite", "", "the `path` of a suite file, a folder with one and its corpus, or a BEIR folder")
	split := cmd.Flags().String("split", "", "the `name` of a BEIR folder's judgements (default test)")
	misses := cmd.Flags().Bool("misses", false, "list each case that fell short; --json always has every case")
	cmd.Flags().Var(least, "min", "exit with status 1 if a metric is lower: accuracy, right, abstained, precision, found, ndcg, recall or mrr (may repeat)")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		if *path == "" {
			return usageError(cmd, errors.New("--suite is missing"))
		}
		suite, err := eval.Load(*path, *split)
		if err == nil {
			err = eval.Thresholds(least).Check(suite)
		}
		if err != nil {
			return err
		}
		flags.Corpus, flags.SpecDir = cmp.Or(flags.Corpus, suite.Corpus), filepath.Dir(suite.File)
		runner, err := flags.runner(cmd.Context(), h)
		if err != nil {
			return err
		}
		tally := a.tally(len(suite.Cases))
		report, err := suite.Run(cmd.Context(), runner, eval.Options{Options: flags.Options, Progress: func(eval.CaseResult) { tally.add() }})
		tally.end()
		if err != nil {
			return a.stopped(err)
		}
		a.show(report, func(s *screen) { s.evaluation(report, *misses) })
		if err := shortfall(suite, report, eval.Thresholds(least)); err != nil || !flags.failOnVerify || report.Blocked == 0 {
			return err
		}
		return untrusted
	})
	return cmd
}

// shortfall says which thresholds a report misses, and whether any case failed.
func shortfall(suite *eval.Suite, report *eval.Report, least eval.Thresholds) error {
	var errs []error
	for _, c := range report.Cases {
		if c.Verdict == eval.Failed {
			errs = append(errs, fmt.Errorf("%s: %s failed, the first on line %d: %s", suite.File, count(report.Failed, "case"), c.Line, c.Error))
			break
		}
	}
	for _, name := range least.Unmet(report) {
		errs = append(errs, fmt.Errorf("%s is %.4f, below the minimum of %v", name, report.Metrics[name], least[name]))
	}
	return errors.Join(errs...)
}

func (s *screen) evaluation(r *eval.Report, misses bool) {
	for _, c := range r.Cases {
		if misses && c.Missed() {
			s.paragraph(compose("%d  %s  %s  ", c.Line, s.dim(short(c.RunID)), s.careful(c.Verdict)), c.Question)
			if detail := cmp.Or(c.Error, c.Answer); detail != "" {
				s.paragraph("    ", detail)
			}
		}
	}
	metric := func(name string) styled { return compose("%.4f", r.Metrics[name]) }
	if _, searched := r.Metrics[eval.MetricNDCG]; searched {
		s.table([]string{"QUERIES", "NDCG@10", "RECALL@10", "MRR@10", "FAILED"}, [][]styled{{
			compose("%d", len(r.Cases)), metric(eval.MetricNDCG), metric(eval.MetricRecall), metric(eval.MetricMRR), compose("%d", r.Failed),
		}})
		return
	}
	var rows [][]styled
	if t := r.Answerable; t.Cases > 0 {
		rows = append(rows, append([]styled{"answerable", compose("%d", t.Cases)}, shares(t.Cases, t.Right, t.Wrong, t.Abstained, t.Failed)...))
	}
	if t := r.Unanswerable; t.Cases > 0 {
		rows = append(rows, append([]styled{"unanswerable", compose("%d", t.Cases), "-"}, shares(t.Cases, t.Wrong, t.Abstained, t.Failed)...))
	}
	s.table([]string{"QUESTIONS", "CASES", "RIGHT", "WRONG", "ABSTAINED", "FAILED"}, rows)
	s.line("\nAccuracy: %s", metric(eval.MetricAccuracy))
	if r.Answerable.Cases > 0 {
		s.line("Precision: %s of the answers given are right", metric(eval.MetricPrecision))
		s.line("Found: %s have the right place among the first three shown", metric(eval.MetricFound))
	}
	if r.MedianQuote > 0 {
		s.line("Median quote: %v characters", r.MedianQuote)
	}
}

func shares(whole int, parts ...int) (cells []styled) {
	for _, part := range parts {
		cells = append(cells, compose("%d (%.1f%%)", part, 100*float64(part)/float64(whole)))
	}
	return cells
}

// thresholds is a flag such as right=0.8, which may repeat.
type thresholds eval.Thresholds

func (t thresholds) Set(text string) (err error) {
	name, value, _ := strings.Cut(text, "=")
	if t[name], err = strconv.ParseFloat(value, 64); err != nil {
		return errors.New("it must be a metric and a share, such as right=0.8")
	}
	return nil
}

func (thresholds) String() string { return "" }
func (thresholds) Type() string   { return "metric=share" }
