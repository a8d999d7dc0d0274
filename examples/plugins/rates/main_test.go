package main

import (
	"io"
	"net/http"
	"testing"

	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// This runs natively, under go test. The cases in cases.yaml run in the sandbox.
func TestConfigChoosesTheService(t *testing.T) {
	host := guesttest.New(t)
	host.Config = map[string]string{"url": "https://mirror.example.com"}
	host.HTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host == "mirror.example.com" {
			_, _ = io.WriteString(w, `{"rate": 0.850, "date": "2030-01-31"}`)
		}
	})
	if got, err := host.Call(latest, `{"from": "EUR", "to": "GBP"}`); got != `{"rate":0.850,"date":"2030-01-31"}` {
		t.Errorf("got %s, %v", got, err)
	}
}
