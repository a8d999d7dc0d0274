package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/batch"
	"github.com/spanseal/spanseal/host/fleet"
)

func workerCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "worker --nats URL", GroupID: groupServe,
		Short: "Do the jobs that batch, replay and serve send with --nats",
		Long: `Do the jobs that batch, replay and serve send with --nats.

A job brings its plugins and its corpus. It is refused if it asks for any grant,
or for more than the default limits, unless the worker's flags or its own
spanseal.yaml allow that. Secrets are the worker's own. An interrupt stops the
worker once its jobs are done.`,
		Example: `  spanseal worker --nats nats://queue.internal:4222
  spanseal worker --nats tls://queue.internal --nats-creds worker.creds --model-url https://api.example.com/v1`,
	}
	// The usual complaint would quote a misplaced URL, password and all.
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return usageError(cmd, errors.New("a worker takes no arguments; give the URL with --nats"))
		}
		return nil
	}
	var allowance fleet.Allowance
	var requests rate
	options, flags := addNATSFlags(a, cmd, "take jobs from the NATS server at this `URL`"), cmd.Flags()
	_ = cmd.MarkFlagRequired("nats") // it has just been added
	flags.Var((*positive)(&options.Concurrency), "concurrency", "the most jobs under way at once (default: several for each core)")
	flags.Var(&requests, "rate", "the most HTTP requests that plugins may send, such as 5/s, 300/m or 1000/h")
	flags.StringArrayVar(&allowance.Hosts, "allow-host", nil, "let jobs reach this `host` or host:port (may repeat)")
	flags.StringArrayVar(&allowance.Secrets, "allow-secret", nil, "let jobs send a secret to one allowed host, as `NAME@HOST` (may repeat)")
	flags.BoolVar(&allowance.Clock, "allow-clock", false, "let jobs read the real time")
	flags.BoolVar(&allowance.Wait, "allow-wait", false, "let jobs really wait")
	flags.StringVar(&allowance.ModelURL, "model-url", "", "let the first-party llm use the model at this `URL`, with the key in SPANSEAL_SECRET_MODEL_KEY")
	flags.Var((*fuelAmount)(&allowance.Fuel), "max-fuel", "raise the highest `fuel` limit to accept")
	flags.Var((*byteSize)(&allowance.Memory), "max-memory", "raise the highest memory limit to accept")
	flags.Var((*byteSize)(&allowance.Disk), "max-disk", "raise the highest disk budget to accept")
	flags.Var((*byteSize)(&allowance.Kept), "max-kept", "the most to keep of the modules, models and corpora that jobs bring (default 4GiB)")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		if requests.interval > 0 {
			allowance.Pace = batch.Pace(requests.interval)
		}
		tally, err := fleet.Work(cmd.Context(), h, allowance, *options)
		if err == nil {
			a.show(tally, func(s *screen) {
				s.line("%s done, %d refused, %d failed", count(tally.Done, "job"), tally.Refused, tally.Failed)
			})
		}
		return err
	})
	return cmd
}
