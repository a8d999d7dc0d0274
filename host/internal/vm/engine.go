package vm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/spanseal/spanseal/host/internal/memo"
	"github.com/spanseal/spanseal/host/internal/vm/compiler"
)

// Options configure an [Engine]. None of them changes a result.
type Options struct {
	// CacheDir keeps compiled code between processes. Empty keeps none.
	CacheDir string
	// Interpreter runs plugins without compiling them to machine code.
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

// defaultBackstop is how long a plugin may compute without a pause. Fuel should
// stop it long before.
const defaultBackstop = 10 * time.Minute

// ErrClosed is the error of a call on a pool or an engine that is closed.
var ErrClosed = errors.New("the sandbox is closed")

var errBackstop = errors.New("the plugin computed for too long without using up its fuel")

// Engine compiles and runs plugins. It is safe for concurrent use.
type Engine struct {
	options  Options
	capacity *capacity

	mu       sync.Mutex
	closed   bool
	pools    map[*Pool]struct{}
	compiled map[string]*sharedCode
	// refused has why some code was too costly, so that finding out is paid for once.
	refused *lru.Cache[string, error]
}

const maxRefused = 256

// NewEngine returns an engine. It does no work until the first Load.
func NewEngine(options Options) *Engine {
	options.backstop = cmp.Or(options.backstop, defaultBackstop)
	refused, _ := lru.New[string, error](maxRefused) // the size is positive
	return &Engine{
		refused:  refused,
		options:  options,
		capacity: newCapacity(options.MaxInstances, options.MaxMemory),
		pools:    map[*Pool]struct{}{},
		compiled: map[string]*sharedCode{},
	}
}

// Close closes every pool.
func (e *Engine) Close() {
	e.mu.Lock()
	e.closed = true
	pools := slices.Collect(maps.Keys(e.pools))
	e.mu.Unlock()
	for _, pool := range pools {
		pool.Close()
	}
}

// Load compiles and initialises a plugin. If initialisation faults, that
// fault is the result of every call. ctx bounds the loading alone.
func (e *Engine) Load(ctx context.Context, plugin Plugin) (*Pool, error) {
	if err := CheckLimits(plugin.Limits); err != nil {
		return nil, err
	}
	modules, err := link(plugin)
	if err != nil {
		return nil, err
	}
	shared, code, err := e.share(ctx, e.options, modules)
	if err != nil {
		return nil, err
	}
	pool := newPool(e, plugin, shared, code)
	err = pool.prepare(ctx)
	if err == nil {
		err = e.register(pool)
	}
	if err != nil {
		pool.Close()
		return nil, err
	}
	return pool, nil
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

// sharedCode is the code of all pools that have the same modules. It is freed
// with the last of them.
type sharedCode struct {
	key   string
	users int // guarded by Engine.mu
	cell  *memo.Cell[*code]
}

// share returns the code for modules, compiling it if no pool has it. The
// caller must unshare it.
func (e *Engine) share(ctx context.Context, options Options, modules []module) (*sharedCode, *code, error) {
	key := codeKey(modules, options.Interpreter)
	e.mu.Lock()
	shared := e.compiled[key]
	if shared == nil {
		shared = &sharedCode{key: key, cell: memo.NewCell[*code]()}
		e.compiled[key] = shared
	}
	shared.users++
	e.mu.Unlock()

	compiled, err := shared.cell.Get(ctx, func() (*code, error) {
		if err, found := e.refused.Get(key); found {
			return nil, err
		}
		c, err := loadCode(ctx, options, key, modules)
		if errors.Is(err, compiler.ErrTooComplex) {
			e.refused.Add(key, err)
		}
		return c, err
	})
	if err != nil {
		e.unshare(shared)
		return nil, nil, err
	}
	return shared, compiled, nil
}

func (e *Engine) unshare(shared *sharedCode) {
	e.mu.Lock()
	shared.users--
	last := shared.users == 0
	if last {
		delete(e.compiled, shared.key)
	}
	e.mu.Unlock()
	if last {
		shared.cell.Discard((*code).close)
	}
}
