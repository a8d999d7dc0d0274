package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/audit"
)

func checkpointCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "checkpoint --key PRIVATE [-o FILE]", GroupID: groupReview, Args: needs(),
		Short: "Sign the log as it stands",
		Long: `Sign the log as it stands. Whoever keeps the checkpoint can later tell whether any
entry under it was dropped, changed or moved. A time stamp is written beside it,
as FILE.tsr, and a copy of both stays with the log.`,
		Example: "  spanseal checkpoint --key operator.key --tsa https://tsa.example.com -o january.checkpoint",
	}
	flags := addNotaryFlags(cmd, "key", "the private `key` that signs")
	file := cmd.Flags().StringP("output", "o", "", "the `file` to write (default: print the checkpoint)")
	cmd.RunE = a.withRuns(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		notary, err := flags.notary(a, cmd)
		if err != nil {
			return err
		}
		checkpoint, err := notary.Checkpoint(cmd.Context(), h)
		if err == nil && *file != "" {
			err = checkpoint.WriteFile(*file)
		}
		if err != nil {
			return err
		}
		verifier := notary.Key.NoteKey(checkpoint.Origin)
		a.show(struct {
			*audit.Checkpoint `json:",embed"` //nolint:staticcheck // it does not know this option of the JSON package
			Signer            string          `json:"signer"`
			VerifierKey       string          `json:"verifier_key"`
		}{checkpoint, notary.Key.Signer(), verifier}, func(s *screen) {
			if *file == "" {
				_, _ = s.Write([]byte(checkpoint.Note)) // the screen keeps its first failure
				return
			}
			s.line("Signed %s as %s, in %s", count(int(checkpoint.Size), "entry"), notary.Key.Signer(), *file)
			if checkpoint.Stamp != nil {
				s.line("Time-stamped at %s, in %s.tsr", checkpoint.StampedAt.Format(time.RFC3339), *file)
			}
			s.line("It protects the log only once it is in other hands.")
		})
		return nil
	})
	return cmd
}

// notaryFlags are those of every command that makes checkpoints.
type notaryFlags struct{ keyFlag, keyFile, tsa string }

func addNotaryFlags(cmd *cobra.Command, keyFlag, usage string) *notaryFlags {
	f := &notaryFlags{keyFlag: keyFlag}
	cmd.Flags().StringVar(&f.keyFile, keyFlag, "", usage)
	cmd.Flags().StringVar(&f.tsa, "tsa", "", "have each checkpoint dated by the RFC 3161 authority at this `URL`")
	return f
}

func (f *notaryFlags) notary(a *app, cmd *cobra.Command) (audit.Notary, error) {
	if f.keyFile == "" {
		return audit.Notary{}, usageError(cmd, fmt.Errorf("--%s is missing; `spanseal keygen` makes one", f.keyFlag))
	}
	key, err := a.loadKey(f.keyFile)
	return audit.Notary{Key: key, TSA: f.tsa}, err
}

// loadKey asks for the passphrase of an encrypted key, if there is a terminal.
func (a *app) loadKey(file string) (audit.Key, error) {
	input := int(os.Stdin.Fd())
	if !term.IsTerminal(input) {
		return audit.LoadKey(file, nil)
	}
	return audit.LoadKey(file, func() ([]byte, error) {
		// In raw mode Ctrl-C ends the reading, and the terminal gets its echo back.
		state, err := term.MakeRaw(input)
		if err != nil {
			return nil, err
		}
		passphrase, err := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{os.Stdin, a.err}, "").ReadPassword("Passphrase of " + harmless(file) + ": ")
		if errors.Is(err, io.EOF) {
			err = errors.New("no passphrase was given")
		}
		return []byte(passphrase), errors.Join(err, term.Restore(input, state))
	})
}
