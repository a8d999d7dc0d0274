// Package modeltest finds real models for code that runs natively, on a
// [guesttest.Host].
package modeltest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/needs"
	"github.com/spanseal/spanseal/plugins/semantic/internal/model"
	"github.com/spanseal/spanseal/sdk/go/guest"
	"github.com/spanseal/spanseal/sdk/go/guesttest"
)

// The sets of models, by their publishers' names.
var (
	English = map[model.Role]string{
		model.Embedder: "sentence-transformers/all-MiniLM-L6-v2",
		model.Reranker: "cross-encoder/ms-marco-MiniLM-L6-v2",
		model.Reader:   "deepset/tinyroberta-squad2",
		model.Referee:  "cross-encoder/qnli-electra-base",
		model.Judge:    "cross-encoder/nli-MiniLM2-L6-H768",
	}
	Multilingual = map[model.Role]string{
		model.Embedder: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
		model.Reranker: "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
	}
)

// Path returns where the Hugging Face cache has a file of a model.
func Path(t testing.TB, name, file string) string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(needs.HubCache(), "models--"+strings.ReplaceAll(name, "/", "--"), "snapshots", "*", file))
	if len(paths) == 0 {
		needs.Missing(t, file+" of "+name+" in the Hugging Face cache")
	}
	return paths[0]
}

// Read returns the file at [Path].
func Read(t testing.TB, name, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(Path(t, name, file))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Add packs a published model, and makes it the host's file for a role.
func Add(t testing.TB, host *guesttest.Host, role model.Role, name string) {
	t.Helper()
	blob := func(file string) guest.Blob { return guest.Blob(host.AddBlob(Read(t, name, file))) }
	packed, err := model.Pack(role, model.Published{
		Config: blob("config.json"), Tokenizer: blob("tokenizer.json"), Weights: blob("model.safetensors"),
	})
	if err != nil {
		t.Fatal(err)
	}
	host.Files[string(role)] = host.Blob(int(packed))
}
