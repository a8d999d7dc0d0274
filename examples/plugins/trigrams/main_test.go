package main

import (
	"strings"
	"testing"

	"github.com/spanseal/spanseal/abi"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// This runs natively, under go test. The cases in cases.yaml run in the sandbox.
func TestASpanCountsFromTheStartOfALargeDocument(t *testing.T) {
	host := guesttest.New(t)
	host.AddBlob(abi.AppendShard(nil, []abi.ShardEntry{{ID: "big.md", Text: []byte("Leave\n\nInvoices"), Offset: 1000, Size: 1015}}))
	if got, err := host.Call(index, `{"shard": 0}`); got != `{"index":1}` {
		t.Fatalf("got %s, %v", got, err)
	}
	got, err := host.Call(search, `{"query": "invoises", "top_k": 1, "shards": [{"text": 0, "index": 1}]}`)
	if !strings.Contains(got, `"doc_id":"big.md","span":[1007,1015]`) {
		t.Errorf("got %s, %v", got, err)
	}
}
