// Package memo remembers the most recent results of costly work.
package memo

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Memo is a bounded cache in which callers who want one key share the work.
type Memo[K comparable, V any] struct {
	entries *lru.Cache[K, *entry[V]]
}

type entry[V any] struct {
	turn  chan struct{}
	value V
	known bool
}

// New returns a memo of at most size results, which must be positive.
func New[K comparable, V any](size int) *Memo[K, V] {
	entries, err := lru.New[K, *entry[V]](size)
	if err != nil {
		panic(err)
	}
	return &Memo[K, V]{entries}
}

// Get returns the result for key, computing it if need be. An error is not
// remembered, so one caller's cancellation does not fail the next.
func (m *Memo[K, V]) Get(ctx context.Context, key K, compute func() (V, error)) (value V, err error) {
	e, found := m.entries.Get(key)
	if !found {
		e = &entry[V]{turn: make(chan struct{}, 1)}
		if earlier, raced, _ := m.entries.PeekOrAdd(key, e); raced {
			e = earlier
		}
	}
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if !e.known {
		e.value, err = compute()
		e.known = err == nil
	}
	return e.value, err
}

// Clear forgets every result.
func (m *Memo[K, V]) Clear() { m.entries.Purge() }
