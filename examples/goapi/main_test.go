package main

import (
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	t.Setenv("SPANSEAL_MODELS", t.TempDir())
	t.Setenv("SPANSEAL_CACHE", t.TempDir())
	const want = `validated: The Leeds warehouse holds 14 archive boxes.
rejected: The Leeds warehouse holds 40 archive boxes.
replay passed, with 3 results of Go code taken as recorded
`
	var out strings.Builder
	if err := run(t.Context(), &out, t.TempDir()); err != nil || out.String() != want {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}
