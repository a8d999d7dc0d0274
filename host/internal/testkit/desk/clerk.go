package desk

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

// clerkProject gives every part to one small module. It also stands in for the
// large extractor, and its first step fetches from a mock on that port.
const clerkProject = `
plugins:
  clerk:
    path: clerk.module
    config: {shelf: top}
    grants:
      http: [{host: 127.0.0.1, ports: [%[1]s]}]
  extract: {path: clerk.module}
corpora:
  docs: {path: docs}
presets:
  default:
    retrievers: [clerk.search]
    steps: [{name: rate, tool: clerk.fetch, input: {url: "http://127.0.0.1:%[1]s/rate"}}]
    reasoner: clerk.reason
    tools: [clerk.measure]
    grounding: clerk.check
    max_citations: 8
`

// ClerkQuestion is one that the clerk answers.
const ClerkQuestion = "What is kept, and for how long?"

// ForClerk returns a desk for the clerk's project, whose mock gives what
// reply returns.
func ForClerk(t *testing.T, reply func() string) *Desk {
	t.Helper()
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Date"] = nil
		_, _ = io.WriteString(w, reply())
	}))
	t.Cleanup(mock.Close)
	address, _ := url.Parse(mock.URL)
	clerk := filepath.Join(testkit.ModuleDir(t, "github.com/spanseal/spanseal"), "host/testdata/clerk")
	files := map[string]string{
		"spanseal.yaml": fmt.Sprintf(clerkProject, address.Port()),
		"clerk.module":  ContentOf(t, filepath.Join(clerk, "clerk.wasm")),
	}
	for _, name := range []string{"docs/invoices.txt", "docs/rumour.txt", "docs/contracts.note"} {
		files[name] = ContentOf(t, filepath.Join(clerk, name))
	}
	return New(t, files)
}

// SteadyRate is a reply for the mock that never changes.
func SteadyRate() string { return `{"rate": 19.90}` }
