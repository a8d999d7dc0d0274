package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
)

// session is one client's series of runs.
type session struct {
	server *Server
	// life ends with the connection, and interrupts the move under way.
	life context.Context
	stop context.CancelFunc
	// ended is closed once the last run is sealed, or err says why it is not.
	ended chan struct{}
	err   error
	// running is set while a run is open.
	running atomic.Bool

	// Over HTTP, requests are under way and the last ended at used. The server's
	// lock guards them.
	overHTTP bool
	key      sessionKey
	requests int
	used     time.Time
	idle     *time.Timer

	// turn is held for each move, and guards the rest.
	turn         chan struct{}
	agent        host.Agent
	caller       host.Caller
	conversation *host.Conversation
	// latest has, by a tool's name, the id of the last evidence that it gave.
	latest map[string]string
	// sealed is the id of the session's last run.
	sealed string
}

// newSession is called with s.mu held.
func (s *Server) newSession() *session {
	fresh := &session{server: s, ended: make(chan struct{}), turn: make(chan struct{}, 1)}
	fresh.life, fresh.stop = context.WithCancel(s.life)
	s.sessions = append(s.sessions, fresh)
	context.AfterFunc(fresh.life, func() {
		fresh.abandon()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sessions = slices.DeleteFunc(s.sessions, func(other *session) bool { return other == fresh })
		if fresh.overHTTP {
			fresh.idle.Stop()
		}
	})
	return fresh
}

type attached struct{}

// attach returns a context under which the SDK's handlers find the session.
func (s *session) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, attached{}, s)
}

func (s *session) abandon() {
	defer close(s.ended)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	if s.conversation != nil {
		_, s.err = s.finish()
	}
}

// move answers one call of a tool. An error becomes a result that the agent reads.
type move func(s *session, request *sdk.CallToolRequest) (*sdk.CallToolResult, error)

// handler makes moves one at a time. A request that is cancelled while it waits
// is dropped. One that has begun may have had effects, so it runs to its end and
// stays on the record, and the conversation goes on.
func (s *Server) handler(play move) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		session, found := ctx.Value(attached{}).(*session)
		if !found {
			return nil, errNoSession
		}
		defer context.AfterFunc(ctx, func() {
			if !session.overHTTP && errors.Is(context.Cause(ctx), io.EOF) {
				session.stop() // the client has gone
			}
		})()
		select {
		case session.turn <- struct{}{}:
			defer func() { <-session.turn }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if err := errors.Join(ctx.Err(), session.life.Err()); err != nil {
			return nil, err
		}
		if session.conversation == nil {
			session.caller = host.CallerOf(ctx)
			if client := request.ClientInfo(); client != nil {
				session.agent = host.Agent{Name: client.Name, Version: client.Version}
			}
		}
		result, err := play(session, request)
		if err == nil {
			return result, nil
		}
		return &sdk.CallToolResult{IsError: true, Content: texts(session.explain(err))}, nil
	}
}

// explain words a move's error for the agent, and lets go of a run that it ended.
func (s *session) explain(err error) string {
	next := ""
	if s.conversation != nil && s.conversation.Ended() {
		_, unsealed := s.finish()
		err, next = cmp.Or(unsealed, err), "\nThe next call opens a new run, which has none of this one's evidence."
	}
	if hint := host.Hint(err); hint != "" {
		return err.Error() + "\nhint: " + hint + next
	}
	return err.Error() + next
}

// open starts a run, unless one is under way, and keeps question if there is one.
func (s *session) open(question string) error {
	question = strings.TrimSpace(question)
	if s.conversation != nil && question != "" {
		return s.conversation.Restate(s.life, question)
	}
	if s.conversation != nil {
		return nil
	}
	spec, err := specOf(question)
	if err != nil {
		return err
	}
	s.latest = map[string]string{}
	if s.conversation, err = s.server.runner.Converse(host.WithCaller(s.life, s.caller), spec, s.agent); err == nil {
		s.running.Store(true)
		s.server.mu.Lock()
		defer s.server.mu.Unlock()
		delete(s.server.arrivals, s.key)
		return nil
	}
	if ended, ok := errors.AsType[*host.EndedError](err); ok {
		s.server.tell(ended.Result, nil)
	} else {
		err = s.server.conceal(err)
	}
	return fmt.Errorf("opening a run: %w", err)
}

// finish seals the open run: as interrupted, if the session has ended.
func (s *session) finish() (*host.Result, error) {
	result, err := s.conversation.Finish(s.life)
	s.conversation = nil
	s.running.Store(false)
	if err == nil {
		s.sealed = result.RunID
	}
	s.server.tell(result, err)
	return result, s.server.conceal(err)
}

func (s *Server) conceal(err error) error {
	if err == nil || s.options.Conceal == nil {
		return err
	}
	return s.options.Conceal(err)
}

func (s *Server) tell(result *host.Result, err error) {
	if s.options.Ended != nil {
		s.options.Ended(result, err)
	}
}

func texts(parts ...string) (content []sdk.Content) {
	for _, part := range parts {
		content = append(content, &sdk.TextContent{Text: part})
	}
	return content
}
