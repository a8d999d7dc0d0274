// Package needs finds what tests need from outside the checkout. It lies here so
// that the tests of the host and of the plugins can both import it, and is no
// stable API.
package needs

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Missing skips a test for want of something, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Data returns the path of a public data set, or with "" the folder of them all.
// That is SPANSEAL_TEST_DATA, or else shared/data beside the checkout.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("SPANSEAL_TEST_DATA"), filepath.Join(checkout, "..", "shared", "data")), name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "the public data in "+path+" (set SPANSEAL_TEST_DATA)")
	}
	return path
}

// checkout is found before any test changes its working folder.
var checkout = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "plugins", "needs")); err == nil {
			break
		}
	}
	return dir
}()

// HubCache returns the folder in which Hugging Face's tools keep models.
func HubCache() string {
	home, _ := os.UserHomeDir()
	root := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(home, ".cache", "huggingface"))
	return cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(root, "hub"))
}
