package main

import (
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// This runs natively, under go test. The cases in cases.yaml run in the sandbox.
func TestReasonWithoutEvidence(t *testing.T) {
	got, err := guesttest.New(t).Call(reason, `{"question": "How long?"}`)
	if want := `{}`; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
