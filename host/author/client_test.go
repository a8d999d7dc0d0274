package author_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/author"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

func TestNetHTTPIsRecordedAndReplays(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/here", http.StatusFound)
			return
		}
		w.Header().Set("X-Asked", fmt.Sprintf("%s %s with a key of %d", r.Method, r.URL, len(r.Header.Get("Authorization"))))
		_, _ = io.Copy(w, r.Body)
	}))
	defer server.Close()
	t.Setenv("SPANSEAL_SECRET_KEY", "0123456789")
	dir := filepath.Join(t.TempDir(), "mine")
	must.Get(author.New(dir, "go", "check"))
	write(t, dir, "main.go", read(t, "testdata/client/main.go"))
	write(t, dir, "plugin.json", describing(`"name": "run", "input_format": "text", "output_format": "text"`))
	spanseal(t, dir, 0, "plugin", "build", ".")
	mentions(t, spanseal(t, dir, 1, "call", "mine.wasm", "run", "--input", server.URL), "denied")

	write(t, dir, "spanseal.yaml", fmt.Sprintf(`plugins: {mine: {path: mine.wasm, grants: {
  http: [{host: 127.0.0.1, ports: [%d], methods: [GET, POST]}], secrets: [{name: key, host: 127.0.0.1}]}}}`, server.Listener.Addr().(*net.TCPAddr).Port))
	mentions(t, spanseal(t, dir, 0, "call", "mine", "run", "--input", server.URL),
		"200 OK, POST / with a key of 10, a question; 200 OK, GET /here with a key of 0, ;")
	server.Close()
	spanseal(t, dir, 0, "replay", "artifacts")
}
