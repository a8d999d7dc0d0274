package guest_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestTheReadmesPluginBuildsOfflineFromACopyOfTheKit(t *testing.T) {
	root, dir := os.DirFS("../../.."), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, folder := range []string{"abi", "sdk/go"} {
		files, err := fs.Sub(root, folder)
		must(err)
		must(os.CopyFS(filepath.Join(dir, "kit", folder), files))
	}
	readme, err := fs.ReadFile(root, "sdk/go/README.md")
	must(err)
	blocks := regexp.MustCompile("(?s)```go(.*?)```").FindAllStringSubmatch(string(readme), 2)
	for name, text := range map[string]string{
		"main.go":      blocks[0][1],
		"main_test.go": blocks[1][1],
		"kit/go.mod":   "module github.com/spanseal/spanseal\ngo 1.26.0\n",
		"go.mod":       "module count\ngo 1.26.0\nrequire github.com/spanseal/spanseal v0.0.0\nreplace github.com/spanseal/spanseal => ./kit\n",
	} {
		must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	run := func(environment []string, arguments ...string) {
		command := exec.Command("go", arguments...)
		command.Dir, command.Env = dir, append(append(os.Environ(), "GOPROXY=off", "GOWORK=off"), environment...)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	run(nil, "generate")
	run(nil, "test")
	run([]string{"GOOS=wasip1", "GOARCH=wasm"}, "build", "-buildmode=c-shared", "-trimpath", "-o", "count.wasm")
}
