package sandbox

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

// capacity bounds the instances and the memory of one engine. Where there is
// not enough a call waits, since a refusal would change its result.
//
// Half of the memory is divided among the instances as an allowance. A call
// that outgrows that reserves its whole limit from the other half, and so
// never waits again: calls cannot deadlock by each holding a part.
type capacity struct {
	instances int
	allowance uint64
	reserve   uint64
	running   *semaphore.Weighted
	large     *semaphore.Weighted

	mu   sync.Mutex
	live int
	// idle is in order of last use.
	idle []*instance
}

func newCapacity(instances int, memory uint64) *capacity {
	cores := max(4, runtime.GOMAXPROCS(0))
	if instances <= 0 {
		instances = 16 * cores
	}
	if memory == 0 {
		memory = 2 * uint64(cores) * DefaultLimits().Memory
	}
	memory = max(memory, 2)
	return &capacity{
		instances: instances,
		allowance: memory / 2 / uint64(instances),
		reserve:   memory / 2,
		running:   semaphore.NewWeighted(int64(instances)),
		large:     semaphore.NewWeighted(int64(memory / 2)),
	}
}

// enter waits for a turn to run. It returns an idle instance of pool, or nil
// and the right to make one. A nil pool has none. The turn ends with leave.
func (c *capacity) enter(ctx context.Context, pool *Pool) (*instance, error) {
	if c.running.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	c.mu.Lock()
	for i, in := range slices.Backward(c.idle) {
		if in.pool == pool {
			c.idle = slices.Delete(c.idle, i, i+1)
			c.mu.Unlock()
			return in, nil
		}
	}
	if c.live < c.instances {
		c.live++
		c.mu.Unlock()
		return nil, nil
	}
	// Fewer than c.instances others are running, so one is idle. It is closed
	// under the lock so that its pool cannot be released meanwhile.
	c.idle[0].close()
	c.idle = slices.Delete(c.idle, 0, 1)
	c.mu.Unlock()
	return nil, nil
}

// leave ends a turn, keeping the instance for another unless it is nil.
func (c *capacity) leave(in *instance) {
	c.mu.Lock()
	if in != nil {
		c.idle = append(c.idle, in)
	} else {
		c.live--
	}
	c.mu.Unlock()
	c.running.Release(1)
}

// drain closes a pool's idle instances.
func (c *capacity) drain(pool *Pool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = slices.DeleteFunc(c.idle, func(in *instance) bool {
		if in.pool == pool {
			in.close()
			c.live--
		}
		return in.pool == pool
	})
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
