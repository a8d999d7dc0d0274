// Package effects is a plugin's only way out of the sandbox.
//
// An effect is one request and its reply: an HTTP exchange, a reading of the
// clock, a sleep. A plugin may have only those that its grants allow, and
// capability.go has the table of all that can be granted. [Live] performs
// effects for real, and [Recorded] serves the same replies again, which is what
// lets a call that used the network be replayed without it.
//
// Whatever goes wrong outside is a reply with a fault, so that it is recorded
// and replayed like any other. A Go error means that the call has no result.
package effects

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/canonical"
)

// maxExchange bounds one request with its redirects. A model on a CPU can take
// minutes to answer.
const maxExchange = 10 * time.Minute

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
	var head any
	reply := abi.Message{Fault: denied(string(kind))}
	if c := capabilityFor(kind); c != nil {
		head, reply.Body, reply.Fault = c.perform(ctx, l, request)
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
