package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/record"
)

const (
	// requestTime bounds one exchange with the server.
	requestTime = 10 * time.Second
	// pause is the wait before something that failed is tried again.
	pause = 500 * time.Millisecond
	// headerRoom is the part of a message that is kept for its headers.
	headerRoom = 1 << 10
	// maxBody bounds an order or a reply, in which bytes grow by a third.
	maxBody = 2 * record.MaxRunBytes
)

// link is a connection that outlasts its server's restarts.
type link struct {
	Options
	servers string
	conn    *nats.Conn
	js      jetstream.JetStream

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
		advice := "check that nats-server runs there; for TLS, see --nats-ca, --nats-cert and --nats-key"
		if errors.Is(err, nats.ErrAuthorization) {
			advice = "give --nats-creds, or set SPANSEAL_NATS_TOKEN, or SPANSEAL_NATS_USER and SPANSEAL_NATS_PASSWORD"
		}
		return nil, hint.Wrap(fmt.Errorf("connecting to NATS at %s: %w", l.servers, err), "%s", advice)
	}
	if l.js, err = jetstream.New(l.conn); err == nil {
		err = l.within(ctx, requestTime, func(context.Context, *layout) error { return nil })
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

// within runs an exchange with the server, which ends when the session does
// instead of waiting for an answer that cannot come.
func (l *link) within(ctx context.Context, limit time.Duration, exchange func(context.Context, *layout) error) error {
	session := l.session()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	defer context.AfterFunc(session.ended, cancel)()
	layout, err := session.layout.Get(ctx, struct{}{}, func() (*layout, error) { return openLayout(ctx, l.js) })
	if err != nil {
		return err
	}
	if err = exchange(ctx, layout); errors.Is(err, jetstream.ErrNoStreamResponse) || errors.Is(err, nats.ErrNoResponders) {
		// An operator may have deleted a stream.
		session.layout.Clear()
		session.shared.Clear()
	}
	return err
}

// share puts an object on the server, unless one is there that will outlive
// the jobs that are sent now.
func (l *link) share(ctx context.Context, name string, open func(context.Context) (io.ReadCloser, error)) error {
	_, err := l.session().shared.Get(ctx, name, func() (struct{}, error) {
		return struct{}{}, l.within(ctx, time.Hour, func(ctx context.Context, layout *layout) error {
			info, err := describe(ctx, layout, name)
			if err == nil && (layout.blobAge == 0 || time.Since(info.ModTime) < layout.blobAge/2) {
				return nil
			} else if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
				return err
			}
			content, err := open(ctx)
			if err != nil {
				return err
			}
			defer content.Close()
			if _, err = layout.blobs.Put(ctx, jetstream.ObjectMeta{Name: name}, content); err != nil {
				return hint.Wrap(fmt.Errorf("storing %s: %w", name, err), "if the object store %s is full, raise its max_bytes", blobBucket)
			}
			return nil
		})
	})
	return err
}

func describe(ctx context.Context, layout *layout, name string) (*jetstream.ObjectInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	return layout.blobs.GetInfo(ctx, name)
}

// download is an object being read.
type download struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (d download) Close() error {
	d.cancel()
	return d.ReadCloser.Close()
}

// open starts to read an object. The client ends a stalled read only at its
// deadline, so that allows for a slow network and no more.
func (l *link) open(ctx context.Context, name string) (io.ReadCloser, error) {
	const slowest = 1 << 20 // bytes a second
	var blobs jetstream.ObjectStore
	var info *jetstream.ObjectInfo
	err := l.within(ctx, requestTime, func(ctx context.Context, layout *layout) (err error) {
		blobs = layout.blobs
		info, err = blobs.GetInfo(ctx, name)
		return err
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*requestTime+time.Duration(min(info.Size, 1<<40)/slowest)*time.Second)
	content, err := blobs.Get(ctx, name)
	if err != nil {
		cancel()
		return nil, err
	}
	return download{content, cancel}, nil
}

// store returns once the server has stored a message, and says whether this is
// the first with its subject. Storing one twice is therefore harmless.
func (l *link) store(ctx context.Context, msg *nats.Msg) (first bool, err error) {
	if body := msg.Data; int64(len(body)) > l.conn.MaxPayload()-headerRoom {
		name := msg.Subject + "." + string(record.Sum(body))
		if err := l.share(ctx, name, func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }); err != nil {
			return false, err
		}
		msg.Header.Set(objectHeader, name)
		msg.Data = nil
	}
	err = l.within(ctx, requestTime, func(ctx context.Context, _ *layout) error {
		_, err := l.js.PublishMsg(ctx, msg, jetstream.WithExpectLastSequencePerSubject(0))
		return err
	})
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		return false, nil
	}
	return err == nil, err
}

// body returns what [link.store] was given. The client checks an object
// against its SHA-256.
func (l *link) body(ctx context.Context, header nats.Header, data []byte) ([]byte, error) {
	name := header.Get(objectHeader)
	if name == "" {
		return data, nil
	}
	content, err := l.open(ctx, name)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	if data, err = io.ReadAll(io.LimitReader(content, maxBody+1)); len(data) > maxBody {
		return nil, fmt.Errorf("the message is over %d MiB", maxBody>>20)
	}
	return data, err
}

// forget deletes the object that held a message's body, if there is one. Should
// that fail, the object expires.
func (l *link) forget(ctx context.Context, header nats.Header) {
	if name := header.Get(objectHeader); name != "" {
		_ = l.within(ctx, requestTime, func(ctx context.Context, layout *layout) error { return layout.blobs.Delete(ctx, name) })
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
