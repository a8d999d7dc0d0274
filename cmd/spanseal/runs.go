package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/runs"
)

// mostListed bounds a list that plain output spells out.
const mostListed = 20

func runsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "runs [EXPORT]", GroupID: groupReview, Args: cobra.MaximumNArgs(1),
		Short: "List and search past askings, newest first, or remove runs",
		Long: `List and search the past askings of the artifacts folder, or of an export, newest
first. Times are local, and nothing is verified.

--csv gives them all, oldest first, with each run's answer, sources and verdict.`,
		Example: `  spanseal runs --since 2027-01-01 --outcome failed
  spanseal runs --search "parental leave" --caller ada
  spanseal runs --cites contracts/acme.pdf
  spanseal runs january.zip --csv > january.csv`,
	}
	var query runs.Query
	flags := cmd.Flags()
	addQueryFlags(cmd, &query)
	flags.StringVar(&query.Corpus, "corpus", "", "only askings of the corpus with this `name`")
	flags.IntVar(&query.Limit, "limit", 50, "list at most this many, or all if 0")
	flags.StringVar(&query.After, "after", "", "go on from this `cursor` of an earlier page")
	csv := flags.Bool("csv", false, "verify the runs, and print CSV that a spreadsheet opens as text")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, names []string) error {
		if *csv {
			return a.periodAsCSV(cmd, h, names, query)
		}
		lister, err := runs.OpenLister(h, names...)
		if err != nil {
			return err
		}
		defer lister.Close()
		listed, next, err := lister.List(cmd.Context(), query)
		if err != nil {
			return err
		}
		a.show(map[string]any{"runs": listed, "next": next}, func(s *screen) {
			s.runs(listed)
			if next != "" {
				a.err.line("There are more: add --limit 0, or --after %s", next)
			}
		})
		return nil
	})
	cmd.AddCommand(removeCommand(a))
	return cmd
}

// addQueryFlags adds the flags that choose among past askings.
func addQueryFlags(cmd *cobra.Command, query *runs.Query) {
	flags := cmd.Flags()
	flags.StringVar(&query.Text, "search", "", "only runs with all these `words` in the question or the answer")
	flags.Func("since", "only askings on or after this `date`, or RFC 3339 time", dateFlag(&query.Since, 0))
	flags.Func("until", "only askings on or before this `date`, or before this RFC 3339 time", dateFlag(&query.Until, 1))
	flags.StringVar(&query.Caller, "caller", "", "only askings by the caller of this `name`")
	flags.StringVar((*string)(&query.Outcome), "outcome", "", "only runs with this `outcome`: answered, insufficient, failed or interrupted")
	flags.StringVar(&query.Module, "module", "", "only runs that used the module whose SHA-256 starts with this `digest`")
	flags.StringVar(&query.Cites, "cites", "", "only runs that cite the document with this `id`")
	flags.StringVar(&query.Document, "document", "", "only runs whose corpus holds the document with this `id`, cited or not")
}

// dateFlag reads a time, or a local date to which it adds days.
func dateFlag(into *time.Time, days int) func(string) error {
	return func(text string) (err error) {
		if date, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
			*into = date.AddDate(0, 0, days)
			return nil
		}
		if *into, err = time.Parse(time.RFC3339, text); err != nil {
			return errors.New("write 2027-01-31 or 2027-01-31T09:00:00Z")
		}
		return nil
	}
}

func (s *screen) runs(listed []runs.Entry) {
	if len(listed) == 0 {
		s.line("No runs.")
		return
	}
	var rows [][]styled
	for _, run := range listed {
		outcome := compose("%s", run.Outcome)
		if run.Damaged {
			outcome = s.bad("damaged")
		}
		sealed := ""
		if !run.SealedAt.IsZero() {
			sealed = run.SealedAt.Local().Format(time.DateTime)
		}
		rows = append(rows, []styled{
			compose("%s", short(run.RunID)), compose("%s", sealed),
			compose("%s", run.Caller), compose("%s", run.Mode), outcome, abridged(run.Question),
		})
	}
	s.table([]string{"RUN", "SEALED", "CALLER", "MODE", "OUTCOME", "QUESTION"}, rows)
}

