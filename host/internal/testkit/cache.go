package testkit

import (
	"os"
	"testing"
)

// RunWithCache is a TestMain that gives a package's tests one cache of their
// own, so that each module is compiled once, and no models.
func RunWithCache(m *testing.M) {
	cache, err := os.MkdirTemp("", "spanseal-cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("SPANSEAL_CACHE", cache)
	WithoutModels()
	m.Run()
}
