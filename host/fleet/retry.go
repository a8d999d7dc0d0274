package fleet

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// pause is the wait before something that failed is tried again.
	pause = 500 * time.Millisecond
	// maxErrors bounds the errors in a row from a server that is working.
	maxErrors = 5
)

// errOutage marks an exchange that found nobody to answer it: the connection is
// down, or a cluster is electing a leader. Waiting may be all that it takes.
var errOutage = errors.New("the streams are unavailable")

// Errors of the server that the client library has no names for.
const (
	codeNoMetaLeader    jetstream.ErrorCode = 10008
	codeNotLeader       jetstream.ErrorCode = 10009
	codeStreamOffline   jetstream.ErrorCode = 10118
	codeConsumerOffline jetstream.ErrorCode = 10119
)

// unanswered reports whether an error from the streams is an outage.
func unanswered(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return slices.Contains([]jetstream.ErrorCode{
			codeNoMetaLeader, codeNotLeader, codeStreamOffline, codeConsumerOffline,
			jetstream.JSErrCodeStreamWrongLastSequenceConstant, // an earlier try is still being replicated
		}, refusal.ErrorCode)
	}
	return slices.ContainsFunc([]error{
		nats.ErrNoResponders, jetstream.ErrNoStreamResponse, nats.ErrTimeout, context.DeadlineExceeded, context.Canceled,
	}, func(silence error) bool { return errors.Is(err, silence) })
}

// failures are those of one exchange, in a row.
type failures struct {
	first time.Time
	// refusals counts those that were not outages.
	refusals int
}

// giveUp adds a failure, and reports whether it is the last to put up with.
func (l *link) giveUp(f *failures, err error) bool {
	if f.first.IsZero() {
		f.first = time.Now()
	}
	if errors.Is(err, errOutage) || !l.conn.IsConnected() {
		return time.Since(f.first) > l.Patience || l.conn.IsClosed()
	}
	f.refusals++
	return f.refusals == maxErrors
}

// persist tries an exchange through an outage, and a few times otherwise.
func (l *link) persist(ctx context.Context, exchange func() error) error {
	for failed := new(failures); ; {
		if err := exchange(); err == nil || l.giveUp(failed, err) || !sleep(ctx, pause) {
			return err
		}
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
