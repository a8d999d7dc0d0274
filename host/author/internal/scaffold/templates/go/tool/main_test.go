package main

import (
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// This runs natively, under go test. The cases in cases.yaml run in the sandbox.
func TestCount(t *testing.T) {
	got, err := guesttest.New(t).Call(count, `{"text": "one two"}`)
	if want := `{"words":2,"seconds":1}`; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
