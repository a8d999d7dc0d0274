package blob

import (
	"bytes"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestACacheKeepsToItsSize(t *testing.T) {
	const size = 100 << 10
	cache := NewCache(t.TempDir(), 4*size)
	defer cache.Close()
	for i := range 20 {
		if digest := must.Get(cache.Put(bytes.Repeat([]byte{byte(i)}, size))); !cache.Has(digest) {
			t.Fatalf("blob %d is not kept", i)
		}
	}
	if kept := len(must.Get(List(cache.path("")))); kept != 3 {
		t.Errorf("%d blobs are kept", kept)
	}
}
