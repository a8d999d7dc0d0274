package main

import (
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/author"
)

func pluginTestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "test DIR", Args: needs("DIR"),
		Short: "Build a plugin, and run its cases in the sandbox",
		Long: `Build a plugin, and run the cases in DIR/cases.yaml in the sandbox. A module
that was built with --portable or --debug stays so, and one from another
toolchain is used as plugin pack left it.

Each case is also held to the schemas, repeated, run on a fresh instance and, if
the plugin is portable, on stock Extism. Effects come from the case's mocks or
from DIR/recordings.json; nothing reaches the network without --record.`,
		Example: `  spanseal plugin test words
  spanseal plugin test words --portable --run config
  spanseal plugin test rates --record --allow-host api.example.com`,
	}
	var (
		build     author.BuildOptions
		options   author.TestOptions
		recording author.Recording
		flags     = cmd.Flags()
	)
	addBuildFlags(cmd, &build)
	addLinkFlag(cmd, &options.Links)
	profile := addProfile(cmd)
	built := flags.String("module", "", "test this .wasm `file`, and build nothing")
	flags.StringVar(&options.Only, "run", "", "run only the cases with this `text` in their names")
	record := flags.Bool("record", false, "perform effects for real, and keep them in recordings.json")
	flags.StringArrayVar(&recording.Hosts, "allow-host", nil, "while recording, let the plugin reach this `host[:port]` (may repeat)")
	secrets := flags.StringArray("allow-secret", nil, "while recording, send SPANSEAL_SECRET_<NAME> to a host, as `NAME@HOST` (may repeat)")
	flags.BoolVar(&recording.Clock, "allow-clock", false, "while recording, let the plugin read the real time")
	flags.BoolVar(&recording.Wait, "allow-wait", false, "while recording, let the plugin really sleep")
	cmd.MarkFlagsMutuallyExclusive("module", "portable")
	cmd.MarkFlagsMutuallyExclusive("module", "debug")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, secret := range *secrets {
			name, host, found := strings.Cut(secret, "@")
			if !found {
				return usageError(cmd, errors.New("--allow-secret takes NAME@HOST"))
			}
			recording.Secrets = append(recording.Secrets, abi.SecretGrant{Name: name, Host: host})
		}
		if *record {
			options.Record = &recording
		} else if len(recording.Hosts)+len(recording.Secrets) > 0 || recording.Clock || recording.Wait {
			return usageError(cmd, errors.New("a grant has no use without --record"))
		}
		module, err := a.building(func() (*author.Module, error) {
			switch {
			case *built != "":
				return author.Inspect(cmd.Context(), *built)
			case flags.Changed("portable") || flags.Changed("debug"):
				return author.Build(cmd.Context(), args[0], build)
			}
			return author.Rebuild(cmd.Context(), args[0])
		})
		if err != nil {
			return err
		}
		options.Profile = *profile != ""
		report, err := author.Test(cmd.Context(), args[0], module, options)
		if err != nil {
			return err
		}
		a.show(report, func(s *screen) { s.caseOutcomes(report) })
		if options.Profile {
			if err := writeProfile(*profile, report.Traces()); err != nil {
				return err
			}
			a.err.line("Wrote the profile of the cases to %s.", *profile)
		}
		if report.Failed > 0 {
			return couldNot
		}
		return nil
	}
	return cmd
}

func (s *screen) caseOutcomes(report *author.Report) {
	for _, outcome := range report.Cases {
		if len(outcome.Problems) == 0 {
			notes := fuel(outcome.Fuel) + " fuel"
			if outcome.Trace != nil && outcome.Trace.PeakMemory > 0 {
				notes += ", peak memory " + humanize.IBytes(outcome.Trace.PeakMemory)
			}
			if outcome.Recorded > 0 {
				notes += ", " + count(outcome.Recorded, "effect") + " recorded"
			}
			if outcome.OnExtism {
				notes += ", same on Extism"
			}
			s.line("%s    %s  %s", s.good("ok"), outcome.Name, s.dim("("+notes+")"))
			continue
		}
		s.line("%s  %s  %s", s.bad("FAIL"), outcome.Name, s.dim("("+outcome.Place+")"))
		for _, problem := range outcome.Problems {
			s.lines("      ", inFlags(problem))
		}
		for _, log := range outcome.Logs {
			s.lines("      "+s.dim(log.Level+": "), log.Text)
		}
		if outcome.Trace != nil {
			s.stack("        ", outcome.Trace.Stack)
		}
	}
	s.line("%s: %d passed, %d failed.", count(len(report.Cases), "case"), len(report.Cases)-report.Failed, report.Failed)
	if !report.Module.Portable {
		s.line("%s", s.dim("Not compared with stock Extism, since the module is not portable."))
	}
}
