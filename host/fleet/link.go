package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/memo"
)

// requestTime bounds one exchange with the server.
const requestTime = 10 * time.Second

// link is a connection that outlasts its server's restarts.
type link struct {
	Options
	servers string
	conn    *nats.Conn
	js      jetstream.JetStream

	// unreplicated reports, once, that a cluster would not keep copies of a stream.
	unreplicated sync.Once

	mu      sync.Mutex
	current *session
}

// session lasts until the connection breaks. Nothing that was learnt in one
// holds in the next, since the server may come back empty.
type session struct {
	ended  context.Context
	end    context.CancelFunc
	layout *memo.Memo[struct{}, *layout]
	// shared holds the objects that are known to be on the server.
	shared *memo.Memo[string, struct{}]
}

func newSession() *session {
	s := &session{layout: memo.New[struct{}, *layout](1), shared: memo.New[string, struct{}](4096)}
	s.ended, s.end = context.WithCancel(context.Background())
	return s
}

func dial(ctx context.Context, options Options, name string) (l *link, err error) {
	options.Patience = cmp.Or(options.Patience, time.Minute)
	l = &link{Options: options, current: newSession()}
	if l.servers, err = options.servers(); err != nil {
		return nil, err
	}
	l.conn, err = nats.Connect(options.URL, append(options.identity(),
		nats.Name(name), nats.MaxReconnects(-1), nats.ReconnectWait(pause), nats.ReconnectJitter(pause, pause),
		nats.PingInterval(requestTime), nats.NoCallbacksAfterClientClose(),
		// What is sent during an outage must fail, and not arrive long after.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(*nats.Conn, error) {
			l.renew()
			l.notify("lost the NATS server at %s; reconnecting", l.servers)
		}),
		nats.ReconnectHandler(func(*nats.Conn) {
			l.renew()
			l.notify("reconnected to the NATS server at %s", l.servers)
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.notify("%v", err) }),
	)...)
	if err != nil {
		advice := "check that nats-server runs there; for TLS, see fleet.Options.CA, fleet.Options.Cert and fleet.Options.Key"
		if errors.Is(err, nats.ErrAuthorization) {
			advice = "give fleet.Options.Credentials, or set SPANSEAL_NATS_TOKEN, or SPANSEAL_NATS_USER and SPANSEAL_NATS_PASSWORD"
		}
		return nil, hint.Wrap(fmt.Errorf("connecting to NATS at %s: %w", l.servers, err), "%s", advice)
	}
	if l.js, err = jetstream.New(l.conn); err == nil {
		err = l.reach(ctx)
	}
	if err != nil && l.js != nil && l.clustered() {
		// It may be between leaders, or another process may be making the streams.
		err = l.persist(ctx, func() error { return l.reach(ctx) })
	}
	if err != nil {
		l.conn.Close()
		return nil, fmt.Errorf("NATS at %s: %w", l.servers, err)
	}
	return l, nil
}

func (l *link) session() *session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current
}

func (l *link) renew() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current.end()
	l.current = newSession()
}

// bound returns a context that ends with the session too, so that nobody waits
// for an answer that cannot come.
func (s *session) bound(ctx context.Context, limit time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stop := context.AfterFunc(s.ended, cancel)
	return ctx, func() { stop(); cancel() }
}

// ask sends a request to another process of the fleet.
func (l *link) ask(ctx context.Context, subject string, data []byte) (*nats.Msg, error) {
	ctx, cancel := l.session().bound(ctx, requestTime)
	defer cancel()
	return l.conn.RequestWithContext(ctx, subject, data)
}

// within runs an exchange with the server's streams.
func (l *link) within(ctx context.Context, limit time.Duration, exchange func(context.Context, *layout) error) error {
	session := l.session()
	ctx, cancel := session.bound(ctx, limit)
	defer cancel()
	layout, err := session.layout.Get(ctx, struct{}{}, func() (*layout, error) { return l.openLayout(ctx) })
	if err == nil {
		err = exchange(ctx, layout)
	}
	if errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrNoResponders) {
		// An operator may have deleted a stream.
		session.layout.Clear()
		session.shared.Clear()
	}
	if err != nil && (unanswered(err) || !l.conn.IsConnected()) {
		return fmt.Errorf("%w: %w", errOutage, err)
	}
	return err
}

// reach sees that the streams are there.
func (l *link) reach(ctx context.Context) error {
	return l.within(ctx, requestTime, func(context.Context, *layout) error { return nil })
}

func (l *link) clustered() bool { return l.conn.ConnectedClusterName() != "" }
