package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
)

// app is what the commands share.
type app struct {
	// out takes results, and err progress and messages.
	out, err *screen
	progress *progress

	json         bool
	artifactsDir string
	projectDir   string
	host         *host.Host
}

func newApp() *app {
	a := &app{progress: newProgress(os.Stderr)}
	a.out, a.err = newScreen(os.Stdout, a.progress), newScreen(os.Stderr, a.progress)
	return a
}

// Groups of commands in the help.
const (
	groupRun     = "run"
	groupReview  = "review"
	groupProject = "project"
	groupServe   = "serve"
)

var commands = []func(*app) *cobra.Command{
	askCommand, checkCommand, runCommand, planCommand, searchCommand, callCommand, batchCommand, evalCommand,
	showCommand, verifyCommand, replayCommand, debugCommand, reportCommand, diffCommand, runsCommand, recheckCommand,
	logCommand, checkpointCommand, exportCommand, keygenCommand, signCommand, recoverCommand, pruneCommand, withdrawCommand,
	initCommand, lockCommand, pluginCommand, modelsCommand,
	serveCommand, usersCommand, mcpCommand, workerCommand,
	versionCommand,
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "spanseal",
		Short: "Answer questions with sandboxed plugins, and leave a record that anyone can replay",
		Example: `  spanseal ask "How long are invoices kept?" --corpus ./policies
  spanseal verify artifacts
  spanseal replay artifacts`,
		Version:       host.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().StringVar(&a.artifactsDir, "artifacts-dir", "artifacts", "the `folder` that keeps sealed runs")
	root.SetFlagErrorFunc(usageError)
	root.AddGroup(
		&cobra.Group{ID: groupRun, Title: "Make runs:"},
		&cobra.Group{ID: groupReview, Title: "Review and keep runs:"},
		&cobra.Group{ID: groupProject, Title: "Projects and plugins:"},
		&cobra.Group{ID: groupServe, Title: "Serve:"},
	)
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	a.addCompletions(root)
	return root
}

// hostBody is a command's, which gets the open host.
type hostBody func(cmd *cobra.Command, h *host.Host, args []string) error

// withHost gives a command the host of the project that it is run in.
func (a *app) withHost(body hostBody) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return a.open(host.Options{ProjectDir: a.projectDir}, body, cmd, args)
	}
}

// withRuns is withHost for a command that runs no plugin. It reads no project
// file, so a broken one keeps nobody from the sealed runs.
func (a *app) withRuns(body hostBody) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return a.open(host.Options{NoProject: true}, body, cmd, args)
	}
}

func (a *app) open(options host.Options, body hostBody, cmd *cobra.Command, args []string) (err error) {
	delayCollection()
	options.ArtifactsDir, options.Progress = a.artifactsDir, a.progress.update
	if a.host, err = host.Open(options); err != nil {
		return err
	}
	return body(cmd, a.host, args)
}

func (a *app) close() error {
	a.progress.stop()
	if a.host == nil {
		return a.out.failed
	}
	return errors.Join(a.out.failed, a.host.Close())
}

// show prints a result: as JSON if that is wanted, or else with plain.
func (a *app) show(result any, plain func(*screen)) {
	if a.json {
		a.out.json(result)
	} else {
		plain(a.out)
	}
}

// complain prints an error and what to do about it.
func (a *app) complain(err error) {
	first, rest, _ := strings.Cut(err.Error(), "\n")
	a.err.line("%s %s", a.err.bad("error:"), first)
	a.err.lines("       ", rest)
	if hint := inFlags(host.Hint(err)); hint != "" {
		a.err.line("%s %s", a.err.dim("hint:"), hint)
	}
}

// needs is the rule for a command that takes exactly the named arguments. A
// last name that ends in "..." may repeat.
func needs(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		repeats := len(names) > 0 && strings.HasSuffix(names[len(names)-1], "...")
		switch {
		case len(args) < len(names):
			return usageError(cmd, fmt.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "...")))
		case len(args) > len(names) && !repeats:
			return usageError(cmd, fmt.Errorf("%q is one argument too many; quote text that has spaces", args[len(names)]))
		}
		return nil
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
}
