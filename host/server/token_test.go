package server

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestTheTokenGuardsAllButHealthAndTheShell(t *testing.T) {
	s := newSite(t, Options{})
	id := s.send("POST /v1/runs", invoices).result().RunID
	lines := []string{"GET /elsewhere", "PUT /v1/runs"}
	for _, route := range s.routes() {
		lines = append(lines, probe{}.line(route.pattern, id))
	}
	for _, line := range lines {
		for _, header := range []string{"", "Bearer", "Bearer " + testToken[1:], "Bearer " + testToken + "x", "Basic " + testToken, testToken} {
			request := s.request(line+"?access_token="+testToken, nil)
			request.Header.Set("Authorization", header)
			if got := s.do(request); !slices.Contains([]string{"GET /health", "GET /", "GET /page/main.js"}, line) {
				got.refused(http.StatusUnauthorized, "unauthorized")
			} else if got.StatusCode != http.StatusOK {
				t.Errorf("%s: %s", line, got.Status)
			}
		}
	}
	request := s.request("GET /v1/runs", nil)
	request.Header.Set("Authorization", "bearer "+testToken)
	as[runPage](s.do(request))
}

func TestThereIsNoServerWithoutAToken(t *testing.T) {
	for _, text := range []string{"", " ", "two words", "line\n"} {
		if _, err := New(t.Context(), nil, Options{Token: text}); err == nil {
			t.Errorf("%q is taken", text)
		}
	}
}

func TestStoredToken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "spanseal", "token")
	tokens := make([]string, 8)
	var starting sync.WaitGroup
	for i := range tokens {
		starting.Go(func() { tokens[i] = must.Get(StoredToken(path)) })
	}
	starting.Wait()
	if other := must.Get(StoredToken(path + "2")); len(slices.Compact(tokens)) != 1 || len(other) < 26 || other == tokens[0] {
		t.Errorf("got %q, and elsewhere %q", tokens, other)
	}
	if runtime.GOOS == "windows" {
		return
	}
	must.Get(0, os.Chmod(path, 0o644))
	if _, err := StoredToken(path); err == nil {
		t.Error("a token that others can read is taken")
	}
}
