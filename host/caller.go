package host

import (
	"context"

	"github.com/spanseal/spanseal/host/internal/log"
)

// Caller is who asks, as the log records it: a Name, any Labels that tie the
// asking to the caller's own records, and a W3C Traceparent.
type Caller = log.Caller

// WithCaller returns a context whose askings are logged as those of caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return log.WithCaller(ctx, caller)
}

// CallerOf returns the caller that [WithCaller] set, or else the zero Caller,
// whose askings are logged under the name of the process's user.
func CallerOf(ctx context.Context) Caller { return log.CallerOf(ctx) }
