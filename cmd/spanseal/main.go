// Command spanseal answers questions with sandboxed WebAssembly plugins, and
// verifies and replays the sealed runs that it leaves.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spanseal/spanseal/host"
)

// exitStatus is an error that has been reported already.
type exitStatus int

const (
	couldNot  exitStatus = 1 // the job was not done
	untrusted exitStatus = 2 // a record, a pin, a signature or a replay fails
)

func (exitStatus) Error() string { return "reported above" }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal lets runs be sealed; a second one ends the process.
	context.AfterFunc(ctx, stop)

	// This is how OpenTelemetry hands a trace to a child process.
	ctx = host.WithCaller(ctx, host.Caller{Traceparent: os.Getenv("TRACEPARENT")})

	a := newApp()
	err := a.root().ExecuteContext(ctx)
	if closeErr := a.close(); err == nil {
		err = closeErr
	}
	if status, reported := errors.AsType[exitStatus](err); reported || err == nil {
		return int(status)
	}
	a.complain(err)
	if errors.Is(err, host.ErrDamaged) || errors.Is(err, host.ErrPin) {
		return int(untrusted)
	}
	return int(couldNot)
}
