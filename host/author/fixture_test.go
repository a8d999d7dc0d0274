package author_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/hint"
	"github.com/spanseal/spanseal/host/internal/testkit"
	"github.com/spanseal/spanseal/host/internal/testkit/must"
)

// TestMain puts a built spanseal on the PATH, with one cache for all the tests.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "spanseal-author-")
	if err == nil {
		defer os.RemoveAll(dir)
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", dir, "../../cmd/spanseal")
		build.Stderr = os.Stderr
		err = errors.Join(build.Run(),
			os.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH")),
			os.Setenv("SPANSEAL_CACHE", filepath.Join(dir, "cache")))
	}
	if err != nil {
		panic(err)
	}
	testkit.WithoutModels()
	testkit.ShareCargoTarget()
	m.Run()
}

func write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must.OK(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must.OK(t, err)
	return string(content)
}

// spanseal returns all that a command prints in dir, which must end with that status.
func spanseal(t testing.TB, dir string, status int, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "spanseal", args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off")
	printed, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("%q: %v, want status %d\n%s", args, err, status, printed)
	}
	return string(printed)
}

// mentions demands each part in a text, or in an error with its hint.
func mentions(t testing.TB, subject any, parts ...string) {
	t.Helper()
	text := fmt.Sprint(subject)
	if err, ok := subject.(error); ok {
		text += "\nhint: " + hint.Of(err)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
