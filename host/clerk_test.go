package host_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"testing"

	"github.com/spanseal/spanseal/host"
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

const clerkQuestion = "What is kept, and for how long?"

// clerkDesk returns a desk for the clerk's project, whose mock gives what
// reply returns.
func clerkDesk(t *testing.T, reply func() string) *desk {
	t.Helper()
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Date"] = nil
		_, _ = io.WriteString(w, reply())
	}))
	t.Cleanup(mock.Close)
	address, _ := url.Parse(mock.URL)
	files := map[string]string{
		"spanseal.yaml": fmt.Sprintf(clerkProject, address.Port()),
		"clerk.module":  contentOf(t, "testdata/clerk/clerk.wasm"),
	}
	for _, name := range []string{"docs/invoices.txt", "docs/rumour.txt", "docs/contracts.note"} {
		files[name] = contentOf(t, "testdata/clerk/"+name)
	}
	return newDesk(t, files)
}

func steadyRate() string { return `{"rate": 19.90}` }

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (d *desk) put(name, content string) {
	d.t.Helper()
	d.ok(os.WriteFile(d.path(name), []byte(content), 0o600))
}

// reopen stands for a new process, which reads the project again and holds no blob.
func (d *desk) reopen() {
	d.t.Helper()
	d.ok(d.Close())
	var err error
	d.Host, err = host.Open(host.Options{ArtifactsDir: d.path("artifacts"), ProjectDir: d.dir, CacheDir: d.path("cache")})
	d.ok(err)
}

func (d *desk) verdicts(options host.AuditOptions, names ...string) (verdicts []host.Verdict) {
	d.t.Helper()
	audits, err := d.Audit(d.t.Context(), names, options)
	d.ok(err)
	for _, audit := range audits {
		verdicts = append(verdicts, audit.Verdict)
	}
	return verdicts
}
