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
	ShareCargoTarget()
	m.Run()
}

// ShareCargoTarget has the Rust plugins of all tests build in one folder, so that
// serde compiles once.
func ShareCargoTarget() {
	if cache, err := os.UserCacheDir(); err == nil {
		os.Setenv("CARGO_TARGET_DIR", filepath.Join(cache, "spanseal-tests"))
	}
}
