// Package chatmock is a scripted stand-in for an OpenAI-compatible chat
// endpoint, for tests and examples. It refuses the requests that the hosted
// API refuses, and a few that llama.cpp or Ollama would mishandle.
//
//	mock := chatmock.New("the-test-key", chatmock.Call("search", `{"query": "retention"}`), chatmock.Quote("Logs are kept seven years."))
//	server := httptest.NewServer(mock)
package chatmock

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"
)

// Mock serves POST /v1/chat/completions. It is safe for concurrent use.
type Mock struct {
	key    string
	script []Step

	mutex    sync.Mutex
	requests []Request
}

// Step answers one valid request.
type Step func(http.ResponseWriter, Request)

// New returns a mock that answers with each step in turn, and from then on with
// the last. Unless key is empty, requests must bear it.
func New(key string, first Step, rest ...Step) *Mock {
	return &Mock{key: key, script: append([]Step{first}, rest...)}
}

// Requests returns the valid requests so far.
func (m *Mock) Requests() []Request {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return slices.Clone(m.requests)
}

func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const invalid = "invalid_request_error"
	if r.Method != http.MethodPost || r.URL.Path != "/v1/chat/completions" {
		Fail(http.StatusNotFound, invalid, "there is no "+r.Method+" "+r.URL.Path)(w, Request{})
		return
	}
	if given := r.Header.Get("Authorization"); m.key != "" && given != "Bearer "+m.key {
		// Like some gateways, it repeats the key that it was given.
		Fail(http.StatusUnauthorized, invalid, "wrong or missing key: "+given)(w, Request{})
		return
	}
	request, err := read(r)
	if err != nil {
		Fail(http.StatusBadRequest, invalid, err.Error())(w, request)
		return
	}
	m.mutex.Lock()
	step := m.script[min(len(m.requests), len(m.script)-1)]
	m.requests = append(m.requests, request)
	m.mutex.Unlock()
	step(w, request)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client reports a broken reply
}
