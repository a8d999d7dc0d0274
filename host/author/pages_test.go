package author_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

func TestTutorial(t *testing.T) {
	t.Parallel()
	const page = "../../docs/plugins.md"
	tutorial := testkit.Section(t, page, "## From nothing to published")
	writing, publishing, _ := strings.Cut(tutorial, "### Publish")
	dir := t.TempDir()
	testkit.Follow(t, writing, dir, "GOPROXY=off")
	t.Run("publishing", func(t *testing.T) {
		registry, _ := testkit.Registry(t)
		testkit.Follow(t, strings.ReplaceAll(publishing, "localhost:5000", registry), dir, "DOCKER_CONFIG="+t.TempDir())
	})
}

// TestExamples follows their README in a copy of what they need of the repository.
func TestExamples(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, folder := range []string{"abi", "sdk/go", "sdk/rust", "examples/handbook"} {
		check(t, os.CopyFS(filepath.Join(root, folder), os.DirFS("../../"+folder)))
	}
	write(t, root, "go.mod", "module github.com/spanseal/spanseal\n\ngo 1.24\n")
	dir := filepath.Join(root, "examples", "plugins")
	check(t, copySources(dir, "../../examples/plugins"))

	for _, example := range [][2]string{
		{"A tool in Go", "go"}, {"A tool in C", "c"}, {"A retriever in place of BM25", "go"}, {"A check", "rust"}, {"Another toolchain", "npm"},
	} {
		t.Run(example[0], func(t *testing.T) {
			if testkit.Compiler(t, example[1]); example[1] == "npm" {
				testkit.Tool(t, "npm")
			}
			testkit.Follow(t, testkit.Section(t, filepath.Join(dir, "README.md"), "## "+example[0]), dir, "npm_config_audit=false", "npm_config_fund=false")
		})
	}
}

// copySources leaves out the folders that trying the examples by hand leaves behind.
func copySources(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case slices.Contains([]string{"artifacts", "build", "node_modules", "target"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		}
		content, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, name), content, 0o600)
	})
}
