package main

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/mcp"
)

func mcpCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", GroupID: groupServe, Args: needs(),
		Short: "Give an agent the sandboxed tools, and put its reasoning on the record",
		Long: `Speak the Model Context Protocol on standard input and output.

The agent gets each tool of the project, and search, claim and finish. Its
conversation is sealed as a run when it calls finish, or as an interrupted one
when it goes away. Clients choose the working folder, so give whole paths.`,
		Example: "  spanseal mcp --corpus /srv/policies --artifacts-dir /srv/artifacts",
	}
	flags := addRunFlags(cmd)
	cmd.Flags().StringVar(&a.projectDir, "project", "", "the `folder` of spanseal.yaml (default: the working folder, or one above it)")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		// Neither a closed pipe nor a closed terminal may end the process
		// before its run is sealed.
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP)
		defer stop()

		var status error
		server, err := mcp.New(ctx, h, mcp.Options{Run: flags.RunOptions, Ended: func(result *host.Result, err error) {
			if err != nil {
				a.complain(err)
				status = couldNot
				return
			}
			a.err.line("Sealed %s (%s)", nearby(result.RunDir), result.Outcome)
			if flags.failOnVerify && result.VerifyFailures > 0 {
				status = untrusted
			}
		}})
		if err != nil {
			return err
		}
		err = errors.Join(server.Serve(ctx, os.Stdin, a.out), server.Close())
		if status != nil {
			return status
		}
		return err
	})
	return cmd
}
