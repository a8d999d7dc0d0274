package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/sandbox"
)

// commandFlags are those with which call runs a WASI command.
type commandFlags struct {
	files []string
	env   labels
	out   string
}

func addCommandFlags(cmd *cobra.Command) *commandFlags {
	f := &commandFlags{}
	cmd.Flags().StringArrayVar(&f.files, "file", nil, "give a command this `file` or folder, in its scratch folder (may repeat)")
	cmd.Flags().Var(&f.env, "env", "give a command a variable, as `NAME=VALUE` (may repeat)")
	cmd.Flags().StringVar(&f.out, "out", "", "save the files that a command writes in this `folder`")
	return f
}

// callWords accepts PLUGIN FUNCTION, or PLUGIN -- ARGUMENT... for a command.
func callWords(cmd *cobra.Command, args []string) error {
	dash := cmd.ArgsLenAtDash()
	if dash == 1 || dash == 2 && args[1] == sandbox.CommandFunction {
		return nil
	}
	if slices.ContainsFunc([]string{"file", "env", "out"}, cmd.Flags().Changed) {
		return usageError(cmd, errors.New("--file, --env and --out are for a WASI command: put -- and its arguments, if any, in place of FUNCTION"))
	}
	return needs("PLUGIN", "FUNCTION")(cmd, args)
}

// aim gives a call its function, or else makes it the run of a command.
func (f *commandFlags) aim(cmd *cobra.Command, h *host.Host, call *host.Call, args []string) error {
	dash := cmd.ArgsLenAtDash()
	if dash < 1 || dash == 2 && args[1] != sandbox.CommandFunction {
		call.Function = args[1]
		return nil
	}
	files, err := h.ReadFiles(f.files...)
	call.Invocation = &sandbox.Invocation{Args: args[dash:], Stdin: call.Input, Files: files}
	call.Input, call.Env = nil, f.env
	return err
}

// deliver saves the files that a command wrote, and returns its stdout in place of
// the call's output, with lines that say what became of the files.
func (f *commandFlags) deliver(result *host.CallResult) (shown *host.CallResult, notes []string, err error) {
	if !result.OK {
		return result, nil, nil
	}
	completion, err := host.CompletionOf(result)
	if err != nil {
		return nil, nil, err
	}
	note := func(before string, names []string, after string) {
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf("%s %.500s%s", before, strings.Join(names, ", "), after))
		}
	}
	shown = &host.CallResult{OK: true, OutputBytes: completion.Stdout}
	if f.out == "" {
		note("it wrote", slices.Sorted(maps.Keys(completion.Files)), ", which --out FOLDER would save")
		return shown, notes, nil
	}
	saved, hidden, err := host.WriteFiles(f.out, completion.Files)
	note("saved", saved, " in "+f.out)
	note("left", hidden, " in the run: hidden files are not saved")
	return shown, notes, err
}
