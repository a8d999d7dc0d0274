package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func askCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "ask QUESTION", GroupID: groupRun, Args: needs("QUESTION"),
		Short:   "Answer a question from your documents, with exact quotes",
		Example: `  spanseal ask "How long are invoices kept?" --corpus ./policies`,
	}
	flags := addRunFlags(cmd).withModel(cmd)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		result, err := h.Ask(cmd.Context(), args[0], flags.RunOptions)
		if err == nil && result.Done() && result.Corpus != "" {
			defer a.suggestModels(h, flags.RunOptions)
		}
		return a.conclude(flags, result, err)
	})
	return cmd
}

func runCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "run --spec FILE", GroupID: groupRun,
		Short:   "Answer the question in a spec",
		Example: `  spanseal run --spec retention.yaml --json`,
	}
	return a.withSpec(cmd, func(flags *runFlags, runner *host.Runner, spec record.Spec) error {
		result, err := runner.Run(cmd.Context(), spec)
		if err != nil {
			return err
		}
		constraints, err := spec.ParseConstraints()
		if err != nil {
			return err
		}
		a.show(result, func(s *screen) {
			s.result(result)
			if result.Outcome == record.Insufficient && constraints.MinSupports > 1 {
				s.line("")
				s.paragraph("", fmt.Sprintf("The spec wants %d documents that agree. With min_supports_per_claim at 1, one may answer.", constraints.MinSupports))
			}
		})
		return flags.status(result)
	})
}

func searchCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "search QUERY", GroupID: groupRun, Args: needs("QUERY"),
		Short:   "Find the passages that best match a query",
		Example: `  spanseal search "parental leave" --corpus ./policies --top-k 3`,
	}
	flags := addRunFlags(cmd)
	var topK positive
	cmd.Flags().Var(&topK, "top-k", "how many passages to find (default: the preset's)")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) error {
		runner, err := h.Runner(cmd.Context(), flags.RunOptions)
		if err != nil {
			return err
		}
		result, err := runner.Search(cmd.Context(), args[0], int(topK))
		return a.conclude(flags, result, err)
	})
	return cmd
}

func planCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "plan --spec FILE", GroupID: groupRun,
		Short:   "Show a spec's canonical form, its id and its plan, without running it",
		Example: `  spanseal plan --spec retention.yaml`,
	}
	return a.withSpec(cmd, func(_ *runFlags, runner *host.Runner, spec record.Spec) error {
		plan, err := runner.Plan(cmd.Context(), spec)
		if err != nil {
			return err
		}
		canonical, err := record.Marshal(spec)
		a.show(map[string]any{"spec": abi.JSON(canonical), "spec_id": plan.SpecID, "plan": plan}, func(s *screen) {
			s.line("%s %s\n  %s\n", s.bold("Spec"), plan.SpecID, string(canonical))
			s.line("%s %s", s.bold("Plan"), plan.ID)
			s.plan(plan)
		})
		return err
	})
}

// withSpec completes a command that works on the spec in a file.
func (a *app) withSpec(cmd *cobra.Command, body func(*runFlags, *host.Runner, record.Spec) error) *cobra.Command {
	flags := addRunFlags(cmd).withModel(cmd)
	path := cmd.Flags().String("spec", "", "the spec, a `file` of JSON or YAML; - is standard input")
	cmd.Args = needs()
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		if *path == "" {
			return usageError(cmd, errors.New("--spec is missing"))
		}
		file, err := openInput(*path)
		if err != nil {
			return err
		}
		defer file.Close()
		spec, err := host.ReadSpec(*path, file)
		if err != nil {
			return err
		}
		flags.SpecDir = filepath.Dir(*path)
		runner, err := h.Runner(cmd.Context(), flags.RunOptions)
		if err != nil {
			return err
		}
		return body(flags, runner, spec)
	})
	return cmd
}

// openInput opens a file, or standard input for "-".
func openInput(path string) (*os.File, error) {
	if path == "-" {
		return os.Stdin, nil
	}
	return os.Open(path)
}

// conclude prints the run that a command made, and ends the command.
func (a *app) conclude(flags *runFlags, result *host.Result, err error) error {
	if err != nil {
		return err
	}
	a.show(result, func(s *screen) { s.result(result) })
	return flags.status(result)
}
