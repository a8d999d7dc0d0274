package testkit

import (
	"os"
	"testing"
)

// RunWithCache is a TestMain that gives a package's tests one cache of their
// own, so that each module is compiled once.
func RunWithCache(m *testing.M) {
	cache, err := os.MkdirTemp("", "spanseal-cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("SPANSEAL_CACHE", cache)
	m.Run()
}
