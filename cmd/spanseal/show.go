package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

func showCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "show RUN", GroupID: groupReview, Args: needs("RUN"),
		Short:   "Verify a sealed run and print it",
		Long:    "Verify a sealed run and print it.\n\nRUN is a run's folder, its id or the start of that, or an export (FILE#ID picks one of its runs).",
		Example: "  spanseal show 3f9a1c",
	}
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		review, err := h.Review(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer review.Close()
		a.show(review.Result, func(s *screen) {
			s.line("%s", s.bold("Question"))
			s.paragraph("  ", review.Question)
			s.line("")
			s.result(review.Result)
			s.line("\n%s", s.bold("Plan"))
			s.plan(review.Run.Plan)
			s.calls(review.Run.Trace)
			s.line("\n%s", s.bold("Plugins"))
			for _, plugin := range review.Run.Meta.Descriptor.Plugins {
				s.line("  %s", identify(plugin))
			}
		})
		return nil
	})
	return cmd
}

func (s *screen) calls(trace record.Trace) {
	var rows [][]styled
	for call := range trace.Calls() {
		ended := s.good("ok")
		if call.Fault != nil {
			ended = s.bad(call.Fault.Code)
		} else if call.Output.SHA256 == "" {
			ended = s.careful("abandoned")
		}
		rows = append(rows, []styled{compose("  %s", call.Function), ended, compose("%s", fuel(call.Fuel)), compose("%d", len(call.Effects))})
	}
	if len(rows) > 0 {
		s.line("\n%s", s.bold("Calls"))
		s.table([]string{"  FUNCTION", "RESULT", "FUEL", "EFFECTS"}, rows)
	}
}

// identify names a participant and the code that it is.
func identify(plugin record.Plugin) string {
	code := "sha256:" + string(plugin.Module)
	if plugin.Kind != record.PluginModule {
		code = "(" + string(plugin.Kind) + ")"
	}
	return strings.Join(strings.Fields(plugin.Name+" "+plugin.Version+" "+code), " ")
}

func recoverCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "recover", GroupID: groupReview, Args: needs(),
		Short: "Seal the runs that a crash left unfinished",
		Long: `Seal, as interrupted, each run whose process died after it had reached outside.

The run keeps every effect that it had. Nothing is sent again, and runs that are
still under way are left alone.

A run that was killed before its first outside effect leaves no record at all.
Nothing outside saw it, so make it again.`,
		Example: "  spanseal recover",
	}
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		recovered, err := h.Recover(cmd.Context())
		a.show(map[string]any{"recovered": recovered}, func(s *screen) {
			for _, result := range recovered {
				s.line("%s  %s, %s", nearby(result.RunDir), count(result.Summary.Calls, "call"), count(result.Summary.Effects, "effect"))
			}
			s.line("Recovered %s.", count(len(recovered), "run"))
			s.line("%s", s.dim("A run killed before its first outside effect leaves no record: make it again."))
		})
		return err
	})
	return cmd
}

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Args: needs(),
		Short:   "Print the version",
		Example: "  spanseal version",
		Run: func(*cobra.Command, []string) {
			a.show(map[string]any{"version": host.Version(), "run_format": record.Format, "abi": abi.Version}, func(s *screen) {
				s.line("spanseal %s (run format %d, plugin ABI %d)", host.Version(), record.Format, abi.Version)
			})
		},
	}
}
