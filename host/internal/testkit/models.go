package testkit

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"

	"github.com/spanseal/spanseal/plugins/needs"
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
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		missing(t, "the English models (pull them into a folder, and name it in SPANSEAL_TEST_MODELS)")
	}
	return dir
}

// Published returns the folder of a model's files in the cache of Hugging Face's tools.
func Published(t testing.TB, model interface{ InCache(cache string) string }) string {
	t.Helper()
	dir := model.InCache(needs.HubCache())
	if _, err := os.Stat(dir); err != nil {
		missing(t, dir)
	}
	return dir
}
