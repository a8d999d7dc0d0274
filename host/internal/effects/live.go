// Package effects is a guest's only way out of the sandbox. [Live] performs
// what a plugin's grants allow, and [Recorded] serves the same replies again.
//
// Whatever goes wrong outside is a reply with a fault, so that it is recorded
// and replayed like any other. A Go error means that the run must abort.
package effects

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

const (
	// maxWait bounds one real sleep.
	maxWait = 2 * time.Minute
	// maxExchange bounds one request with its redirects. A model on a CPU can
	// take minutes to answer.
	maxExchange = 10 * time.Minute
)

// Live performs effects for real. It is safe for concurrent use and cheap to
// make: connections are shared by the whole process.
type Live struct {
	grants   abi.Grants
	maxReply int64
	secrets  Secrets
	network  *network
	timeout  time.Duration
}

// NewLive returns the effects of a plugin whose grants passed [CheckGrants].
func NewLive(grants abi.Grants, limits abi.Limits, secrets Secrets) *Live {
	return &Live{
		grants:   grants,
		maxReply: int64(min(limits.Reply, 1<<62)),
		secrets:  secrets,
		network:  &sharedNetwork,
		timeout:  maxExchange,
	}
}

// Perform carries out one request. It returns an error only once ctx is done.
func (l *Live) Perform(ctx context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error) {
	var (
		head  any
		reply abi.Message
	)
	switch {
	case kind == abi.EffectHTTP:
		var answer abi.HTTPReply
		answer, reply.Body, reply.Fault = l.exchange(ctx, request)
		if answer.Status != 0 {
			head = answer
		}
	case kind == abi.EffectClock && l.grants.Clock:
		head = abi.Time{Nanoseconds: time.Now().UnixNano()}
	case kind == abi.EffectWait && l.grants.Wait:
		reply.Fault = wait(ctx, request)
	default:
		reply.Fault = denied(string(kind))
	}
	if ctx.Err() != nil {
		return abi.Message{}, context.Cause(ctx)
	}
	var err error
	if head != nil {
		reply.Head, err = canonical.Marshal(head)
	}
	return reply, err
}

func wait(ctx context.Context, request abi.Message) *abi.Fault {
	var span abi.Time
	if decodeHead(request.Head, &span) != nil {
		return denied(invalidRequest)
	}
	if time.Duration(span.Nanoseconds) > maxWait {
		return failed(waitTooLong)
	}
	select {
	case <-time.After(time.Duration(span.Nanoseconds)):
	case <-ctx.Done():
	}
	return nil
}

// decodeHead refuses members that the head's type lacks.
func decodeHead(head abi.JSON, into any) error {
	return json.Unmarshal(head, into, json.RejectUnknownMembers(true))
}

// Denied refuses every effect.
type Denied struct{}

// Perform replies with a fault.
func (Denied) Perform(_ context.Context, kind abi.EffectKind, _ abi.Message) (abi.Message, error) {
	return abi.Message{Fault: denied(string(kind))}, nil
}
