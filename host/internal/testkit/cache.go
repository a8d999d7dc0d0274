package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// RunWithCache is a TestMain that gives a package's tests one cache of their
// own, so that each module is compiled once, a data folder, and no models.
func RunWithCache(m *testing.M) {
	cache, err := os.MkdirTemp("", "spanseal-cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("SPANSEAL_CACHE", cache)
	os.Setenv("XDG_DATA_HOME", filepath.Join(cache, "data"))
	WithoutModels()
	m.Run()
}
