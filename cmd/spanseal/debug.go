package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/sandbox"
)

// mostFrames bounds the frames of a stack that plain output spells out.
const mostFrames = 24

func debugCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "debug RUN", GroupID: groupReview, Args: needs("RUN"),
		Short: "Make a recorded call again, for its stack or its profile",
		Long: `Make one call of a sealed run again, offline and with its recorded effects, and
print where it failed and what it used. Nothing is sealed or logged.`,
		Example: `  spanseal debug 3f9a1c
  spanseal debug 3f9a1c --call 2 --profile fuel.pprof
  spanseal debug 3f9a1c --case >> words/cases.yaml`,
	}
	var options host.TraceOptions
	number := cmd.Flags().Int("call", 0, "the call's `number`, as show lists it (default: the first that failed)")
	profile := addProfile(cmd)
	asCase := cmd.Flags().Bool("case", false, "run nothing, and print the call as a case for plugin test")
	addCeilings(cmd, &options.MaxFuel, &options.MaxMemory)
	cmd.MarkFlagsMutuallyExclusive("case", "profile")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		review, err := h.Review(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		defer review.Close()
		call, err := review.RecordedCall(*number)
		if err != nil {
			return err
		}
		if *asCase {
			entry, err := author.CaseOf(call)
			if err == nil {
				a.show(map[string]string{"case": entry}, func(s *screen) { s.lines("", entry) })
			}
			return err
		}
		trace, err := a.trace(cmd, call, options, *profile)
		if err != nil {
			return err
		}
		found := map[string]any{"call": call.Number, "function": call.Record.Function, "fault": call.Result.Fault, "trace": trace}
		a.show(found, func(s *screen) { s.recordedCall(call, trace, *profile) })
		return nil
	})
	return cmd
}

func addProfile(cmd *cobra.Command) *string {
	return cmd.Flags().String("profile", "", "write where the fuel went to this `file`, for go tool pprof")
}

// trace makes a call again, and writes its profile if a file is named.
func (a *app) trace(cmd *cobra.Command, call *host.RecordedCall, options host.TraceOptions, profile string) (*sandbox.Trace, error) {
	const task = "Tracing the call"
	a.progress.update(host.Progress{Task: task, Total: 1})
	defer a.progress.update(host.Progress{Task: task, Done: 1, Total: 1})
	options.Profile = profile != ""
	trace, err := call.Trace(cmd.Context(), options)
	if err != nil || profile == "" {
		return trace, err
	}
	return trace, writeProfile(profile, map[string]*sandbox.Trace{string(call.Record.Function): trace})
}

func writeProfile(path string, traces map[string]*sandbox.Trace) error {
	var profile bytes.Buffer
	if err := author.WriteProfile(&profile, traces); err != nil {
		return err
	}
	if err := os.WriteFile(path, profile.Bytes(), 0o666); err != nil {
		return fmt.Errorf("write the profile: %w", err)
	}
	return nil
}

func (s *screen) recordedCall(call *host.RecordedCall, trace *sandbox.Trace, profile string) {
	s.line("%s", s.bold(fmt.Sprintf("Call %d, of %s", call.Number, call.Record.Function)))
	for _, log := range call.Result.Logs {
		s.lines(s.dim(log.Level+": "), log.Text)
	}
	if fault := call.Result.Fault; fault != nil && fault.Detail != "" {
		s.lines(s.bad(fault.Code)+": ", fault.Detail)
	} else if fault != nil {
		s.line("%s", s.bad(fault.Code))
	}
	s.stack("  ", trace.Stack)
	s.usage(trace, call.Result.Fuel, profile)
}

// stack prints where a call failed, innermost first.
func (s *screen) stack(lead styled, stack []sandbox.Frame) {
	for _, frame := range stack[:min(len(stack), mostFrames)] {
		switch {
		case frame.Line > 0:
			s.line("%sat %s (%s:%d)", lead, frame.Function, frame.File, frame.Line)
		case frame.File != "":
			s.line("%sat %s (%s)", lead, frame.Function, frame.File)
		default:
			s.line("%sat %s", lead, frame.Function)
		}
	}
	if len(stack) > mostFrames {
		s.line("%s%s", lead, s.dim("and further callers; see --json"))
	}
	if len(stack) > 0 && !slices.ContainsFunc(stack, func(frame sandbox.Frame) bool { return frame.File != "" }) {
		s.line("%s%s", lead, s.dim("The module has no lines. Build it with plugin build --debug, or your compiler's -g."))
	}
}

// usage prints what a call used, and where its profile is if there is one.
func (s *screen) usage(trace *sandbox.Trace, recorded uint64, profile string) {
	memory := humanize.IBytes(trace.PeakMemory)
	switch {
	case profile != "":
		s.line("Wrote a profile of %s fuel to %s. Peak memory: %s.", fuel(trace.Fuel), profile, memory)
	case recorded > 0:
		s.line("Fuel: %s. Peak memory: %s.", fuel(recorded), memory)
	default:
		s.line("Peak memory: %s.", memory)
	}
}
