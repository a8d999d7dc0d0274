package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

func exportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "export RUN... -o FILE (--with-corpus | --without-corpus)", GroupID: groupReview, Args: needs("RUN..."),
		Short: "Pack runs and their signatures into one file for an auditor",
		Long: `Verify runs, and pack them and their signatures into one reproducible zip file,
which verify, replay, show and diff read in place.

A corpus is confidential, so you must choose whether it goes too.`,
		Example: `  spanseal export artifacts -o runs.zip --with-corpus
  spanseal export 3f9a1c -o answer.zip --without-corpus`,
	}
	var options audit.ExportOptions
	file := cmd.Flags().StringP("output", "o", "", "the `file` to write")
	cmd.Flags().BoolVar(&options.WithCorpus, "with-corpus", false, "include every document, so that the runs can be replayed")
	without := cmd.Flags().Bool("without-corpus", false, "include only the retrieved passages, so that the runs can only be verified")
	cmd.Flags().BoolVar(&options.WithContext, "with-context", false, "without the corpus, allow the text around a passage where a check sent it to a model")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		if *file == "" {
			return usageError(cmd, errors.New("-o FILE is missing"))
		}
		if options.WithCorpus == *without {
			return usageError(cmd, errors.New("choose either --with-corpus, which hands over every document, or --without-corpus, which keeps only the retrieved passages"))
		}
		exported, err := audit.ExportFile(cmd.Context(), h, *file, args, options)
		if err != nil {
			return err
		}
		for _, warning := range exported.Warnings {
			a.err.paragraph(a.err.careful("warning:")+" ", warning)
		}
		a.show(exported, func(s *screen) {
			s.line("Exported %s and %s to %s", count(len(exported.Runs), "run"), count(exported.Signatures, "signature"), *file)
			if options.WithCorpus {
				s.line("It holds every document of their corpora.")
			} else {
				s.line("Of their corpora it holds the retrieved passages, so a run on one verifies but does not replay.")
			}
		})
		return nil
	})
	return cmd
}
