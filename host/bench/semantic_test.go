//go:build unix

package bench

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// BenchmarkSemantic asks a real staff handbook its own questions, with the English
// models. No question is asked twice.
func BenchmarkSemantic(b *testing.B) {
	const asked = 15
	t, p := newTable(b, processColumns), buildProcess(b)
	b.Setenv("SPANSEAL_MODELS", testkit.Models(b))
	suite, corpus := testkit.Data(b, "policies/staff"), filepath.Join(p.dir, "staff")
	must.OK(b, os.CopyFS(corpus, os.DirFS(filepath.Join(suite, "corpus"))))
	lines := bytes.Split(readFile(b, filepath.Join(suite, "problems.jsonl")), []byte("\n"))
	question := func() string {
		var spec struct {
			Description string `json:"description"`
		}
		must.OK(b, json.Unmarshal(lines[0], &spec))
		lines = lines[1:]
		return spec.Description
	}
	ask := func() processCost { return p.run(b, "ask", question(), "--corpus", corpus, "--preset", "semantic") }
	p.ask(b, p.handbook) // which compiles the plugin

	size, last := 0.0, ""
	must.OK(b, filepath.WalkDir(corpus, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			size, last = size+megabytes(b, path), path
		}
		return err
	}))
	first := ask()
	t.cost(fmt.Sprintf("%.2f MB, first ask: %.0f s a MB", size, first.wall.Seconds()/size), "6 s a MB", first)
	t.cost("a further question", "200ms; 600 MiB", repeat(asked, ask))
	must.OK(b, os.WriteFile(last, append(readFile(b, last), "\n\nBicycles are kept in the yard.\n"...), 0o600))
	t.cost("one after an edit", "", ask())

	server := p.serve(b, "--corpus", corpus, "--preset", "semantic")
	defer server.stop(b)
	waits := times(asked+1, func() time.Duration {
		return timed(func() {
			if status, reply := server.send("/v1/runs", map[string]any{"spec": map[string]string{"description": question()}}); status != http.StatusOK {
				b.Fatalf("%d: %s", status, reply)
			}
		})
	})
	t.row("a question to a warm server\t%v\t\t\t80ms", median(waits[1:]))
}
