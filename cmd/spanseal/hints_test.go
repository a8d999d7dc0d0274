package main

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheLibraryNamesOptionsAndTheCommandFlags(t *testing.T) {
	flag := regexp.MustCompile(`[a-z,:;] --[a-z]`)
	option := regexp.MustCompile(`\b(\w*Options|Addition|Allowance|Model|Recording)\.[A-Z]`)
	// These run other programs, or write a file that speaks of the command.
	exempt := regexp.MustCompile(`_test\.go$|/(toolchain|testkit|bench|scaffold)/|workspace/init\.go$`)
	named := 0
	err := filepath.WalkDir("../../host", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || exempt.MatchString(filepath.ToSlash(path)) {
			return err
		}
		source, err := os.ReadFile(path)
		var tokens scanner.Scanner
		tokens.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, text := tokens.Scan(); kind != token.EOF; _, kind, text = tokens.Scan() {
			switch {
			case kind != token.STRING || strings.Contains(text, "nats-server"):
			case flag.MatchString(text):
				t.Errorf("%s names a flag: %s", path, text)
			case option.MatchString(inFlags(text)):
				t.Errorf("%s names an option that has no flag in flagOf: %s", path, text)
			case option.MatchString(text):
				named++
			}
		}
		return err
	})
	if err != nil || named == 0 {
		t.Fatalf("%d strings name an option: %v", named, err)
	}
}
