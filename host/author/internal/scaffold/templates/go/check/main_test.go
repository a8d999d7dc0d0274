package main

import (
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// This runs natively, under go test. The cases in cases.yaml run in the sandbox.
func TestCheck(t *testing.T) {
	got, err := guesttest.New(t).Call(check, `{"claims": [{"id": "c1", "statement": "All is well."}]}`)
	if want := `{"verdicts":[{"claim":"c1","ruling":"pass"}]}`; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
