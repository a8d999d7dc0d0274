package main

import (
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// This runs natively, under go test. The cases in cases.yaml run in the sandbox.
func TestSearchWithoutCorpus(t *testing.T) {
	got, err := guesttest.New(t).Call(search, `{"query": "invoices", "top_k": 3}`)
	if want := `{"hits":[]}`; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
