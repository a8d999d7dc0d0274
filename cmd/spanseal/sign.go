package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

func keygenCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "keygen NAME", GroupID: groupReview, Args: needs("NAME"),
		Short:   "Make a pair of keys for signing runs",
		Long:    "Make an Ed25519 pair: NAME.key, which signs and stays with you, and NAME.pub,\nwhich auditors get. No file is overwritten.",
		Example: "  spanseal keygen ~/keys/operator",
		RunE: func(_ *cobra.Command, args []string) error {
			private, public := args[0]+".key", args[0]+".pub"
			signer, err := audit.GenerateKey(private, public)
			if err != nil {
				return err
			}
			a.show(map[string]string{"signer": signer, "private_key": private, "public_key": public}, func(s *screen) {
				s.line("Made the key %s", signer)
				s.line("  %s  signs: keep it private, and out of version control", private)
				s.line("  %s  checks: give it to your auditors", public)
			})
			return nil
		},
	}
}

func signCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "sign RUN... --key PRIVATE", GroupID: groupReview, Args: needs("RUN..."),
		Short: "Verify runs and vouch for them",
		Long: `Verify runs and, if all are whole, vouch for them with one signature. It is
kept beside the runs, and travels in their export.

RUN is a run's folder, its id or the start of that, or a whole artifacts folder.`,
		Example: "  spanseal sign artifacts --key ~/keys/operator.key",
	}
	key := cmd.Flags().String("key", "", "the private `key` that signs")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, args []string) error {
		if *key == "" {
			return usageError(cmd, errors.New("--key is missing"))
		}
		private, err := a.loadKey(*key)
		if err != nil {
			return err
		}
		signatures, err := private.Sign(cmd.Context(), h, args)
		if err != nil {
			return err
		}
		a.show(map[string]any{"signatures": signatures}, func(s *screen) {
			for _, signature := range signatures {
				s.line("Signed %s as %s\n  %s", count(len(signature.Runs), "run"), signature.Signer, nearby(signature.File))
			}
		})
		return nil
	})
	return cmd
}
