package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/sandbox/rewrite"
)

// Options configure an [Engine]. None of them changes a result.
type Options struct {
	// CacheDir keeps compiled code between processes, and must hold nothing else,
	// since what lies idle there is removed. Empty keeps none.
	CacheDir string
	// Interpreter runs guests without compiling them to machine code.
	Interpreter bool
	// MaxInstances and MaxMemory bound the instances alive and the bytes that
	// they may use. A call waits for its turn. Zero picks a default.
	MaxInstances int
	MaxMemory    uint64
	// OnCompile is told when a module that is not in the cache starts to
	// compile, and returns what to call when that ends.
	OnCompile func() (done func())

	// copyReset takes the portable path even where written pages can be tracked.
	copyReset bool
	// backstop replaces defaultBackstop.
	backstop time.Duration
}

// defaultBackstop is how long a guest may compute without a pause. Fuel should
// stop it long before.
const defaultBackstop = 10 * time.Minute

// maxMemoryLimit keeps each memory below 4 GiB, since the kernel takes a page
// of it. wazero's machine code holds a memory's size in 32 bits.
const maxMemoryLimit = 1 << 32

// ErrClosed is the error of a call on a pool or an engine that is closed.
var ErrClosed = errors.New("the sandbox is closed")

var errBackstop = errors.New("the plugin computed for too long without using up its fuel")

// Engine compiles and runs programs. It is safe for concurrent use.
type Engine struct {
	options  Options
	capacity *capacity

	mu       sync.Mutex
	closed   bool
	pools    map[*Pool]struct{}
	compiled map[string]*sharedCode
}

// NewEngine returns an engine. It does no work until the first Load.
func NewEngine(options Options) *Engine {
	options.backstop = cmp.Or(options.backstop, defaultBackstop)
	return &Engine{
		options:  options,
		capacity: newCapacity(options.MaxInstances, options.MaxMemory),
		pools:    map[*Pool]struct{}{},
		compiled: map[string]*sharedCode{},
	}
}

// Close closes every pool.
func (e *Engine) Close() error {
	e.mu.Lock()
	e.closed = true
	pools := slices.Collect(maps.Keys(e.pools))
	e.mu.Unlock()
	var err error
	for _, pool := range pools {
		err = errors.Join(err, pool.Close())
	}
	return err
}

// Load compiles and initialises a program. If initialisation faults, that
// fault is the result of every call. ctx bounds the loading alone.
func (e *Engine) Load(ctx context.Context, program Program) (*Pool, error) {
	if err := CheckLimits(program.Limits); err != nil {
		return nil, err
	}
	modules, err := link(program)
	if err != nil {
		return nil, err
	}
	code, err := e.share(ctx, modules)
	if err != nil {
		return nil, err
	}
	pool := newPool(e, program, code)
	if err = pool.prepare(ctx); err == nil {
		err = e.register(pool)
	}
	if err != nil {
		_ = pool.Close() // err says more
		return nil, err
	}
	return pool, nil
}

// CheckLimits refuses limits that the sandbox cannot keep.
func CheckLimits(limits abi.Limits) error {
	switch {
	case limits.Depth > rewrite.MaxDepth:
		return hint.Wrap(fmt.Errorf("a depth limit of %d is too high", limits.Depth),
			"set limits.depth to at most %d", rewrite.MaxDepth)
	case limits.Memory > maxMemoryLimit:
		return hint.Wrap(fmt.Errorf("a memory limit of %d bytes is too high", limits.Memory),
			"set limits.memory to at most 4 GiB")
	}
	return nil
}

func (e *Engine) register(pool *Pool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return ErrClosed
	}
	e.pools[pool] = struct{}{}
	return nil
}

// sharedCode is the code of all pools that have the same modules.
type sharedCode struct {
	*code
	key   string
	users int // guarded by Engine.mu
	// turn is held while compiling, and guards code.
	turn chan struct{}
}

// share returns the code for modules, compiling it if no pool has it.
func (e *Engine) share(ctx context.Context, modules []module) (*sharedCode, error) {
	key := codeKey(modules, e.options.Interpreter)
	e.mu.Lock()
	shared := e.compiled[key]
	if shared == nil {
		shared = &sharedCode{key: key, turn: make(chan struct{}, 1)}
		e.compiled[key] = shared
	}
	shared.users++
	e.mu.Unlock()

	var err error
	select {
	case shared.turn <- struct{}{}:
		if shared.code == nil {
			shared.code, err = loadCode(ctx, e.options, key, modules)
		}
		<-shared.turn
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		_ = e.unshare(shared) // err says more
		return nil, err
	}
	return shared, nil
}

func (e *Engine) unshare(shared *sharedCode) error {
	e.mu.Lock()
	shared.users--
	last := shared.users == 0
	if last {
		delete(e.compiled, shared.key)
	}
	e.mu.Unlock()
	if last && shared.code != nil {
		return shared.close()
	}
	return nil
}
