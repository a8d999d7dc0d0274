package parallel

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"
)

func TestMapKeepsTheOrder(t *testing.T) {
	got, err := Map(UpTo(1000), func(i int) (int, error) { return i, nil })
	if err != nil || !slices.Equal(got, slices.Collect(UpTo(1000))) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheEarliestErrorWinsEvenIfItComesLast(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	second := make(chan struct{})
	err := Each(t.Context(), UpTo(1<<30), func(i int) error {
		if i == 0 {
			<-second
		} else {
			close(second) // a third item would panic
		}
		return fmt.Errorf("item %d", i)
	})
	if err == nil || err.Error() != "item 0" {
		t.Errorf("got %v", err)
	}
}

func TestEachStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if err := Each(ctx, UpTo(1<<30), func(int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
