package vm

import (
	"context"
	"errors"
	"time"

	"github.com/tetratelabs/wazero/api"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/vm/rewrite"
)

// call is the host's side of the call that an instance is running. Its methods
// are called from the plugin's imports. To end the call they panic, which unwinds
// the plugin's stack until wazero recovers.
type call struct {
	Call
	ctx          context.Context
	instance     *instance
	limits       *abi.Limits
	initialising bool
	stack        [1]uint64
	// caller is the module that called the running host function.
	caller api.Module
	// deadline is when the call is given up if fuel has not stopped it. It is zero
	// until the next refill sets it.
	deadline time.Time

	// memory is the bytes that count against the limit, and peak the most that it
	// has been. refused says that the plugin has asked for more than there was.
	memory, peak uint64
	refused      bool

	vars     map[string][]byte
	ownsVars bool // false while vars is the snapshot's map, which must not change
	reply    abi.HTTPReply
	headers  abi.JSON // of reply, once asked for

	exceptions rewrite.Exceptions

	logs    logBook
	stdout  []byte // of a command
	stderr  []byte // the start of it, if the call has an invocation
	effects []abi.Effect
	created [][]byte
	// copied holds weights that were read from a handed blob.
	copied []byte

	// readClock says that the plugin was given the virtual time of day.
	readClock bool

	// How the call ended.
	status uint32
	exited bool
	fault  *abi.Fault
	err    error
	// returned says that the function came to its end.
	returned bool
}

// errStopped unwinds a plugin. The reason is in the call.
var errStopped = errors.New("stopped by the host")

// fail ends the call with a fault.
func (c *call) fail(code abi.Code, detail string) {
	c.fault = &abi.Fault{Code: code, Detail: detail}
	panic(errStopped)
}

// Abort ends the call without a result.
func (c *call) Abort(err error) {
	c.err = err
	panic(errStopped)
}

// Exit ends the call as if its function had returned status.
func (c *call) Exit(status uint32) {
	c.status, c.exited = status, true
	panic(errStopped)
}

// must panics again if a call into the kernel ended in a panic, which wazero
// turned into err.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// refill deals the next slice of fuel. Go cannot interrupt wazero's machine code,
// so this, which a busy plugin calls many times a millisecond, is where a call
// can be cancelled and where the garbage collector can pause it.
func (c *call) refill() {
	switch err := c.instance.meter.Refill(); {
	case errors.Is(err, rewrite.ErrStackOverflow):
		c.fail(abi.StackOverflow, "")
	case err != nil:
		c.fail(abi.OutOfFuel, "")
	case c.ctx.Err() != nil:
		c.Abort(context.Cause(c.ctx))
	case c.deadline.IsZero():
		c.deadline = time.Now().Add(c.instance.pool.engine.options.backstop)
	case time.Until(c.deadline) < 0:
		c.Abort(hint.Wrap(errBackstop, "lower the plugin's fuel limit, or give it less to do in one call"))
	}
	if tracer := c.instance.pool.tracer; tracer != nil {
		tracer.refilled(c)
	}
}

func (c *call) spend(fuel uint64) {
	if c.instance.meter.Charge(fuel) != nil {
		c.fail(abi.OutOfFuel, "")
	}
}

// Charge spends the fuel for handling so many bytes.
func (c *call) Charge(bytes uint64) { c.spend(bytes / bytesPerFuel) }

// Memory returns a range of the calling module's memory, or traps.
func (c *call) Memory(at, length uint64) []byte {
	for _, m := range c.instance.memories {
		if m.module == c.caller {
			return c.within(m.Bytes(), at, length)
		}
	}
	return c.within(nil, at, length)
}

func (c *call) within(data []byte, at, length uint64) []byte {
	c.checkRange(uint64(len(data)), at, length)
	return data[at : at+length]
}

func (c *call) checkRange(size, at, length uint64) {
	if at > size || length > size-at {
		c.fail(abi.Trap, outOfBounds)
	}
}

// Admit counts so many more bytes against the memory limit, if they fit.
func (c *call) Admit(bytes uint64) bool {
	if bytes > c.limits.Memory-c.memory {
		c.refused = true
		return false
	}
	c.memory += bytes
	c.peak = max(c.peak, c.memory)
	check(c.reserve())
	return true
}

// take is Admit for memory that the call cannot go on without.
func (c *call) take(bytes uint64) {
	if !c.Admit(bytes) {
		c.fail(abi.OutOfMemory, "")
	}
}

// diskOwner counts a command's scratch folder as memory of its call.
type diskOwner struct{ *call }

func (d diskOwner) Take(bytes uint64)    { d.take(bytes) }
func (d diskOwner) Release(bytes uint64) { d.memory -= bytes }

// reserve waits until the host has room for the memory that the call uses.
func (c *call) reserve() error {
	in, capacity := c.instance, c.instance.pool.engine.capacity
	if c.memory > capacity.allowance && in.share == 0 {
		in.share, c.err = capacity.grow(c.ctx, c.limits.Memory)
		c.deadline = time.Time{}
	}
	return c.err
}

// kernelOwner charges for the growth of the kernel, whose code is not metered.
type kernelOwner struct{ *call }

func (k kernelOwner) Admit(bytes uint64) bool {
	k.take(bytes)
	k.Charge(bytes)
	return true
}

// Write takes what the plugin writes to a standard stream. A command's stdout
// is its output; all else is logged.
func (c *call) Write(fd uint32, data []byte) {
	if fd == 2 && c.invocation != nil {
		c.stderr = append(c.stderr, data[:min(len(data), maxComplaint-len(c.stderr))]...)
	}
	if fd != 1 || c.Function != CommandFunction {
		c.logs.write(fd, data)
		return
	}
	if uint64(len(c.stdout)+len(data)) > c.limits.Output {
		c.fail(abi.OutputTooLarge, "")
	}
	c.take(uint64(len(data)))
	c.stdout = append(c.stdout, data...)
}
