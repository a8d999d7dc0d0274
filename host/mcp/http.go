package mcp

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
)

// A conversation spans many requests, but from this version on the protocol has no
// sessions. So the SDK serves each request alone, and this file finds the
// session that it belongs to, in any version.
const sessionlessVersion = "2026-07-28"

const sessionHeader = "Mcp-Session-Id"

const (
	// arrivalTime is how long a client that has connected holds its name, until it
	// opens a run. At most maxArrivals names are held so.
	arrivalTime = 10 * time.Second
	maxArrivals = 1000
)

// sessionKey is the id that a client was given. For one that sends none back, it is
// all else that tells the client from others.
type sessionKey struct {
	id string

	caller, conversation string
	agent                host.Agent
}

var (
	errNoSession = errors.New("the request names no session: send the " + sessionHeader + " that initialize gave")
	errEnded     = errors.New("the session has ended")
	errNoRoom    = errors.New("there is no room for another MCP session")
	errNameInUse = errors.New("another client of this name is at work: use a version of MCP that has sessions, or give each client its own URL, as in ?conversation=7")
)

// ServeHTTP speaks streamable HTTP. It authenticates nobody: that is for the
// handler in front of it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	session, err := s.sessionOf(w, r)
	if err != nil {
		refuse(w, err)
		return
	}
	if session == nil {
		s.http.ServeHTTP(w, r)
		return
	}
	defer s.leave(session)
	if r.Method == http.MethodDelete {
		session.stop()
		<-session.ended
		w.WriteHeader(http.StatusNoContent)
		return
	}
	s.http.ServeHTTP(w, r.WithContext(session.attach(r.Context())))
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, errEnded):
		status = http.StatusNotFound
	case errors.Is(err, errNameInUse):
		status = http.StatusConflict
	case errors.Is(err, errNoRoom):
		status = http.StatusServiceUnavailable
		w.Header().Set("Retry-After", "5")
	}
	http.Error(w, err.Error(), status)
}

// sessionOf enters the session of a request, if it needs one.
func (s *Server) sessionOf(w http.ResponseWriter, r *http.Request) (*session, error) {
	sessionless := r.Header.Get("Mcp-Protocol-Version") >= sessionlessVersion
	if id := r.Header.Get(sessionHeader); id != "" {
		return s.enter(sessionKey{id: id}, host.Agent{}, sessionless && r.Method == http.MethodPost)
	}
	if r.Method != http.MethodPost {
		return nil, errNoSession
	}
	method, agent, err := peek(w, r)
	named := sessionKey{caller: host.CallerOf(r.Context()).Name, conversation: r.URL.Query().Get("conversation"), agent: agent}
	switch {
	case err != nil:
		return nil, err
	case method == "initialize":
		key := sessionKey{id: rand.Text()}
		session, err := s.enter(key, agent, true)
		if err == nil {
			w.Header().Set(sessionHeader, key.id)
		}
		return session, err
	case method == "server/discover":
		// Some clients send an id back in any version, which keeps them apart.
		w.Header().Set(sessionHeader, rand.Text())
		if named.conversation == "" {
			return nil, s.arrive(named)
		}
	case method == "tools/call" && sessionless:
		return s.enter(named, agent, true)
	}
	return nil, nil
}

// arrive turns a client away if its calls could be taken for those of another that
// is at work, or has just connected. Unless it is pinned to a version, it then falls
// back on one with sessions.
func (s *Server) arrive(key sessionKey) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.arrivals, func(_ sessionKey, at time.Time) bool { return time.Since(at) > arrivalTime })
	_, justArrived := s.arrivals[key]
	switch {
	case justArrived, slices.ContainsFunc(s.sessions, func(other *session) bool { return other.key == key && other.running.Load() }):
		return errNameInUse
	case len(s.arrivals) >= maxArrivals:
		return errNoRoom
	}
	s.arrivals[key] = time.Now()
	return nil
}

// peek reads what a request is for and who sends it, and leaves its body to be read again.
func peek(w http.ResponseWriter, r *http.Request) (method string, agent host.Agent, err error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil {
		return "", agent, err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var message struct {
		Method string `json:"method"`
		Params struct {
			Client sdk.Implementation `json:"clientInfo"`
			Meta   struct {
				Client sdk.Implementation `json:"io.modelcontextprotocol/clientInfo"`
			} `json:"_meta"`
		} `json:"params"`
	}
	// The SDK says what is wrong with a message, and a tool what is wrong with its arguments.
	_ = json.Unmarshal(body, &message, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	client := message.Params.Meta.Client
	if message.Method == "initialize" {
		client = message.Params.Client
	}
	return message.Method, host.Agent{Name: client.Name, Version: client.Version}, nil
}

// enter keeps the session with that key from being idle, until leave. If there is
// none and mayOpen, it opens one for agent.
func (s *Server) enter(key sessionKey, agent host.Agent, mayOpen bool) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := slices.DeleteFunc(slices.Clone(s.sessions), func(other *session) bool { return !other.overHTTP || other.life.Err() != nil })
	if i := slices.IndexFunc(open, func(other *session) bool { return other.key == key }); i >= 0 {
		open[i].requests++
		open[i].idle.Stop()
		return open[i], nil
	}
	if !mayOpen {
		return nil, errEnded
	}
	if s.life.Err() != nil || (len(open) >= s.options.MaxSessions && !makeWay(open)) {
		return nil, errNoRoom
	}
	fresh := s.newSession()
	fresh.overHTTP, fresh.key, fresh.agent, fresh.requests = true, key, agent, 1
	fresh.idle = time.AfterFunc(s.options.IdleTimeout, fresh.stop)
	fresh.idle.Stop()
	return fresh, nil
}

// makeWay ends the session that has been idle longest, if any is idle. Many clients
// never say that they have gone.
func makeWay(open []*session) bool {
	idle := slices.DeleteFunc(open, func(other *session) bool { return other.requests > 0 })
	if len(idle) == 0 {
		return false
	}
	slices.MinFunc(idle, func(a, b *session) int { return a.used.Compare(b.used) }).stop()
	return true
}

func (s *Server) leave(session *session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	session.requests--
	session.used = time.Now()
	if session.requests == 0 && session.life.Err() == nil {
		session.idle.Reset(s.options.IdleTimeout)
	}
}
