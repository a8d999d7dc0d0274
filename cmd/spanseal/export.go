package main

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "export (RUN... | --key PRIVATE [--since T] [--until T])", GroupID: groupReview,
		Short: "Pack a period, or some runs, into one file for an auditor",
		Long: `Verify runs, and pack them and their signatures into one zip file, which verify,
replay, show and diff read in place.

With --key it packs a period instead: every entry of the log with its proof, a new
checkpoint, and every run that was asked for. Only that shows that none is left out.

A corpus is confidential. A period goes without it unless you add --with-corpus, and
for chosen runs you must say which.`,
		Example: `  spanseal export --since 2027-01-01 --until 2027-01-31 --key operator.key -o january.zip --with-corpus
  spanseal export 3f9a1c -o answer.zip --without-corpus`,
	}
	var period audit.Period
	cmd.Flags().Func("since", "the period's first `date`, or RFC 3339 time (default: the log's start)", dateFlag(&period.Since, 0))
	cmd.Flags().Func("until", "its last `date`, or the RFC 3339 time that it ends before (default: now)", dateFlag(&period.Until, 1))
	notary := addNotaryFlags(cmd, "key", "the private `key` that signs the period's checkpoint")
	cmd.Flags().StringArrayVar(&period.Checkpoints, "checkpoint", nil, "also prove that the log continues the old checkpoint in this `file` (may repeat)")
	var options audit.ExportOptions
	file := cmd.Flags().StringP("output", "o", "", "the `file` to write (for a period, by default period-NOW.zip)")
	cmd.Flags().BoolVar(&options.WithCorpus, "with-corpus", false, "include every document, so that the runs can be replayed")
	without := cmd.Flags().Bool("without-corpus", false, "include only the retrieved passages, so that the runs can only be verified")
	cmd.Flags().BoolVar(&options.WithContext, "with-context", false, "without the corpus, allow the text around a passage where a check sent it to a model")
	cmd.Flags().BoolVar(&options.WithHidden, "with-hidden", false, "with the corpus, allow files that hold an excluded attachment or blacked-out text")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) (err error) {
		ofPeriod := slices.ContainsFunc([]string{"since", "until", "key", "tsa", "checkpoint"}, cmd.Flags().Changed)
		if ofPeriod == (len(args) > 0) {
			return usageError(cmd, errors.New("name either runs, or a period with --key, --since and --until"))
		}
		if ofPeriod {
			*file = cmp.Or(*file, time.Now().UTC().Format("period-20060102T150405Z.zip"))
			*without = *without || !options.WithCorpus
		}
		if *file == "" {
			return usageError(cmd, errors.New("-o FILE is missing"))
		}
		if options.WithCorpus == *without {
			return usageError(cmd, errors.New("choose either --with-corpus, which hands over every document, or --without-corpus, which keeps only the retrieved passages"))
		}
		var exported *audit.Exported
		if !ofPeriod {
			exported, err = audit.ExportFile(cmd.Context(), h, *file, args, options)
		} else if period.Notary, err = notary.notary(a, cmd); err == nil {
			exported, err = audit.ExportPeriodFile(cmd.Context(), h, *file, period, options)
		}
		if err != nil {
			return err
		}
		for _, warning := range exported.Warnings {
			a.err.paragraph(a.err.careful("warning:")+" ", warning)
		}
		a.show(exported, func(s *screen) {
			beside := count(exported.Signatures, "signature")
			if ofPeriod {
				beside = count(exported.Period.Entries, "entry") + " of the log"
			}
			s.line("Exported %s and %s to %s", count(len(exported.Runs), "run"), beside, *file)
			if options.WithCorpus {
				s.line("It holds every document that is kept of their corpora.")
			} else {
				s.line("Of their corpora it holds the retrieved passages, so a run on one verifies but does not replay.")
			}
		})
		return nil
	})
	return cmd
}
