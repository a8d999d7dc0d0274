package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/record"
)

func checkCommand(a *app) *cobra.Command {
	const short = "Check each sentence of an answer that was written elsewhere"
	cmd := &cobra.Command{
		Use: "check FILE", GroupID: groupRun, Args: needs("FILE"), Short: short,
		Long: short + ".\n\n" + `FILE has {"question": …, "answer": …, "sources": [{"doc_id": …, "text": …}]}, or one` +
			"\nsuch object on each line; - is standard input. Without sources, the corpus is searched.",
		Example: `  spanseal check answer.json
  spanseal check answers.jsonl --corpus ./policies --strict --json`,
	}
	flags := addBatchFlags(cmd)
	cmd.Flags().Lookup("model").Usage = "also judge with the model of this `name`; its key is in SPANSEAL_SECRET_MODEL_KEY"
	strict := cmd.Flags().Bool("strict", false, "exit with status 2 unless every sentence is validated")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		file, err := openInput(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		name := file.Name()
		if file == os.Stdin {
			name = "standard input"
		}
		runner, err := flags.runner(cmd.Context(), h)
		if err != nil {
			return err
		}
		verdicts := map[host.Verdict]int{}
		summary, err := batch.Check(cmd.Context(), file, runner, flags.Options, func(job batch.Job) error {
			a.showCheck(name, job, len(verdicts) > 0)
			if job.Result != nil {
				verdicts[job.Result.Verdict]++
			}
			return a.out.failed
		})
		if summary.Jobs() > 1 {
			a.err.line("%s: %d validated, %d rejected, %d unchecked, %d not run", count(summary.Jobs(), "answer"),
				verdicts[host.Validated], verdicts[host.Rejected], verdicts[host.Unchecked], summary.NotRun)
		}
		if verdicts[host.Unchecked] > 0 && flags.Model.Name == "" && !a.json && h.LacksModels(flags.RunOptions) {
			a.err.line("%s after `spanseal models pull`, a small model judges paraphrases", a.err.dim("hint:"))
		}
		switch {
		case err != nil:
			return a.stopped(err)
		case summary.Jobs() == 0:
			return fmt.Errorf("%s holds no answer", name)
		case !summary.Done():
			return couldNot
		case flags.failOnVerify && summary.Blocked > 0, *strict && verdicts[host.Validated] < summary.Jobs():
			return untrusted
		}
		return nil
	})
	return cmd
}

func (a *app) showCheck(name string, job batch.Job, follows bool) {
	switch {
	case a.json:
		a.showJob(name, job)
	case job.Err != nil:
		a.complain(fmt.Errorf("%s: line %d: %w", name, job.Line, job.Err))
	default:
		if follows {
			a.out.line("\n%s", a.out.dim(fmt.Sprint("Line ", job.Line)))
		}
		a.out.result(job.Result)
	}
}

var verdictTitles = map[host.Verdict]string{host.Validated: "Validated", host.Rejected: "Rejected", host.Unchecked: "Not fully checked"}

// given prints each sentence of an answer that was checked, over the quotes that
// decide it or else the closest.
func (s *screen) given(r *host.Result) {
	s.line("%s", s.bold(verdictTitles[r.Verdict]))
	for _, claim := range r.Claims {
		if claim.AnswerSpan == nil {
			continue
		}
		mark, how := s.careful("?"), "unchecked: "+claim.Reason
		switch {
		case claim.Status == record.Rejected:
			mark, how = s.bad("✗"), "rejected: "+claim.Reason
		case claim.Basis == abi.ByModel:
			mark, how = s.good("≈"), "judged by a model, not proved"
		case claim.Status == record.Validated:
			mark, how = s.good("✓"), "proved: these are the source's words"
		}
		s.paragraph("  "+mark+" ", claim.Sentence)
		if claim.Status != record.Validated && len(claim.Statement) > len(claim.Sentence) {
			s.paragraph("    ", "read as: "+claim.Statement)
		}
		s.paragraph("    ", how)
		for _, support := range claim.Supports {
			if support.SnippetSHA256 != "" {
				s.framedQuote(support)
			}
		}
	}
}

func (s *screen) framedQuote(support host.Support) {
	const indent = "      "
	for _, block := range support.Frame {
		if block.Quote != support.Heading && block.Quote != support.Title { // those are in Where
			s.paragraph(indent+s.dim("›")+" ", cells(block.Quote))
		}
	}
	s.paragraph(indent, "“"+cells(cmp.Or(support.Sentence, support.Quote))+"” ("+support.Where+")")
}
