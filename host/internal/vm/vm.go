// Package vm is the machine behind the public sandbox package. It runs a plugin
// so that a call's result and its fuel depend on nothing but module, config,
// input, seed, limits and the replies to its effects.
//
// Loading rewrites the module to count its own fuel, compiles it with wazero,
// runs its initialisers once, and takes a snapshot of the state that they leave.
// A call borrows an instance in that state from a [Pool], and afterwards the
// instance is restored to the snapshot, which costs far less than a new one.
//
// Beside the plugin runs the kernel, a small module of our own that holds the
// blocks of bytes through which Extism's plugins take input and give output.
package vm

import (
	"context"
	"io"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/vm/wasi"
)

// CommandFunction is the entry point of a WASI command, which reads its input
// from stdin and writes its output to stdout.
const CommandFunction = "_start"

// Code is a module as its author built it.
type Code struct {
	// Digest is the SHA-256 of the module in hex. It keys the caches, so the caller
	// must have checked it. If it is empty, the engine computes it.
	Digest string
	Bytes  []byte
	// Unpack, if set, returns the module, and is called only to compile it. Bytes
	// then need hold no more than its custom sections and those up to its exports.
	Unpack func() []byte
}

func (c Code) whole() []byte {
	if c.Unpack != nil {
		return c.Unpack()
	}
	return c.Bytes
}

// Link is a module whose functions other modules import under Name.
type Link struct {
	Name string
	Code Code
}

// Mount is a read-only folder that the plugin sees at Path. FS must not change,
// and its files must implement [io.ReaderAt].
type Mount = wasi.Mount

// Plugin is all that stays the same from one call to the next.
type Plugin struct {
	Module Code
	Links  []Link
	Config map[string]string
	Limits abi.Limits
	Mounts []Mount
	// Files are blobs that every call can open by name. They must not change.
	Files map[string][]byte
	// Command, if set, gives it the WASI of a [wasi.Command], and [abi.RunFunction].
	Command *abi.Command
	// HyperMCP says that every call is of a tool: see [HyperMCPOf].
	HyperMCP bool
}

// Call is one call of a plugin's function.
type Call struct {
	Function string
	Input    []byte
	Blobs    []Blob
	// Seed decides the plugin's random bytes.
	Seed [32]byte
	// Fuel is the budget. Zero means what the plugin's limits give for the
	// size of Input and Blobs.
	Fuel uint64
	// Grants, if set, may make reading the time or sleeping an effect. Otherwise
	// both are virtual.
	Grants *abi.Grants
	// Effects, if nil, denies every effect.
	Effects Effects
	// ProbeClock asks for [abi.Result.NeedsClock].
	ProbeClock bool

	// clockShift is added to the virtual time of day.
	clockShift uint64
	// invocation and finish are set by an adapter.
	invocation *Invocation
	finish     func(c *call, output []byte) ([]byte, *abi.Fault)
}

// Blob is bytes that a plugin may read by range.
type Blob = interface {
	io.ReaderAt
	Size() int64
}

// Effects answers a plugin's requests to the outside. A reply with a Fault ends
// the call with that fault; an error leaves the call without a result.
type Effects interface {
	Perform(ctx context.Context, kind abi.EffectKind, request abi.Message) (abi.Message, error)
}
