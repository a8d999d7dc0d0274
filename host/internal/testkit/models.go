package testkit

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/host/internal/weights"
)

// WithoutModels keeps a package's tests from the models of whoever runs them,
// which would change the default preset. It is for a TestMain.
func WithoutModels() {
	os.Setenv("SPANSEAL_MODELS", filepath.Join(os.TempDir(), "spanseal-no-models-"+rand.Text()))
}

// Models returns SPANSEAL_TEST_MODELS, a folder into which the English set has
// been pulled. A test makes it its host's ModelsDir or its SPANSEAL_MODELS, and
// must not change it.
func Models(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("SPANSEAL_TEST_MODELS")
	if !weights.Folder(dir).Has(weights.English) {
		missing(t, "the English models (pull them into a folder, and name it in SPANSEAL_TEST_MODELS)")
	}
	return dir
}

// Published returns the cache of Hugging Face's tools, which must have the
// publishers' files of the English set.
func Published(t testing.TB) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	root := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(home, ".cache", "huggingface"))
	cache := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(root, "hub"))
	for _, model := range weights.English.Models {
		if _, err := os.Stat(model.InCache(cache)); err != nil {
			missing(t, model.Name+" in the Hugging Face cache")
		}
	}
	return cache
}
