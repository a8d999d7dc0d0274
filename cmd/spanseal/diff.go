package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/record"
)

func diffCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff A B", GroupID: groupReview, Args: needs("A", "B"),
		Short: "Say why two runs differ, and how",
		Long: `Verify two runs, and say what changed between them: the spec, a module, config,
documents, the seed or an outside reply. Then show the first event that differs,
and how the claims differ.`,
		Example: "  spanseal diff 3f9a1c 77b0e2\n  spanseal diff january.zip#3f9a1c 77b0e2",
	}
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		comparison, err := audit.Diff(cmd.Context(), h, args[0], args[1])
		if err == nil {
			a.show(comparison, func(s *screen) { s.comparison(comparison) })
		}
		return err
	})
	return cmd
}

func (s *screen) comparison(c *audit.Comparison) {
	if c.A == c.B {
		s.line("They are the same run, %s.", short(c.A))
		return
	}
	s.line("A is %s, and B is %s.\n\n%s", short(c.A), short(c.B), s.bold("Why"))
	s.changes(c.Causes, "Their inputs are the same, so they cannot both be genuine: replay them.")
	s.line("\n%s", s.bold("Trace"))
	if c.Event == nil {
		s.line("  The same things happened in both.")
	} else {
		s.line("  %s first", c.Event.Reason)
		s.differences(c.Event.Differences, "A", "B")
	}
	s.line("\n%s", s.bold("Result"))
	s.changes(c.Results, "The results are the same.")
}

func (s *screen) changes(changes []audit.Change, none string) {
	if len(changes) == 0 {
		s.line("  %s", none)
	}
	seen, more := map[string]int{}, 0
	for _, change := range changes {
		seen[change.Kind]++
		if seen[change.Kind] > mostListed {
			more++
			continue
		}
		text := strings.ReplaceAll(change.Kind, "_", " ") + " " + change.How
		if change.Status != "" {
			text = string(change.Status) + " " + text
		}
		if change.Subject != "" {
			text += ": " + change.Subject
		}
		s.paragraph("  ", text)
		s.differences(change.Differences, "A", "B")
	}
	if more > 0 {
		s.line("  %s", s.dim(fmt.Sprintf("and %d more like those; --json lists them all", more)))
	}
}

// differences prints each place where two values differ, under their labels.
func (s *screen) differences(differences []record.Difference, want, got string) {
	for _, difference := range differences {
		if difference.Pointer != "" {
			s.line("    %s", difference.Pointer)
		}
		s.line("      %s %s\n      %s %s", s.dim(want), cmp.Or(difference.Want, "nothing"), s.dim(got), cmp.Or(difference.Got, "nothing"))
	}
}
