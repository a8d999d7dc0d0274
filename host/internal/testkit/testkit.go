// Package testkit finds and builds what tests need from outside their package.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/plugins/needs"
)

// Data is [needs.Data].
func Data(t testing.TB, name string) string {
	t.Helper()
	return needs.Data(t, name)
}

// Tool returns the path of an outside program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

var missing = needs.Missing

// ModuleDir returns the folder of a Go module that the build uses.
func ModuleDir(t testing.TB, module string) string {
	t.Helper()
	find := func() string { return run(t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module)) }
	if dir := find(); dir != "" {
		return dir
	}
	run(t, exec.Command("go", "mod", "download", module))
	return find()
}

// BuildGuest compiles the Go plugin in dir, and returns its module.
func BuildGuest(t testing.TB, dir string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "guest.wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", path, ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	run(t, build)
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func run(t testing.TB, command *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// File returns the content of the file that an environment variable names.
func File(t testing.TB, variable string) string {
	t.Helper()
	content, err := os.ReadFile(os.Getenv(variable))
	if err != nil {
		missing(t, "the file that "+variable+" names")
	}
	return string(content)
}
