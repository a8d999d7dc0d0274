package plugin

import (
	"fmt"
	"testing"

	"github.com/spanseal/spanseal/host/internal/blob"
	"github.com/spanseal/spanseal/host/record"
)

func TestTransientCallsAreKeptUpToASize(t *testing.T) {
	var cache transientCache
	index := blob.Of(make([]byte, 1<<20))
	cached := func(n int) bool {
		derived, err := cache.get(t.Context(), record.Digest(fmt.Sprint(n)), func() (Derived, error) {
			return Derived{Created: []blob.Blob{index}}, nil
		})
		return err == nil && derived.Cached
	}
	for n := range 2000 {
		if cached(n) || !cached(0) {
			t.Fatalf("call %d is known before it is made, or has pushed out one that is in use", n)
		}
	}
	if kept := cache.entries.Len(); kept<<20 > maxTransientBytes || !cached(1999) || cached(1) {
		t.Errorf("%d calls of 1 MiB are kept", kept)
	}
}
