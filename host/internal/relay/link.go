package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/effects"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/version"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// maxReply bounds all that a server may send for one request: its result, its
	// notifications and its logs.
	maxReply = 16 << 20
	// grace is how long a server has to leave by itself.
	grace = time.Second
)

var (
	errClosed  = errors.New("the server has been stopped")
	errFlooded = fmt.Errorf("the server sent more than %d MiB for one call", maxReply>>20)
)

// link is one connection to a server. Once it has ended it is not used again.
type link struct {
	session *sdk.ClientSession
	// process is nil over HTTP.
	process *process
	secrets effects.Lender
	// life has why the link ended as its cause.
	life context.Context
	end  context.CancelCauseFunc
	// room is how many more bytes the server may send for the pending requests.
	room, pending atomic.Int64
	// checked is when its tools were last held to the pin, and announced is set
	// when the server says that they have changed.
	checked   time.Time
	announced atomic.Bool
	closing   sync.Once
}

func connect(ctx context.Context, settings record.Server, dir string, limit time.Duration) (_ *link, err error) {
	l := &link{secrets: effects.Secrets{}.Lend()}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.room.Store(maxReply)
	var transport sdk.Transport
	if settings.URL != "" {
		transport, err = l.overHTTP(settings)
	} else {
		transport, err = l.overPipes(settings, dir)
	}
	if err != nil {
		l.end(err)
		return nil, l.scrubbed(err)
	}
	// With no capabilities, a server can ask for no roots, samples or answers.
	client := sdk.NewClient(&sdk.Implementation{Name: "spanseal", Version: version.String()}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { l.announced.Store(true) },
	})
	l.session, err = exchange(ctx, l, limit, func(ctx context.Context) (*sdk.ClientSession, error) {
		session, err := client.Connect(ctx, transport, nil)
		if err == nil {
			context.AfterFunc(l.life, func() { _ = session.Close() })
		}
		return session, err
	})
	if err != nil {
		l.end(err)
		l.close()
		return nil, fmt.Errorf("connecting: %w", err)
	}
	go func() { l.fail(l.session.Wait()) }()
	return l, nil
}

func (l *link) call(ctx context.Context, tool string, arguments []byte, limit time.Duration) (*sdk.CallToolResult, error) {
	return exchange(ctx, l, limit, func(ctx context.Context) (*sdk.CallToolResult, error) {
		return l.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: abi.JSON(arguments)})
	})
}

// exchange makes one request. Unless the server answers it in time, if only with
// an error, the link ends.
func exchange[T any](ctx context.Context, l *link, limit time.Duration, request func(context.Context) (T, error)) (none T, _ error) {
	l.room.Store(maxReply * l.pending.Add(1))
	defer l.pending.Add(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.NewTimer(limit)
	defer timer.Stop()

	// A write to a full pipe heeds no context, so the request is made aside.
	var reply T
	done := make(chan error, 1)
	go func() {
		var err error
		reply, err = request(ctx)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-timer.C:
		l.end(hint.Wrap(fmt.Errorf("the server gave no answer within %v", limit), "if it needs longer, raise its timeout in spanseal.yaml"))
	case <-l.life.Done():
		// The server may have answered just before it left.
		cancel()
		if <-done == nil {
			return reply, nil
		}
	case err := <-done:
		_, answered := errors.AsType[*jsonrpc.Error](err)
		switch {
		case err == nil:
			return reply, nil
		case ctx.Err() != nil:
			return none, ctx.Err()
		case answered && !errors.Is(err, sdk.ErrSessionMissing) && l.life.Err() == nil:
			return none, l.scrubbed(err)
		}
		l.fail(err)
	}
	return none, l.scrubbed(context.Cause(l.life))
}

// fail ends a link whose connection has broken.
func (l *link) fail(err error) {
	if err == nil {
		err = io.EOF
	}
	if l.process != nil {
		err = l.process.explain(err, l.secrets)
	}
	l.end(err)
}

// close lets a sound server leave by itself, and waits until it is gone.
func (l *link) close() {
	l.closing.Do(func() {
		if l.life.Err() == nil {
			l.takeLeave()
		}
		l.end(errClosed)
		if l.process != nil {
			l.process.kill()
		}
	})
}

func (l *link) takeLeave() {
	left := make(chan struct{})
	go func() {
		defer close(left)
		if l.process != nil {
			_ = l.process.in.Close()
			<-l.process.exited
		} else {
			_ = l.session.Close()
		}
	}()
	select {
	case <-left:
	case <-time.After(grace):
	}
}

// scrubbed returns err with a text that is short enough to record, and has no secret.
func (l *link) scrubbed(err error) error {
	return scrubbedError{err, fmt.Sprintf("%.4000s", l.secrets.Scrub(err.Error()))}
}

type scrubbedError struct {
	cause error
	text  string
}

func (e scrubbedError) Error() string { return e.text }
func (e scrubbedError) Unwrap() error { return e.cause }

// metered ends its link once the server has sent too much.
type metered struct {
	io.ReadCloser
	link *link
}

func (m metered) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.link.room.Add(-int64(n)) < 0 {
		m.link.end(errFlooded)
		return 0, errFlooded
	}
	return n, err
}
