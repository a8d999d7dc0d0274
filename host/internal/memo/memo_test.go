package memo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func TestCallersShareAResultButNotAnError(t *testing.T) {
	m, computed := New[string, int](1), 0
	failure := errors.New("failed")
	if _, err := m.Get(t.Context(), "a", func() (int, error) { return 0, failure }); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			if got, err := m.Get(t.Context(), "a", func() (int, error) { computed++; return 7, nil }); got != 7 || err != nil {
				t.Errorf("got %d, %v", got, err)
			}
		})
	}
	callers.Wait()
	if computed != 1 {
		t.Errorf("it was computed %d times", computed)
	}
}

func TestAResultEvictedWhileItIsComputedIsStillReleased(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		released, finish := make(chan string, 2), make(chan struct{})
		m := NewReleasing[string](1, func(value string) { released <- value })
		go func() {
			_, _ = m.Get(t.Context(), "slow", func() (string, error) { <-finish; return "slow", nil })
		}()
		synctest.Wait()

		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := m.Get(cancelled, "slow", nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a caller who gave up got %v", err)
		}
		if _, err := m.Get(t.Context(), "quick", func() (string, error) { return "quick", nil }); err != nil {
			t.Fatal(err)
		}
		close(finish)
		synctest.Wait()
		m.Clear()
		if got := []string{<-released, <-released}; !slices.Equal(got, []string{"slow", "quick"}) {
			t.Errorf("released %q", got)
		}
	})
}

func TestAMemoForgetsWhatWasUsedLongestAgo(t *testing.T) {
	m, computed := New[int, int](2), []int{}
	for _, key := range []int{1, 2, 1, 3, 1, 2} {
		_, _ = m.Get(t.Context(), key, func() (int, error) { computed = append(computed, key); return key, nil })
	}
	if !slices.Equal(computed, []int{1, 2, 3, 2}) || m.Len() != 2 {
		t.Errorf("computed %v, and holds %d", computed, m.Len())
	}
}
