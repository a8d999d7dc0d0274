package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	sdk, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output()
	if err != nil {
		t.Fatal(err)
	}
	module := filepath.Join(strings.TrimSpace(string(sdk)), "wasm", "count_vowels.wasm")
	const want = `{"count":3,"total":3,"vowels":"aeiouAEIOU"}` + "\n12384 fuel\n"
	var out strings.Builder
	if err := run(t.Context(), &out, module, "count_vowels", "Hello, World!"); err != nil || out.String() != want {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}
