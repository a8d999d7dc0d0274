package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDemonstration(t *testing.T) {
	const key = "sk-canary-4f1d9c27b3e8"
	dir := t.TempDir()
	t.Setenv("SPANSEAL_MODELS", t.TempDir())
	t.Setenv("SPANSEAL_CACHE", filepath.Join(dir, "cache"))
	var out strings.Builder
	if err := demonstrate(t.Context(), &out, dir, key); err != nil {
		t.Fatal(err)
	}
	// Each run asked the model four times and the site once.
	for text, times := range map[string]int{"is 36 euros": 1, "is 42 euros": 1, "replays exactly": 2, " 5 recorded requests": 2} {
		if strings.Count(out.String(), text) != times {
			t.Errorf("want %q %d times in:\n%s", text, times, &out)
		}
	}

	placeholders := 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(key)) {
			t.Errorf("%s holds the key", path)
		}
		if entry.Name() == "trace.jsonl" {
			placeholders += bytes.Count(content, []byte("Bearer {{secret:model_key}}"))
		}
		return err
	})
	if err != nil || placeholders != 8 {
		t.Errorf("got %v, and %d requests with a placeholder where the key belongs", err, placeholders)
	}
}
