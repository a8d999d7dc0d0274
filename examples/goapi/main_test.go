package main

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	cache, err := os.MkdirTemp("", "spanseal-cache")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("SPANSEAL_CACHE", cache)
	m.Run()
}

func Example() {
	main()
	// Output:
	// validated: The Leeds warehouse holds 14 archive boxes.
	// rejected: The Leeds warehouse holds 40 archive boxes.
	// replay passed, with 3 results of Go code taken as recorded
}
