package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"time"
)

// admission is what stands before a route. Each includes those above it.
type admission int

const (
	public  admission = iota + 1 // nothing
	private                      // a token with one of its roles; an operator can watch a server that is swamped
	paced                        // the rate limit
	gated                        // its body, and then a place among the active requests
)

// route is one row of the table. If its pattern has {id}, that is a run, and only
// a caller who may read it gets as far as handle.
type route struct {
	pattern   string
	roles     roles
	admission admission
	handle    func(*exchange) error
}

func (s *Server) routes() []route {
	return []route{
		{"GET /{$}", nil, public, page},
		{"GET /page/{file...}", nil, public, pageAsset},
		{"GET /health", nil, public, health},
		{"GET /metrics", auditors, private, s.metrics.serve},
		{"GET /openapi.json", anyRole, private, describe},
		{"GET /v1/me", anyRole, private, me},
		{"GET /v1/server", anyRole, private, s.about},
		{"POST /v1/runs", askers, gated, s.createRun},
		{"POST /v1/searches", askers, gated, s.search},
		{"POST /v1/checks", askers, gated, s.check},
		{"POST /v1/calls", askers, gated, s.call},
		{"GET /v1/plugins", anyRole, gated, s.listPlugins},
		{"GET /v1/runs", anyRole, gated, s.listRuns},
		{"GET /v1/rechecks", auditors, gated, s.recheck},
		{"GET /v1/runs/{id}", anyRole, gated, s.reviewing(showRun)},
		{"GET /v1/runs/{id}/manifest", anyRole, gated, s.reviewing(showManifest)},
		{"GET /v1/runs/{id}/trace", anyRole, gated, s.reviewing(showTrace)},
		{"GET /v1/runs/{id}/report", anyRole, gated, s.reviewing(showReport)},
		{"GET /v1/runs/{id}/export", anyRole, gated, s.export},
		{"POST /v1/runs/{id}/verify", anyRole, gated, s.verify},
		{"POST /v1/runs/{id}/replay", anyRole, gated, s.replay},
		{"GET /v1/runs/{id}/quotes", anyRole, gated, s.reviewing(s.showQuotes)},
		{"GET /v1/runs/{id}/documents", anyRole, gated, s.inRun(showContents)},
		{"GET /v1/runs/{id}/excerpt", anyRole, gated, s.inRun(showExcerpt)},
		{"GET /v1/runs/{id}/original", anyRole, gated, s.inRun(showOriginal)},
		{"GET /v1/runs/{id}/corrections", anyRole, gated, s.listRunCorrections},
		{"POST /v1/runs/{id}/corrections", anyRole, gated, s.reviewing(s.correct)},
		{"GET /v1/corpora", auditors, private, s.listCorpora},
		{"GET /v1/corpora/{corpus}/documents", admins, gated, s.inCorpus(showContents)},
		{"GET /v1/corpora/{corpus}/excerpt", admins, gated, s.inCorpus(showExcerpt)},
		{"GET /v1/corpora/{corpus}/original", admins, gated, s.inCorpus(showOriginal)},
		{"GET /v1/corpora/{corpus}/corrections", admins, gated, s.listCorpusCorrections},
		{"GET /v1/corpora/{corpus}/suite", admins, gated, s.showSuite},
		{"GET /v1/log", auditors, gated, s.listEntries},
		{"GET /v1/log/state", auditors, gated, s.showLogState},
		{"GET /v1/log/export", auditors, gated, s.exportPeriod},
		{"POST /mcp", askers, gated, s.converse},
		// Ending a session makes room, so it does not wait for any.
		{"GET /mcp", askers, paced, s.converse},
		{"DELETE /mcp", askers, paced, s.converse},
	}
}

func (s *Server) handler() http.Handler {
	mux, routes := http.NewServeMux(), map[string]route{}
	for _, route := range s.routes() {
		routes[route.pattern] = route
		mux.HandleFunc(route.pattern, func(http.ResponseWriter, *http.Request) {})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		x := &exchange{ResponseWriter: w, request: r, limits: s.options.Limits, id: rand.Text()[:16]}
		header := w.Header()
		header.Set("X-Request-Id", x.id)
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		// Even a refused request has its body read away, which must not take for ever.
		x.expectBody()

		// The mux only matches: it fills in the pattern, or else says what is wrong.
		mux.ServeHTTP(x, r)
		err := x.reclaim()
		if route, found := routes[r.Pattern]; found && x.status == 0 {
			x.route = route.pattern
			err = s.admit(x, route)
		} else if err != nil {
			err = cmp.Or(s.authorize(x, anyRole), err)
		}
		broken := err != nil && x.status != 0
		if err != nil && !broken {
			x.refuse(problemOf(err))
		}
		s.observe(x, time.Since(start), err)
		x.linger()
		if broken {
			// Half a reply must not pass for a whole one.
			panic(http.ErrAbortHandler)
		}
	})
}

func (s *Server) admit(x *exchange, route route) error {
	if route.admission != public {
		if err := s.authorize(x, route.roles); err != nil {
			return err
		}
	}
	var caller *share
	if route.admission >= paced {
		caller = s.gate.shares.of(x.who.Name)
		if err := s.gate.pace(caller); err != nil {
			return err
		}
	}
	if x.request.ContentLength > x.limits.Body {
		return x.tooLarge()
	}
	if route.admission >= gated {
		x.upload.spool, x.upload.caller = &s.spool, caller
		defer x.upload.close()
		if err := x.receive(); err != nil {
			return err
		}
		if err := s.gate.enter(s.life, caller, x.upload.weight()); err != nil {
			return err
		}
		defer s.gate.leave(x.upload.weight())
	}
	if err := s.guardRun(x); err != nil {
		return err
	}
	return route.handle(x)
}

// statusGone is what the log and the metrics say of a client that did not wait.
const statusGone = 499

// observe logs a route's pattern and never its URL, in which a careless caller
// may have put the token.
func (s *Server) observe(x *exchange, took time.Duration, err error) {
	route, status := cmp.Or(x.route, "none"), cmp.Or(x.status, http.StatusOK)
	if err != nil && x.request.Context().Err() != nil && problemOf(err) == errStopping {
		status = statusGone
	}
	s.metrics.countRequest(route, status, took)
	level, attributes := slog.LevelInfo, []slog.Attr{
		slog.String("request_id", x.id), slog.String("route", route), slog.Int("status", status),
		slog.Float64("ms", float64(took.Microseconds())/1000), slog.Int64("bytes", x.written), slog.String("client", x.request.RemoteAddr),
	}
	if x.who.Name != "" {
		attributes = append(attributes, slog.String("caller", x.who.Name))
	}
	if x.runID != "" {
		attributes = append(attributes, slog.String("run_id", x.runID))
	}
	if refusal, plain := err.(problem); plain { //nolint:errorlint // one that is wrapped comes with its cause
		// The detail may quote the request.
		attributes = append(attributes, slog.String("problem", refusal.Code))
	} else if err != nil {
		attributes = append(attributes, slog.String("error", err.Error()))
	}
	switch {
	case status >= http.StatusInternalServerError:
		level = slog.LevelError
	case status == http.StatusOK && (route == "GET /health" || route == "GET /metrics"):
		level = slog.LevelDebug
	}
	s.options.Log.LogAttrs(context.Background(), level, "request", attributes...)
}

func health(x *exchange) error { return x.reply(map[string]string{"status": "ok"}) }
