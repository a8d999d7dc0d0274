package main

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/server"
)

type serveFlags struct {
	*runFlags
	server.Options
	addr, tokenFile, certFile, keyFile string
	body, activeBytes                  byteSize
	notary                             *notaryFlags
	level                              slog.Level
}

func serveCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", GroupID: groupServe, Args: needs(),
		Short: "Serve the HTTP API, MCP and a page for asking and reviewing",
		Long: `Serve the HTTP API, MCP at /mcp, and a page for asking and reviewing.

Callers present a bearer token. An admin's is SPANSEAL_TOKEN, or else one that is
made once and kept in a private file; "spanseal users" gives others theirs. They
choose among the corpora, presets and plugins of spanseal.yaml; --corpus sets the
default corpus. The log goes to standard error. An interrupt finishes the runs
that are under way, and then stops.`,
		Example: "  spanseal serve --corpus ./policies --addr 127.0.0.1:8080",
	}
	f := addServeFlags(cmd)
	cmd.Flags().StringVar(&a.projectDir, "project", "", "the `folder` of spanseal.yaml (default: the working folder, or one above it)")
	cmd.RunE = a.withHost(func(cmd *cobra.Command, h *host.Host, _ []string) error {
		// Neither a closed log nor a closed terminal may end the process before
		// its runs are sealed.
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := cmd.Context(), func() {}
		if !signal.Ignored(syscall.SIGHUP) {
			ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		}
		defer stop()

		if err := f.findToken(); err != nil {
			return err
		}
		if slices.ContainsFunc([]string{"checkpoint-key", "checkpoint-every", "tsa"}, cmd.Flags().Changed) {
			notary, err := f.notary.notary(a, cmd)
			if err != nil {
				return err
			}
			f.Notary = &notary
		}
		var blocked atomic.Bool
		f.Run, f.Log = f.RunOptions, f.logger(a.err.terminal)
		f.Limits.Body, f.Limits.ActiveBytes = int64(f.body), int64(f.activeBytes)
		f.Sealed = func(result *host.Result) { blocked.CompareAndSwap(false, result.VerifyFailures > 0) }
		listener, url, err := f.listen()
		if err != nil {
			return err
		}
		defer listener.Close()
		front, err := server.New(ctx, h, f.Options)
		if err != nil {
			return err
		}
		a.progress.stop()
		f.announce(a, url)
		if err = front.Serve(ctx, listener); err == nil && f.failOnVerify && blocked.Load() {
			return untrusted
		}
		return err
	})
	a.submitting(cmd, &f.Workers).Notify = func(message string) { f.logger(a.err.terminal).Warn(message) }
	return cmd
}

func addServeFlags(cmd *cobra.Command) *serveFlags {
	usual, flags := server.DefaultLimits(), cmd.Flags()
	f := &serveFlags{runFlags: addRunFlags(cmd).withModel(cmd), body: byteSize(usual.Body), activeBytes: byteSize(usual.ActiveBytes)}
	flags.StringVar(&f.addr, "addr", "127.0.0.1:8080", "the `host:port` to listen on; port 0 is any free one")
	flags.StringVar(&f.tokenFile, "token-file", "", "the `file` that keeps the token (default: spanseal/token in the user's configuration folder)")
	flags.StringVar(&f.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `file`")
	flags.StringVar(&f.keyFile, "tls-key", "", "the PEM `file` of that certificate's key")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	flags.StringVar(&f.OIDC.Issuer, "oidc-issuer", "", "also admit the tokens of the identity provider at this `URL`")
	flags.StringVar(&f.OIDC.Audience, "oidc-audience", "", "the `name` by which that provider knows this server")
	flags.StringVar(&f.OIDC.NameClaim, "oidc-name-claim", "", "the `claim` that names a caller (default: sub)")
	flags.StringVar(&f.OIDC.GroupsClaim, "oidc-groups-claim", "", "the `claim` that lists a caller's groups (default: groups)")
	cmd.MarkFlagsRequiredTogether("oidc-issuer", "oidc-audience")
	f.notary = addNotaryFlags(cmd, "checkpoint-key", "sign the log, and exports of periods, with this private `key`")
	flags.DurationVar(&f.CheckpointEvery, "checkpoint-every", server.DefaultCheckpointEvery, "how often to sign the log, if it has grown")
	flags.BoolVar(&f.ExportCorpus, "export-corpus", false, "let callers ask for exports that hold every document")
	flags.DurationVar(&f.Refresh, "refresh", server.DefaultRefresh, "how often to look whether a corpus's files have changed")
	flags.Var(&f.body, "max-body", "the largest request, such as 64MiB")
	flags.IntVar(&f.Limits.Rate, "max-rate", usual.Rate, "the most `requests` a second from each caller")
	flags.IntVar(&f.Limits.Active, "max-active", 0, "the most `requests` that are worked on at once (default: 32 for each core)")
	flags.Var(&f.activeBytes, "max-active-bytes", "the most that the bodies of those requests come to")
	flags.IntVar(&f.Limits.Queue, "max-queue", usual.Queue, "the most `requests` that wait their turn")
	flags.DurationVar(&f.Limits.Wait, "max-wait", usual.Wait, "how long a request may wait its turn")
	flags.DurationVar(&f.Limits.Transfer, "transfer-timeout", usual.Transfer, "how long a client may take to send a body, or stall a reply")
	flags.DurationVar(&f.Limits.Stop, "stop-timeout", usual.Stop, "how long runs may take to finish when the server stops")
	flags.TextVar(&f.level, "log-level", slog.LevelInfo, "the least `level` that is logged: debug, info, warn or error")
	return f
}

// findToken leaves tokenFile empty if the token is from the environment.
func (f *serveFlags) findToken() (err error) {
	f.Token = os.Getenv("SPANSEAL_TOKEN")
	if f.Token != "" && f.tokenFile == "" {
		return nil
	}
	if f.tokenFile == "" {
		// Not with the runs, which are handed to auditors, nor in the cache.
		dir, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("there is no place for a token (%w); set SPANSEAL_TOKEN or --token-file", err)
		}
		f.tokenFile = filepath.Join(dir, "spanseal", "token")
	}
	f.Token, err = server.StoredToken(f.tokenFile)
	return err
}

func (f *serveFlags) logger(terminal bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.level}
	if terminal {
		return slog.New(slog.NewTextHandler(os.Stderr, options))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, options))
}

func (f *serveFlags) listen() (listener net.Listener, url string, err error) {
	if listener, err = net.Listen("tcp", f.addr); err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --addr", err)
	}
	if f.certFile == "" {
		if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
			f.Log.Warn("the token and the documents cross the network in the clear, unless a proxy adds TLS; see --tls-cert")
		}
		return listener, "http://" + listener.Addr().String(), nil
	}
	pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
	if err != nil {
		_ = listener.Close() // nothing was accepted
		return nil, "", fmt.Errorf("%s and %s: %w", f.certFile, f.keyFile, err)
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{pair}}), "https://" + listener.Addr().String(), nil
}

func (f *serveFlags) announce(a *app, url string) {
	a.show(struct {
		URL       string `json:"url"`
		TokenFile string `json:"token_file,omitzero"`
	}{url, f.tokenFile}, func(s *screen) {
		s.line("Serving %s", url)
		if f.tokenFile == "" {
			return
		}
		s.line("The token is in %s", f.tokenFile)
		// A browser keeps a fragment to itself, but anything other than a
		// terminal may be a log.
		if s.terminal {
			s.line("Open %s/#token=%s", url, f.Token)
		}
	})
}
