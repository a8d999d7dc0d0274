// Package mcp lets an outside agent reason over the Model Context Protocol. It
// gets the sandboxed tools, and search, claim and finish. Each conversation
// seals into a run that verifies and replays like any other.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// maxMessage bounds one message from a client.
	maxMessage = 16 << 20
	// patience is how long a start waits for the corpus: enough to refuse a
	// wrong one, and well within a client's wait for its first answer.
	patience = 2 * time.Second
)

// Options configure a [Server].
type Options struct {
	// Run says how runs are made. Its preset defaults to [host.AgentPreset],
	// and the agent replaces any reasoner or model.
	Run host.RunOptions
	// Runner, if set, is one from [NewRunner] that several servers share, in place of Run.
	Runner *host.Runner
	// Ended, if set, is told of each run as it is sealed, or of why it could
	// not be. It may be called from any goroutine.
	Ended func(*host.Result, error)
	// Conceal, if set, replaces each error that keeps a run from being opened or
	// sealed, before the agent reads it. Those may name the host's files.
	Conceal func(error) error
	// MaxSessions bounds the sessions over HTTP: the one that has been idle longest
	// makes way for a new one. IdleTimeout ends one that sends nothing for so long.
	// They default to 64 and 30 minutes.
	MaxSessions int
	IdleTimeout time.Duration
}

// Server holds one conversation for each session, over a stream or over HTTP.
type Server struct {
	runner   *host.Runner
	options  Options
	protocol *sdk.Server
	http     http.Handler

	// life ends when the server is closed.
	life    context.Context
	stop    context.CancelFunc
	reading sync.WaitGroup

	mu       sync.Mutex
	sessions []*session
	// arrivals has when each client without a session connected, until it opens a run.
	arrivals map[sessionKey]time.Time
}

// New checks the preset, its tools and the corpus, of which a large one is
// still being read when it returns. The caller closes the server, before its host.
func New(ctx context.Context, h *host.Host, options Options) (*Server, error) {
	options.MaxSessions, options.IdleTimeout = cmp.Or(options.MaxSessions, 64), cmp.Or(options.IdleTimeout, 30*time.Minute)
	runner := options.Runner
	if runner == nil {
		var err error
		if runner, err = NewRunner(ctx, h, options.Run); err != nil {
			return nil, err
		}
	}
	spec, err := specOf("")
	if err == nil {
		_, err = runner.Plan(ctx, spec)
	}
	if err != nil {
		return nil, err
	}
	tools, err := runner.Tools(ctx)
	if err != nil {
		return nil, err
	}

	s := &Server{runner: runner, options: options, arrivals: map[sessionKey]time.Time{}}
	s.protocol = sdk.NewServer(&sdk.Implementation{Name: "spanseal", Version: host.Version()}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	s.addMoves()
	if err := s.addTools(tools); err != nil {
		return nil, err
	}
	s.http = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s.protocol }, &sdk.StreamableHTTPOptions{
		JSONResponse: true, Stateless: true, MaxRequestBodyBytes: maxMessage,
	})
	s.life, s.stop = context.WithCancel(context.Background())
	read := make(chan error, 1)
	s.reading.Go(func() { read <- runner.Pin(s.life) })
	select {
	case err = <-read:
	case <-time.After(patience): // an error now meets the first call
	}
	if err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

// NewRunner returns a runner that leaves the reasoning to an agent, as
// [Options.Run] describes.
func NewRunner(ctx context.Context, h *host.Host, options host.RunOptions) (*host.Runner, error) {
	options.Preset = cmp.Or(options.Preset, host.AgentPreset)
	options.Reasoner, options.Model = host.AgentReasoner, host.Model{}
	return h.Runner(ctx, options)
}

// specOf returns the problem of a run, whose agent may not have stated one.
func specOf(question string) (record.Spec, error) {
	return record.NewSpec(cmp.Or(question, record.QuestionNotStated), nil)
}

// Serve holds one session on a stream, such as standard input and output,
// until the client goes or ctx ends. A run that is still open is then sealed
// as interrupted.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	transport := &sdk.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}, MaxLineLength: maxMessage}
	s.mu.Lock()
	session := s.newSession()
	s.mu.Unlock()
	defer session.stop()
	connection, err := s.protocol.Connect(session.attach(context.WithoutCancel(ctx)), transport, nil)
	if err != nil {
		return err
	}
	go func() {
		_ = connection.Wait() // however it ends, the run is sealed
		session.stop()
	}()
	defer context.AfterFunc(ctx, session.stop)()
	<-session.ended
	_ = connection.Close() // Wait has any error
	return errors.Join(session.err, connection.Wait())
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// Close ends every session, and seals their open runs as interrupted.
func (s *Server) Close() (err error) {
	s.stop()
	s.reading.Wait()
	s.mu.Lock()
	ending := slices.Clone(s.sessions)
	s.mu.Unlock()
	for _, session := range ending {
		<-session.ended
		err = errors.Join(err, session.err)
	}
	return err
}
