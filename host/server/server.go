// Package server offers a host over HTTP: a JSON API that an OpenAPI document
// describes, MCP, metrics, and a page for people.
//
// Each caller holds a bearer token, which package access gives a role. They choose
// among the corpora, presets and plugins that the operator configured and gave
// them, and never name or learn a path.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/access"
	"github.com/spanseal/spanseal/host/audit"
	"github.com/spanseal/spanseal/host/runs"
)

// Options configure a [Server].
type Options struct {
	// Token is an admin's, beside those of the artifacts folder's [access.Users].
	// See [StoredToken].
	Token string
	// OIDC, if set, admits the tokens of an identity provider too.
	OIDC access.OIDC
	// Run says how runs are made. A request may replace its Corpus, Documents,
	// Preset and Seed. Its Refresh defaults to [DefaultRefresh], and its
	// Workers take the runs to a fleet.
	Run host.RunOptions
	// Sealed, if set, is told of each run that is made, from any goroutine.
	Sealed func(*host.Result)
	// ExportCorpus lets callers ask for exports that hold every document.
	ExportCorpus bool
	// Notary, if set, signs exports of periods, and signs the log at each
	// CheckpointEvery (by default [DefaultCheckpointEvery]) and when the server stops.
	Notary          *audit.Notary
	CheckpointEvery time.Duration
	// Limits replaces those of [DefaultLimits] that it sets.
	Limits Limits
	// Log gets a record of each request. The default is [slog.Default].
	Log *slog.Logger
}

// DefaultRefresh is how soon a server notices that a corpus has changed.
const DefaultRefresh = 2 * time.Second

// Server answers requests with one host.
type Server struct {
	host    *host.Host
	runs    *runs.Lister
	options Options
	token   token
	users   *access.Users
	// provider is nil without OIDC.
	provider *access.Provider
	catalog  *catalog
	gate     *gate
	metrics  *metrics
	desks    *desks
	spool    spool

	// life bounds the runs, in place of their requests: a run that has begun
	// may have had effects, so it goes on when its client leaves.
	life      context.Context
	interrupt context.CancelFunc
}

// New checks the options and reads the default corpus, so that a server which
// could answer nothing does not start.
func New(ctx context.Context, h *host.Host, options Options) (s *Server, err error) {
	options.Limits = options.Limits.orDefaults()
	options.Run.Refresh = cmp.Or(options.Run.Refresh, DefaultRefresh)
	options.Log = cmp.Or(options.Log, slog.Default())
	options.CheckpointEvery = cmp.Or(options.CheckpointEvery, DefaultCheckpointEvery)
	if options.CheckpointEvery < 0 {
		return nil, errors.New("the time between checkpoints must be above zero")
	}
	s = &Server{host: h, options: options}
	if s.token, err = newToken(options.Token); err != nil {
		return nil, err
	}
	s.users = access.OpenUsers(h)
	if _, err := s.users.List(); err != nil {
		return nil, err
	}
	if options.OIDC != (access.OIDC{}) {
		if s.provider, err = access.NewProvider(ctx, options.OIDC, s.users); err != nil {
			return nil, err
		}
	}
	if s.gate, err = newGate(options.Limits); err != nil {
		return nil, err
	}
	s.metrics, s.runs = newMetrics(s.gate), runs.NewLister(h)
	if s.catalog, err = newCatalog(ctx, h, options.Run); err != nil {
		return nil, err
	}
	if err := s.checkAgents(ctx); err != nil {
		return nil, err
	}
	s.desks = &desks{users: s.users, open: map[deskKey]*desk{}}
	s.spool.dir, s.spool.room = filepath.Join(h.Options().CacheDir, "uploads"), spooledBodies*options.Limits.Body
	s.life, s.interrupt = context.WithCancel(context.WithoutCancel(ctx))
	return s, nil
}

// Serve answers requests until ctx ends, and then stops gracefully: it accepts
// no more, seals open MCP conversations, and finishes the requests that it has.
// Runs that outlast [Limits.Stop] are sealed as interrupted. A server serves once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	front := &http.Server{
		Handler:           s.handler(),
		ReadHeaderTimeout: min(headerTimeout, s.options.Limits.Transfer),
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.options.Log.Handler(), slog.LevelWarn),
	}
	go s.desks.sweep(s.life)
	lastCheckpoint := s.keepCheckpoints()
	defer lastCheckpoint()
	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
	s.options.Log.Info("serving", "address", listener.Addr().String(), "version", host.Version())
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	return errors.Join(err, s.stop(front))
}

func (s *Server) stop(front *http.Server) error {
	s.options.Log.Info("stopping", "active", s.gate.active(), "waiting", s.gate.waiting())
	defer s.interrupt()
	defer time.AfterFunc(s.options.Limits.Stop, s.interrupt).Stop()
	conversations := make(chan error, 1)
	go func() { conversations <- s.desks.close() }()

	// Interrupted runs still owe their replies, but a slow reader holds nothing up.
	patience, cancel := context.WithTimeout(context.Background(), s.options.Limits.Stop+lastReplies)
	defer cancel()
	if front.Shutdown(patience) != nil {
		_ = front.Close() // Shutdown has closed the listener
	}
	s.gate.drain()
	return <-conversations
}

func (s *Server) sealed(result *host.Result) {
	s.metrics.countRun(result)
	if s.options.Sealed != nil {
		s.options.Sealed(result)
	}
}
