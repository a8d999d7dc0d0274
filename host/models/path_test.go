package models_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
	"github.com/spanseal/spanseal/host/internal/weights"
	"github.com/spanseal/spanseal/host/models"
)

// user has the program, and a folder with their own models.
type user struct {
	t            *testing.T
	program, dir string
	hub, cache   string
}

// types runs a command, which must succeed and print want.
func (u user) types(want string, args ...string) string {
	u.t.Helper()
	command := exec.Command(u.program, args...)
	command.Dir = u.dir
	command.Env = append(os.Environ(), "SPANSEAL_MODELS=models", "SPANSEAL_CACHE="+u.cache, "HF_ENDPOINT="+u.hub, "HF_TOKEN=")
	output, err := command.CombinedOutput()
	if err != nil || !strings.Contains(string(output), want) {
		u.t.Fatalf("spanseal %q: %v; want %q in\n%s", args, err, want, output)
	}
	return string(output)
}

func servePublished(t *testing.T) string {
	hub := http.NewServeMux()
	for _, model := range weights.English.Models {
		prefix := "/" + model.Name + "/resolve/" + model.Revision + "/"
		hub.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(testkit.Published(t, model)))))
	}
	server := httptest.NewServer(hub)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFromPullingToAnAuditorsReplay(t *testing.T) {
	pulled, hub, bin := testkit.Models(t), servePublished(t), t.TempDir()
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", bin, "../../cmd/spanseal").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	operator := user{t, filepath.Join(bin, "spanseal"), t.TempDir(), hub, os.Getenv("SPANSEAL_CACHE")}
	must.Do(os.WriteFile(filepath.Join(operator.dir, "rules.md"), []byte(`# Staff rules

Employees get 25 days of paid holiday each year.

Invoices are kept for seven years.
`), 0o600))
	ask := []string{"ask", "How much vacation do workers receive?", "--corpus", "rules.md"}
	operator.types("spanseal models pull", append(ask, "--artifacts-dir", "before")...)

	// Packing one model shows as much as packing all.
	folder := weights.Folder(filepath.Join(operator.dir, "models"))
	must.Do(os.CopyFS(string(folder), os.DirFS(pulled)))
	must.Get(folder.Remove(weights.Set{Name: "one", Models: weights.English.Models[:1]}))
	operator.types("Pulled embedder", "models", "pull")

	operator.types("semantic", "lock")
	if output := operator.types("25 days of paid holiday", ask...); strings.Contains(output, "models pull") {
		t.Errorf("it still suggests models:\n%s", output)
	}
	embedder, _ := folder.Find(weights.English.Models[0])
	kept := must.Get(filepath.Glob(filepath.Join(operator.dir, "artifacts", "runs", "*", "blobs", "sha256", string(embedder.Digest))))
	if len(kept) != 1 || !os.SameFile(must.Get(os.Stat(kept[0])), must.Get(os.Stat(folder.Path(embedder.Digest)))) {
		t.Errorf("the run has no link to the embedder: %q", kept)
	}
	operator.types("Removed", "models", "remove")
	operator.types("", "verify", "artifacts", "--pin", "spanseal.lock")
	auditor := user{t, operator.program, t.TempDir(), hub, t.TempDir()}
	operator.types("", "export", "artifacts", "--with-corpus", "-o", filepath.Join(auditor.dir, "runs.zip"))
	auditor.types("", "replay", "runs.zip", "--pin", filepath.Join(operator.dir, "spanseal.lock"))
}

func TestAnUnsupportedModelIsRefusedWithItsCause(t *testing.T) {
	m := newMachine(t, "plugins: {semantic: {models: {embedder: {path: .}}}}")
	for _, part := range weights.Parts {
		m.Put(part, `{"model_type": "gpt2"}`)
	}
	_, err := models.Pull(t.Context(), m.Host, models.PullOptions{Set: models.Project})
	wantError(t, err, "config.json", "gpt2")
}
