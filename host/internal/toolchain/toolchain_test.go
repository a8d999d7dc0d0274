package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writePlugin(t *testing.T, body string) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "go.mod"), "module example\n\ngo 1.24\n")
	writeFile(t, filepath.Join(dir, "main.go"), "package main\n\nfunc main() {}\n\n//go:wasmexport run\nfunc run() int32 { "+body+" }\n")
	return dir
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestBuildIgnoresFolderAndEnvironment(t *testing.T) {
	first, err := Go{}.Build(t.Context(), writePlugin(t, "return 0"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOFLAGS", "-gcflags=-N")
	t.Setenv("GOEXPERIMENT", "nogreenteagc")
	t.Setenv("GOOS", "js")
	t.Setenv("GOWORK", filepath.Join(t.TempDir(), "go.work"))
	second, err := Go{}.Build(t.Context(), writePlugin(t, "return 0"))
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(first, second) {
		t.Error("the two builds differ")
	}
}

func TestOnlyFetchSettingsSurviveGosSettingsFile(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "env")
	writeFile(t, settings, "GOFLAGS=-gcflags=-N\nGOPRIVATE=example.test\n")
	t.Setenv("GOENV", settings)
	t.Setenv("GOPRIVATE", "")
	environment, err := Go{}.environment(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := (shell{environment: environment}).run(t.Context(), "go", "env", "GOFLAGS", "GOPRIVATE"); got != "example.test" {
		t.Errorf("GOFLAGS and GOPRIVATE are %q, %v", got, err)
	}
}

func TestBuildReportsTheCompilersComplaint(t *testing.T) {
	_, err := Go{}.Build(t.Context(), writePlugin(t, "return missing"))
	if err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("got %v", err)
	}
}

func TestPack(t *testing.T) {
	empty := []byte("\x00asm\x01\x00\x00\x00")
	const description = `{"abi":1,"name":"a","version":"1 b","functions":[{"name":"run","kind":"tool"}]}`
	plain, err := Pack(empty, []byte(description))
	if err != nil || !bytes.HasSuffix(plain, []byte("spanseal.description"+description)) {
		t.Fatalf("got %q, %v", plain, err)
	}
	again, err := Pack(plain, []byte("\uFEFF"+strings.ReplaceAll(description, ",", ",\r\n  ")))
	if err != nil || !bytes.Equal(again, plain) {
		t.Errorf("packing again from a Windows checkout gave %q, %v", again, err)
	}
	if _, err := Pack(empty, []byte(strings.Replace(description, `{`, `{"nmae":"a",`, 1))); err == nil || !strings.Contains(err.Error(), "nmae") {
		t.Errorf("a misspelt key gave %v", err)
	}
}
