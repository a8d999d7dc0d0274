// Package relay calls the tools of an outside MCP server, over a command's
// standard input and output or over HTTP.
//
// A [Server] is held to its pin in the lock. It is started by its first call, and
// only if it still lists the pinned tools is that call made. When it hangs,
// crashes or floods, the calls under way fail and the next one starts it afresh.
package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/schema"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// minStartTime is what a server is given to start, however short its timeout.
	minStartTime = 30 * time.Second
	// installTime is what it is given to be locked, when it may first be downloaded.
	installTime = 2 * time.Minute
	// listAgain is how soon a server's tools are listed again, since not every
	// server announces a change.
	listAgain = time.Minute
)

// List starts a server in dir, returns its tools, and stops it.
func List(ctx context.Context, settings record.Server, dir string) (map[string]record.ServerTool, error) {
	link, err := connect(ctx, settings, dir, installTime)
	if err != nil {
		return nil, err
	}
	defer link.close()
	return link.tools(ctx, settings.Only, installTime)
}

// Server is one that an operator has approved. It is safe for concurrent use.
type Server struct {
	pin     record.LockedServer
	dir     string
	timeout time.Duration
	// outputs has the schema of each tool's structured results, if it states one.
	outputs map[string]*schema.Schema

	// turn is a lock for which a caller can stop waiting. It guards the rest.
	turn   chan struct{}
	link   *link
	closed bool
}

// New starts nothing. A command will run in dir, and timeout bounds each call.
func New(pin record.LockedServer, dir string, timeout time.Duration) (*Server, error) {
	s := &Server{pin: pin, dir: dir, timeout: timeout, outputs: map[string]*schema.Schema{}, turn: make(chan struct{}, 1)}
	for name, tool := range pin.Tools {
		if len(tool.Output) == 0 {
			continue
		}
		compiled, err := schema.Compile(tool.Output)
		if err != nil {
			return nil, fmt.Errorf("function %q: output schema: %w", name, err)
		}
		s.outputs[name] = compiled
	}
	return s, nil
}

// Call returns what a tool gives for arguments, which are a JSON object. Neither
// that nor the error holds a secret.
func (s *Server) Call(ctx context.Context, tool string, arguments []byte) ([]byte, error) {
	output, err := s.call(ctx, tool, arguments)
	// A server that has forgotten the session has not made the call.
	if errors.Is(err, sdk.ErrSessionMissing) {
		output, err = s.call(ctx, tool, arguments)
	}
	// A run records only the text of an error.
	if fix := hint.Of(err); fix != "" {
		err = fmt.Errorf("%w; %s", err, fix)
	}
	return output, err
}

func (s *Server) call(ctx context.Context, tool string, arguments []byte) ([]byte, error) {
	link, err := s.checkedLink(ctx)
	if err != nil {
		return nil, err
	}
	result, err := link.call(ctx, tool, arguments, s.timeout)
	if err != nil {
		return nil, err
	}
	output, err := outputOf(result, s.outputs[tool])
	if err != nil {
		return nil, link.scrubbed(err)
	}
	return []byte(link.secrets.Scrub(output)), nil
}

// checkedLink returns a link to a server that has lately listed the pinned tools.
func (s *Server) checkedLink(ctx context.Context) (_ *link, err error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s.closed {
		return nil, errClosed
	}
	if s.link == nil || s.link.life.Err() != nil {
		if s.link != nil {
			s.link.close()
		}
		if s.link, err = connect(ctx, s.pin.Server, s.dir, max(s.timeout, minStartTime)); err != nil {
			return nil, err
		}
	}
	if !s.link.announced.Swap(false) && time.Since(s.link.checked) < listAgain {
		return s.link, nil
	}
	s.link.checked = time.Time{}
	listed, err := s.link.tools(ctx, s.pin.Only, max(s.timeout, minStartTime))
	if err != nil {
		return nil, err
	}
	if err := Compare(s.pin.Tools, listed); err != nil {
		s.link.end(err) // the next call may find it put right
		return nil, err
	}
	s.link.checked = time.Now()
	return s.link, nil
}

// Close stops the server, if it is running, and all that it has started.
func (s *Server) Close() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.closed = true
	if s.link != nil {
		s.link.close()
	}
}
