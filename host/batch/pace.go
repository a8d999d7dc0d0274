package batch

import (
	"context"
	"time"
)

// Pace returns a [host.RunOptions.Pace] that keeps requests at least interval
// apart, in their order of arrival. Idle time earns no burst, since services
// enforce a limit a minute over shorter spans too.
func Pace(interval time.Duration) func(context.Context) error {
	next := make(chan time.Time, 1)
	next <- time.Time{}
	return func(ctx context.Context) error {
		var due time.Time
		select {
		case due = <-next:
			defer func() { next <- due }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		select {
		case <-time.After(time.Until(due)):
			due = time.Now().Add(interval)
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
