package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/fleet"
)

// addNATSFlags adds those of every command that talks to a fleet's server.
func addNATSFlags(a *app, cmd *cobra.Command, usage string) *fleet.Options {
	options, flags := &fleet.Options{
		User: os.Getenv("SPANSEAL_NATS_USER"), Password: os.Getenv("SPANSEAL_NATS_PASSWORD"), Token: os.Getenv("SPANSEAL_NATS_TOKEN"),
		Notify: func(message string) { a.err.line("%s %s", a.err.dim("fleet:"), message) },
	}, cmd.Flags()
	flags.StringVar(&options.URL, "nats", "", usage)
	flags.StringVar(&options.Credentials, "nats-creds", "", "a NATS credentials `file`; or set SPANSEAL_NATS_TOKEN, or SPANSEAL_NATS_USER and SPANSEAL_NATS_PASSWORD")
	flags.StringVar(&options.CA, "nats-ca", "", "a `file` of the authorities that vouch for the NATS server")
	flags.StringVar(&options.Cert, "nats-cert", "", "the `file` of a client certificate for NATS")
	flags.StringVar(&options.Key, "nats-key", "", "the `file` of that certificate's key")
	return options
}

// fleetRuns is how many runs a submitter keeps under way by default. Its own
// cores say nothing of the workers'.
const fleetRuns = 128

// submitting lets a finished command send its work to a fleet: with --nats, it
// sets *workers before the command's body runs.
func (a *app) submitting(cmd *cobra.Command, workers *host.Workers) *fleet.Options {
	options, body := addNATSFlags(a, cmd, "have the workers on the NATS server at this `URL` run the plugins"), cmd.RunE
	cmd.Flags().DurationVar(&options.Patience, "nats-wait", time.Minute, "how long to wait with no worker or no server")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("nats") {
			return body(cmd, args)
		}
		client, err := fleet.Connect(cmd.Context(), *options)
		if err != nil {
			return err
		}
		defer client.Close()
		*workers = client
		return body(cmd, args)
	}
	return options
}
