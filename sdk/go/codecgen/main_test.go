package main

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A codec that has fallen behind its struct would drop a field in silence.
func TestEveryCodecInTheProjectIsCurrent(t *testing.T) {
	directive := regexp.MustCompile(`(?m)^//go:generate go run (?:\S*codecgen|\.\./\.\.) (.*?)\r?$`)
	found := 0
	err := filepath.WalkDir("../../..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git") {
			return cmp.Or(err, fs.SkipDir)
		}
		dir := filepath.Dir(path)
		committed, err := os.ReadFile(filepath.Join(dir, outputFile))
		if err != nil || filepath.Ext(path) != ".go" {
			return nil
		}
		source, err := os.ReadFile(path)
		if match := directive.FindSubmatch(source); match != nil {
			found++
			if got, err := generate(dir, strings.Fields(string(match[1]))); !bytes.Equal(got, committed) {
				t.Errorf("run go generate in %s (%v)", dir, err)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d codecs, %v", found, err)
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	for declaration, want := range map[string]string{
		"type T struct{ A struct{ B any } }":         "T.A.B: any has no JSON form; use abi.JSON",
		"type T struct{ A []byte }":                  "T.A: bytes have no JSON form",
		"type T struct{ A map[int]string }":          "T.A: a map's keys must be strings",
		"type T struct{ A Missing }":                 "T.A: invalid type has no JSON form",
		"type T struct{ A int `json:\",string\"` }":  `T: A: the option "string" is not supported`,
		"type T struct{ A int; B int `json:\"A\"` }": `two fields have the key "A"`,
		"type T struct{ *T }":                        "only a struct can be embedded",
		"type T struct{ A L }; type L []L":           "holds itself",
		"type T[E any] struct{ A E }":                "generic type T",
		"type T int":                                 "no struct named T",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "t.go"), []byte("package p\n"+declaration), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := generate(dir, []string{"T"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", declaration, err, want)
		}
	}
}
