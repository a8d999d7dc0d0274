package main

import (
	"strings"

	"github.com/spf13/cobra"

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
		rows = append(rows, []styled{compose("  %d", len(rows)+1), compose("%s", call.Function), ended, compose("%s", fuel(call.Fuel)), compose("%d", len(call.Effects))})
	}
	if len(rows) > 0 {
		s.line("\n%s", s.bold("Calls"))
		s.table([]string{"  #", "FUNCTION", "RESULT", "FUEL", "EFFECTS"}, rows)
	}
}

// identify names a plugin and the code that it is.
func identify(plugin record.Plugin) string {
	code := "sha256:" + string(plugin.Module)
	if plugin.Kind != record.PluginModule {
		code = "(" + string(plugin.Kind) + ")"
	}
	return strings.Join(strings.Fields(plugin.Name+" "+plugin.Version+" "+code), " ")
}
