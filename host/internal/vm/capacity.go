package vm

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// capacity bounds the instances and the memory of one engine. Where there is
// not enough a call waits, since a refusal would change its result.
//
// Half of the memory is divided equally among the instances; each part is an
// allowance. A call that outgrows its allowance reserves its whole memory limit
// from the other half at once. It then never waits again, so calls cannot
// deadlock by each holding a part of what they need.
type capacity struct {
	allowance uint64
	reserve   uint64
	large     *semaphore.Weighted

	slots []slot
	// A call that has no slot at hand waits for its turn to search for one, by
	// sending on searching. Only the searcher uses evict, the next slot to take
	// from another pool. If all are busy, it waits on freed.
	waiting   atomic.Int32
	searching chan struct{}
	freed     chan struct{}
	evict     int
}

// slot is room for one instance. Only whoever set busy may change it.
type slot struct {
	busy atomic.Bool
	// pool is the instance's pool, which searchers read without claiming the slot.
	pool     atomic.Pointer[Pool]
	instance *instance
	_        [104]byte // keeps slots off each other's cache lines
}

func (s *slot) claim() bool { return s.busy.CompareAndSwap(false, true) }

func (s *slot) fill(pool *Pool) (err error) {
	if s.instance, err = newInstance(pool); err != nil {
		return err
	}
	s.pool.Store(pool)
	return nil
}

func (s *slot) empty() {
	if s.instance != nil {
		s.instance.close()
		s.instance = nil
		s.pool.Store(nil)
	}
}

func newCapacity(instances int, memory uint64) *capacity {
	cores := max(4, runtime.GOMAXPROCS(0))
	if instances <= 0 {
		instances = 16 * cores
	}
	if memory == 0 {
		memory = 2 * uint64(cores) * DefaultLimits().Memory
	}
	half := max(1, memory/2)
	return &capacity{
		allowance: half / uint64(instances),
		reserve:   half,
		large:     semaphore.NewWeighted(int64(half)),
		slots:     make([]slot, instances),
		searching: make(chan struct{}, 1),
		freed:     make(chan struct{}, 1),
	}
}

// enter waits for a slot that is empty or has an instance of pool. A nil pool
// asks for an empty one. The caller gives it back with leave.
func (c *capacity) enter(ctx context.Context, pool *Pool) (s *slot, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	// The slot that this core used last is warm in its cache, and taking it
	// writes nothing that other cores read.
	if pool != nil && c.waiting.Load() == 0 {
		s, _ = pool.recent.Get().(*slot)
	}
	if s == nil || s.pool.Load() != pool || !s.claim() {
		if s, err = c.search(ctx, pool); err != nil {
			return nil, err
		}
	}
	if s.pool.Load() != pool {
		s.empty()
	}
	return s, nil
}

func (c *capacity) search(ctx context.Context, pool *Pool) (*slot, error) {
	c.waiting.Add(1)
	defer c.waiting.Add(-1)
	select {
	case c.searching <- struct{}{}:
		defer func() { <-c.searching }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for {
		for _, wanted := range [...]*Pool{pool, nil} {
			for i := range c.slots {
				if s := &c.slots[i]; s.pool.Load() == wanted && s.claim() {
					return s, nil
				}
			}
		}
		for range c.slots {
			c.evict = (c.evict + 1) % len(c.slots)
			if c.slots[c.evict].claim() {
				return &c.slots[c.evict], nil
			}
		}
		select {
		case <-c.freed:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// leave gives back a slot. An instance left in it must be ready for a call.
func (c *capacity) leave(s *slot) {
	pool := s.pool.Load()
	s.busy.Store(false)
	if c.waiting.Load() > 0 {
		select {
		case c.freed <- struct{}{}:
		default:
		}
	}
	switch {
	case pool == nil:
	case pool.closed.Load(): // Close may have passed this slot by while it was busy
		c.drain(pool)
	default:
		pool.recent.Put(s)
	}
}

// drain closes a pool's idle instances.
func (c *capacity) drain(pool *Pool) {
	for i := range c.slots {
		if s := &c.slots[i]; s.pool.Load() == pool && s.claim() {
			s.empty()
			c.leave(s)
		}
	}
}

// grow waits until a call may use up to limit bytes, and returns what to give
// back to shrink. A call whose limit is more than there is runs alone.
func (c *capacity) grow(ctx context.Context, limit uint64) (int64, error) {
	share := int64(min(limit, c.reserve))
	if c.large.Acquire(ctx, share) != nil {
		return 0, context.Cause(ctx)
	}
	return share, nil
}

func (c *capacity) shrink(share int64) {
	if share > 0 {
		c.large.Release(share)
	}
}
