package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

func recheckCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "recheck [RUN...]", GroupID: groupReview,
		Short: "Find the past answers that today's corpus and plugins no longer give",
		Long: `Ask past questions again, with today's corpus and plugins. A run is the same, has
changed, or is stale because a quote of its answer has gone. The exit status is 2
unless all are the same, and --json gives JSON Lines.

RUN is a run, an export or an artifacts folder; the default is every run. Nothing
is sealed, logged or sent: a model that would be asked exactly what it was asked
before is taken to reply as it did.`,
		Example: `  spanseal recheck
  spanseal recheck --cites travel.md --since 2027-01-01
  spanseal recheck january.zip --corpus ./policies --json`,
	}
	var query runs.Query
	var options runs.RecheckOptions
	addQueryFlags(cmd, &query)
	flags := cmd.Flags()
	flags.StringVar(&options.Run.Corpus, "corpus", "", "ask this folder, file or corpus of spanseal.yaml, in place of each run's own")
	flags.StringVar(&options.Run.Preset, "preset", "", "use the preset of this `name`, in place of each run's own")
	flags.StringVar(&options.Run.Encoding, "encoding", "", "read text files that are not UTF-8 in the encoding of this `name`, such as windows-1252")
	flags.BoolVar(&options.Outside, "outside", false, "really ask models and the network; such runs are sealed and logged")
	var model runFlags
	model.withModel(cmd)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, names []string) error {
		lister, err := runs.OpenLister(h, names...)
		if err != nil {
			return err
		}
		defer lister.Close()
		entries, _, err := lister.List(cmd.Context(), query)
		if err != nil {
			return err
		}
		slices.Reverse(entries)
		options.Run.Model = model.Model
		results, err := lister.Recheck(cmd.Context(), entries, options)
		if err != nil {
			return err
		}
		if len(results) == 0 {
			return errors.New("there is no past question to ask again; `spanseal runs` lists them")
		}
		var status error
		for _, result := range results {
			result.Reason = inFlags(result.Reason)
			if a.json {
				a.out.json(result)
			} else {
				a.out.rechecked(result)
			}
			if result.Verdict != runs.Same {
				status = untrusted
			}
		}
		if !a.json {
			a.out.recheckTally(results)
		}
		return status
	})
	return cmd
}

// rechecked prints nothing of a run that is the same.
func (s *screen) rechecked(r runs.Rechecked) {
	if r.Verdict == runs.Same {
		return
	}
	verdict := s.careful(strings.ReplaceAll(string(r.Verdict), "_", " "))
	if r.Verdict == runs.Stale {
		verdict = s.bad(r.Verdict)
	}
	s.line("%s %s  %s", s.bold(short(r.RunID)), verdict, abridged(r.Question))
	detail := func(label, text string) {
		if text != "" {
			s.paragraph(compose("  %s ", s.dim(fmt.Sprintf("%-5s", label))), text)
		}
	}
	for _, quote := range r.Gone {
		detail("gone", quote.DocID+": "+quote.Text)
	}
	if r.NewOutcome != "" {
		detail("was", cmp.Or(r.Answer, "(no answer)"))
		detail("now", cmp.Or(r.NewAnswer, "(no answer)"))
	}
	if r.Verdict == runs.Changed && r.Answer == r.NewAnswer {
		detail("", "The outcome or the sources differ.")
	}
	detail("run", r.NewRunID)
	detail("why", r.Reason)
	s.line("")
}

func (s *screen) recheckTally(results []runs.Rechecked) {
	counts, reused := map[runs.Verdict]int{}, 0
	for _, result := range results {
		counts[result.Verdict]++
		reused += min(result.Reused, 1)
	}
	var tally []string
	for _, verdict := range []runs.Verdict{runs.Same, runs.Changed, runs.Stale, runs.CouldNotCheck} {
		if counts[verdict] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[verdict], strings.ReplaceAll(string(verdict), "_", " ")))
		}
	}
	s.line("%s: %s", s.bold(count(len(results), "run")), strings.Join(tally, ", "))
	if reused > 0 {
		s.line("%s", s.dim("For "+count(reused, "run")+", the outside was taken to reply as it did before; --outside asks it."))
	}
}
