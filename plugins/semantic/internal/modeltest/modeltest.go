// Package modeltest finds real models for code that runs natively, on a
// [guesttest.Host].
package modeltest

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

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
	home, _ := os.UserHomeDir()
	root := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(home, ".cache", "huggingface"))
	cache := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(root, "hub"))
	paths, _ := filepath.Glob(filepath.Join(cache, "models--"+strings.ReplaceAll(name, "/", "--"), "snapshots", "*", file))
	if len(paths) == 0 {
		Missing(t, file+" of "+name+" in the Hugging Face cache")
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

// Missing skips a test for want of something, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Data returns the path of a public data set. It lies under SPANSEAL_TEST_DATA,
// or else under shared/data beside the checkout.
func Data(t testing.TB, name string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	beside := filepath.Join(filepath.Dir(source), "../../../../../shared/data")
	path := filepath.Join(cmp.Or(os.Getenv("SPANSEAL_TEST_DATA"), beside), name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the public data set "+name+" (set SPANSEAL_TEST_DATA)")
	}
	return path
}
