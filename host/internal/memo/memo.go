// Package memo lets callers who want the same costly result share the work.
// The first one computes it while the others wait, and later ones find it
// ready. An error is never remembered, so one caller's cancellation does not
// fail the next.
package memo

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Cell holds one result.
type Cell[V any] struct {
	// turn is a lock for which a caller can stop waiting. It guards the rest.
	turn      chan struct{}
	value     V
	known     bool
	discarded bool
	// weight is for a memo with a budget, which reads it out of turn.
	weight atomic.Uint64
}

// NewCell returns an empty cell.
func NewCell[V any]() *Cell[V] { return &Cell[V]{turn: make(chan struct{}, 1)} }

var errDiscarded = errors.New("the result was discarded")

// Get returns the result, computing it if need be.
func (c *Cell[V]) Get(ctx context.Context, compute func() (V, error)) (value V, err error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if c.discarded {
		return value, errDiscarded
	}
	if !c.known {
		c.value, err = compute()
		c.known = err == nil
	}
	return c.value, err
}

// Discard ends the cell's use, and hands its result to release if it has one.
// It does not wait for a result that is being computed: that is released later.
func (c *Cell[V]) Discard(release func(V)) {
	discard := func() {
		if c.known && !c.discarded {
			release(c.value)
		}
		c.discarded = true
		<-c.turn
	}
	select {
	case c.turn <- struct{}{}:
		discard()
	default:
		go func() {
			c.turn <- struct{}{}
			discard()
		}()
	}
}

// Memo holds the results for the keys that were asked for most recently.
type Memo[K comparable, V any] struct {
	cells *lru.Cache[K, *Cell[V]]
	// weigh is nil unless there is a budget.
	weigh  func(V) uint64
	budget uint64
}

// New returns a memo of at most size results, which must be positive.
func New[K comparable, V any](size int) *Memo[K, V] { return NewReleasing[K, V](size, nil) }

// NewReleasing is [New] for results that need closing. release is handed each
// result that the memo forgets, which a caller of Get may still hold.
func NewReleasing[K comparable, V any](size int, release func(V)) *Memo[K, V] {
	cells, err := lru.NewWithEvict(size, func(_ K, cell *Cell[V]) {
		if release != nil {
			cell.Discard(release)
		}
	})
	if err != nil {
		panic(err)
	}
	return &Memo[K, V]{cells: cells}
}

// Within has a new memo also forget its oldest results while all together weigh
// more than budget. The one that was just computed stays, whatever it weighs.
func (m *Memo[K, V]) Within(budget uint64, weigh func(V) uint64) *Memo[K, V] {
	m.budget, m.weigh = budget, weigh
	return m
}

// Get returns the result for key, computing it if need be.
func (m *Memo[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (V, error) {
	for {
		cell := m.cell(key)
		value, err := cell.Get(ctx, compute)
		if err == nil && m.weigh != nil && cell.weight.Swap(1+m.weigh(value)) == 0 {
			m.trim(cell)
		}
		if !errors.Is(err, errDiscarded) {
			return value, err
		}
	}
}

// trim forgets the results that the budget has no room for, beside a new one.
func (m *Memo[K, V]) trim(added *Cell[V]) {
	total := added.weight.Load()
	for _, key := range slices.Backward(m.cells.Keys()) {
		// One that weighs nothing is still being computed.
		if cell, found := m.cells.Peek(key); found && cell != added && cell.weight.Load() > 0 {
			if total += cell.weight.Load(); total > m.budget {
				m.Forget(key)
			}
		}
	}
}

func (m *Memo[K, V]) cell(key K) *Cell[V] {
	if cell, found := m.cells.Get(key); found {
		return cell
	}
	cell := NewCell[V]()
	if earlier, raced, _ := m.cells.PeekOrAdd(key, cell); raced {
		return earlier
	}
	return cell
}

// Forget drops the result for key.
func (m *Memo[K, V]) Forget(key K) { m.cells.Remove(key) }

// Clear drops every result.
func (m *Memo[K, V]) Clear() { m.cells.Purge() }

// Len returns the number of keys that are held.
func (m *Memo[K, V]) Len() int { return m.cells.Len() }