// abridged returns a question as a table's cell.
func abridged(question string) styled {
	question = strings.Join(strings.Fields(question), " ")
	if start := fmt.Sprintf("%.70s", question); start != question {
		return compose("%s…", start)
	}
	return compose("%s", question)
}

func removeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "remove (RUN... | --document ID)",
		Short: "Delete runs, and free what only they used",
		Long: `Delete runs, log that, and free the blobs, indexes and extracted texts that no
other run uses. Without --yes it only says what it would do.`,
		Example: `  spanseal runs remove 3f9a1c
  spanseal runs remove --document contracts/acme.pdf --yes`,
	}
	yes := cmd.Flags().Bool("yes", false, "really delete")
	document := cmd.Flags().String("document", "", "every run whose corpus holds the document with this `id`")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, names []string) error {
		if (len(names) == 0) == (*document == "") {
			return usageError(cmd, errors.New("name either runs or a --document"))
		}
		if *document != "" {
			listed, _, err := runs.List(cmd.Context(), h, runs.Query{Document: *document})
			if err != nil {
				return err
			}
			if len(listed) == 0 {
				return fmt.Errorf("no run holds a document with the id %q; a file's id is its path within the corpus", *document)
			}
			for _, run := range listed {
				names = append(names, run.RunID)
			}
		}
		removal, err := runs.Remove(cmd.Context(), h, names, !*yes)
		if removal != nil {
			a.show(removal, func(s *screen) { s.removal(removal) })
		}
		return err
	})
	return cmd
}

func (s *screen) removal(r *runs.Removal) {
	verb := "Removed"
	if r.Preview {
		verb = "Would remove"
	}
	s.line("%s %s:", verb, count(len(r.Runs), "run"))
	s.some(r.Runs)
	s.pruned(&r.Pruned)
	if len(r.HeldBy) > 0 {
		s.line("%s", s.careful("The corpus, or a part of it, is still held by:"))
		s.some(r.HeldBy)
		s.line("To erase a document from them, use `spanseal withdraw DOC_ID`.")
	}
	if len(r.Signatures) > 0 {
		s.line("Still naming a removed run, by id and digest alone: %s.", count(len(r.Signatures), "signature"))
	}
	if r.Preview {
		s.line("Nothing was deleted: add --yes.")
	}
}

// some prints the start of a list.
func (s *screen) some(names []string) {
	for _, name := range names[:min(len(names), mostListed)] {
		s.line("  %s", nearby(name))
	}
	if more := len(names) - mostListed; more > 0 {
		s.line("  %s", s.dim(fmt.Sprintf("and %d more; --json lists them all", more)))
	}
}

func pruneCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "prune", GroupID: groupReview, Args: needs(),
		Short: "Free the blobs and caches that no run uses",
		Long: `Free the blobs, cached indexes and extracted texts that no run of the artifacts
folder uses. No run is touched, and it is safe beside runs that are under way.`,
		Example: "  spanseal prune --dry-run",
	}
	preview := cmd.Flags().Bool("dry-run", false, "only say what would be freed")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		pruned, err := runs.Prune(cmd.Context(), h, *preview)
		if err == nil {
			a.show(pruned, func(s *screen) { s.pruned(pruned) })
		}
		return err
	})
	return cmd
}

func (s *screen) pruned(p *runs.Pruned) {
	verb := "Freed"
	if p.Preview {
		verb = "Would free"
	}
	s.line("%s %s: %s, %s and %s.", verb, humanize.Bytes(uint64(p.Bytes)),
		count(p.Blobs, "blob"), count(p.CacheEntries, "cache entry"), count(p.Builds, "abandoned build"))
	if p.InUse > 0 {
		s.line("%s", s.careful("Kept for a running spanseal: "+count(p.InUse, "file")+". Stop it, then prune."))
	}
}
