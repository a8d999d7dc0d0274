package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
	"github.com/spanseal/spanseal/host/sandbox"
)

// maxInput bounds what is read for --input, at a plugin's usual memory.
const maxInput = 1 << 30

func callCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "call PLUGIN FUNCTION", GroupID: groupRun, Args: callWords,
		Short: "Make one recorded call to a plugin",
		Long: `Make one recorded call to a plugin, and print its output.

PLUGIN is a plugin's name, or the path of a .wasm file or an Extism manifest.
A call that crashes prints its stack.

To run a WASI command, put -- and its arguments in place of FUNCTION. It works in
a scratch folder in memory, and --input is its standard input.`,
		Example: `  spanseal call count_vowels.wasm count_vowels --input "Hello, world"
  spanseal call web fetch --input '{"url": "https://example.org"}' --allow-host example.org
  spanseal call esbuild.wasm --file app.ts --out dist -- app.ts --outfile=app.js`,
	}
	var settings host.Call
	flags := addRunFlags(cmd)
	input := cmd.Flags().String("input", "", "the input: `text`, @FILE, or - for standard input")
	config := cmd.Flags().StringArray("config", nil, "a config entry, as `KEY=VALUE` (may repeat)")
	cmd.Flags().StringArrayVar(&settings.AllowHosts, "allow-host", nil, "let the plugin reach this `host[:port]` (may repeat)")
	cmd.Flags().BoolVar(&settings.AllowClock, "allow-clock", false, "let the plugin read the real time")
	cmd.Flags().Var((*fuelAmount)(&settings.Fuel), "fuel", "the call's whole budget of `fuel`")
	cmd.Flags().Var((*byteSize)(&settings.Memory), "memory", "the call's limit of memory, such as 64MiB")
	addLinkFlag(cmd, &settings.Links)
	command, profile := addCommandFlags(cmd), addProfile(cmd)
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, args []string) (err error) {
		call, callee := settings, host.CallOf(args[0])
		call.Plugin, call.File = callee.Plugin, callee.File
		if call.Config, err = parseConfig(*config); err != nil {
			return usageError(cmd, err)
		}
		if call.Input, err = readInput(*input); err != nil {
			return err
		}
		if err := command.aim(cmd, h, &call, args); err != nil {
			return err
		}
		runner, err := h.Runner(cmd.Context(), flags.RunOptions)
		if err != nil {
			return err
		}
		result, err := runner.Call(cmd.Context(), call)
		if err != nil {
			return err
		}
		shown, written := result.Call, []string(nil)
		if call.Invocation != nil {
			if shown, written, err = command.deliver(result.Call); err != nil {
				return err
			}
		}
		if !a.json { // tracing can take a while, so this goes first
			a.out.output(shown, a.err)
			a.err.callNotes(result)
			for _, note := range written {
				a.err.line("%s", note)
			}
		}
		trace, err := a.traceCall(cmd, h, result, *profile)
		a.show(tracedResult{result, trace}, func(*screen) {
			if trace != nil {
				a.err.stack("  ", trace.Stack)
			}
			if err == nil && trace != nil && *profile != "" {
				a.err.usage(trace, result.Call.Fuel, *profile)
			}
			closing := "sealed in " + nearby(result.RunDir)
			if result.Call.Fuel > 0 { // some faults record none
				closing = fuel(result.Call.Fuel) + " fuel, " + closing
			}
			a.err.line("%s", a.err.dim(closing))
		})
		if err != nil {
			return err
		}
		return flags.status(result)
	})
	return cmd
}

func addLinkFlag(cmd *cobra.Command, links *map[string]string) {
	cmd.Flags().Var((*labels)(links), "link", "a module that the plugin imports from, as `NAME=FILE` (may repeat)")
}

// tracedResult is what call prints as JSON.
type tracedResult struct {
	*host.Result
	Trace *sandbox.Trace `json:"trace,omitzero"`
}

// traceCall returns nil unless the call crashed, or is to be profiled.
func (a *app) traceCall(cmd *cobra.Command, h *host.Host, result *host.Result, profile string) (*sandbox.Trace, error) {
	if result.Outcome == record.Interrupted || result.Call.OK && profile == "" {
		return nil, nil
	}
	review, err := h.Review(cmd.Context(), result.RunDir)
	if err != nil {
		return nil, err
	}
	defer review.Close()
	crashed := false
	for call := range review.Run.Trace.Calls() {
		crashed = sandbox.Crashed(call.Fault)
	}
	if !crashed && profile == "" {
		return nil, nil
	}
	call, err := review.RecordedCall(1)
	if err != nil {
		return nil, err
	}
	// The limits are the user's own, so they need no ceiling.
	return a.trace(cmd, call, host.TraceOptions{MaxFuel: math.MaxUint64, MaxMemory: math.MaxUint64}, profile)
}

func parseConfig(entries []string) (map[string]string, error) {
	config := map[string]string{}
	for _, entry := range entries {
		key, value, found := strings.Cut(entry, "=")
		if !found {
			return nil, fmt.Errorf("--config %q is not KEY=VALUE", entry)
		}
		config[key] = value
	}
	return config, nil
}

func readInput(input string) ([]byte, error) {
	path, isFile := strings.CutPrefix(input, "@")
	if !isFile && input != "-" {
		return []byte(input), nil
	}
	file, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxInput+1))
	if len(data) > maxInput {
		return nil, fmt.Errorf("the input is over the limit of %d bytes", maxInput)
	}
	return data, err
}

// output prints a successful call's output: exactly, unless to a terminal.
func (s *screen) output(call *host.CallResult, notes *screen) {
	output := call.Output + string(call.OutputBytes)
	switch {
	case !call.OK:
	case s.terminal:
		s.lines("", output)
	default:
		_, _ = s.Write([]byte(output))
		if output != "" && !strings.HasSuffix(output, "\n") {
			notes.line("") // the two may end up on one screen or in one file
		}
	}
}

// lines prints text line by line, each after a lead.
func (s *screen) lines(lead styled, text string) {
	for line := range strings.Lines(text) {
		s.line("%s%s", lead, strings.TrimRight(line, "\r\n"))
	}
}

// callFlags stand in for the project file, which a fault's message speaks of.
var callFlags = map[abi.Code]string{abi.Denied: "--allow-host", abi.OutOfFuel: "--fuel", abi.OutOfMemory: "--memory"}

// callNotes prints a call's logs, findings and doubts.
func (s *screen) callNotes(result *host.Result) {
	for _, log := range result.Call.Logs {
		s.lines(s.dim(log.Level+": "), log.Text)
	}
	for _, finding := range result.Findings {
		if result.Call.Error != nil && finding.Code == string(result.Call.Error.Code) {
			s.line("%s %s: %s", s.bad("error:"), finding.Code, finding.Message)
			if flag := callFlags[result.Call.Error.Code]; flag != "" {
				s.line("%s for this call alone, see %s", s.dim("hint:"), flag)
			}
		} else {
			s.line("%s", s.dim(string(finding.Severity)+": "+finding.Message))
		}
	}
	s.doubts("", result.Doubts)
	if slices.ContainsFunc(result.Doubts, func(doubt host.Doubt) bool { return doubt.Code == "virtual_clock" }) {
		s.line("%s for this call alone, see --allow-clock", s.dim("hint:"))
	}
}
